import { addTo } from '../multimap.js';
import { isConstraint, type SummaryLine, worthOf } from './summary-lines.js';
import { TermIndex, termsOf } from './term-index.js';
import { withoutSettled } from './work-lines.js';

/** One distinct quote that competes for room in a summary or a prompt. */
export interface Candidate {
  readonly line: SummaryLine;
  /** Every time that the quote was said. `line` is the last one, or a required one. */
  readonly mentions: readonly SummaryLine[];
  /** Its index, when sorted by turn. */
  readonly position: number;
  /** Its worth, less what it loses for being one of many alike. */
  priority: number;
}

/** People restate or vary a rule a few times. A larger group comes from a template, and is discounted. */
const maxUndiscountedGroup = 3;
/** A term that is in more clusters than this does not tell them apart, and would make clustering quadratic. */
const maxClustersPerTerm = 32;

/** The same words from two speakers are two lines. */
function speakerKeyOf({ role = 'user', speaker = '' }: SummaryLine): string {
  return `${role} ${speaker}`;
}

/**
 * Each quote once, sorted by turn. A repeated quote counts where it was said last, since that overrides whatever
 * came between, and gets the highest worth that it ever had. Of a work log's lines on one topic, the last stays,
 * unless a later line settles it.
 */
export function distinctCandidates(lines: readonly SummaryLine[]): Candidate[] {
  const byQuote = new Map<string, Candidate & { mentions: SummaryLine[] }>();
  withoutSettled(lines.toSorted((a, b) => a.turn - b.turn)).forEach((line, position) => {
    const key = line.topic ?? `${speakerKeyOf(line)} ${line.quote}`;
    const earlier = byQuote.get(key);
    const mentions = earlier?.mentions ?? [];
    mentions.push(line);
    byQuote.delete(key);
    // A statement in the same words does not replace a required quote.
    const staysRequired = earlier?.line.required && !line.required && !isConstraint(line);
    byQuote.set(key, {
      line: staysRequired ? earlier.line : line,
      mentions,
      position,
      priority: line.topic ? worthOf(line) : Math.max(worthOf(line), earlier?.priority ?? 0),
    });
  });
  return [...byQuote.values()];
}

/** Groups the candidates that have the same terms, and so differ at most in numbers and small words. */
export function groupVariants(candidates: readonly Candidate[]): Candidate[][] {
  const groups = new Map<string, Candidate[]>();
  for (const candidate of candidates) {
    const { line } = candidate;
    addTo(groups, `${speakerKeyOf(line)} ${termsOf(line).join(' ') || line.quote}`, candidate);
  }
  return [...groups.values()];
}

/**
 * Lowers the priority of each further quote in a large group of similar ones, so that they cannot crowd out a rule
 * said once. In a wider cluster each group counts as one member, or a rule that resembles it would be lowered too.
 */
export function discountRepeats(variants: readonly (readonly Candidate[])[]): void {
  for (const group of variants) {
    if (group.length <= maxUndiscountedGroup) continue;
    // The latest is the one in force, and the first is the one most likely to have been meant.
    group.forEach((candidate, index) => {
      const fromEnd = group.length - 1 - index;
      candidate.priority *= discount(index === 0 ? 1 : fromEnd === 0 ? 0 : fromEnd + 1);
    });
  }
  for (const cluster of clusterGroups(variants)) {
    if (cluster.length <= maxUndiscountedGroup) continue;
    cluster
      .toSorted((a, b) => (b.at(-1)?.priority ?? 0) - (a.at(-1)?.priority ?? 0))
      .forEach((group, rank) => {
        for (const candidate of group) candidate.priority *= discount(rank);
      });
  }
}

/** Even the first of a large group loses a tenth, and the rest fall off as one over their rank. */
function discount(rank: number): number {
  return 1.8 / (2 + rank);
}

/** A group joins the first cluster whose first group shares half of their combined terms with it. */
function clusterGroups(variants: readonly (readonly Candidate[])[]): (readonly Candidate[])[][] {
  const clusters: { termCount: number; groups: (readonly Candidate[])[] }[] = [];
  const clustersByTerm = new TermIndex<(typeof clusters)[number]>(maxClustersPerTerm);
  for (const group of variants) {
    // Kinds are left out: three allergies share `#health` and "allergic", and are three rules.
    const terms = (group[0] ? termsOf(group[0].line) : []).filter((term) => !term.startsWith('#'));
    let joined: (typeof clusters)[number] | undefined;
    clustersByTerm.overlaps(terms, (cluster, shared) => {
      if (shared >= 2 && shared * 3 >= cluster.termCount + terms.length) joined ??= cluster;
    });
    if (!joined) {
      joined = { termCount: terms.length, groups: [] };
      clusters.push(joined);
      clustersByTerm.add(joined, terms);
    }
    joined.groups.push(group);
  }
  return clusters.map((cluster) => cluster.groups);
}
