import { addTo } from '../multimap.js';
import type { Constraint } from '../summaries/summary-content.js';
import { TermIndex, termsOf } from './term-index.js';

/** One distinct quote that competes for room in a summary or a prompt. */
export interface Candidate {
  readonly constraint: Constraint;
  /** Every time that the quote was said. The last one is `constraint`. */
  readonly mentions: readonly Constraint[];
  /** Its index, when sorted by turn. */
  readonly position: number;
  /** Its weight, less what it loses for being one of many alike. */
  priority: number;
}

/** People restate or vary a rule a few times. A larger group comes from a template, and is discounted. */
const maxUndiscountedGroup = 3;
/** A term that is in more clusters than this does not tell them apart, and would make clustering quadratic. */
const maxClustersPerTerm = 32;

/**
 * Each quote once, sorted by turn. A repeated quote counts where it was said last, since that overrides whatever
 * came between, and gets the highest weight that it ever had.
 */
export function distinctCandidates(constraints: readonly Constraint[]): Candidate[] {
  const byQuote = new Map<string, Candidate & { mentions: Constraint[] }>();
  constraints
    .toSorted((a, b) => a.turn - b.turn)
    .forEach((constraint, position) => {
      const earlier = byQuote.get(constraint.quote);
      const mentions = earlier?.mentions ?? [];
      mentions.push(constraint);
      byQuote.delete(constraint.quote);
      byQuote.set(constraint.quote, {
        constraint,
        mentions,
        position,
        priority: Math.max(constraint.weight, earlier?.priority ?? 0),
      });
    });
  return [...byQuote.values()];
}

/** Groups the candidates that have the same terms, and so differ at most in numbers and small words. */
export function groupVariants(candidates: readonly Candidate[]): Candidate[][] {
  const groups = new Map<string, Candidate[]>();
  for (const candidate of candidates) {
    addTo(groups, termsOf(candidate.constraint).join(' ') || candidate.constraint.quote, candidate);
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

function discount(rank: number): number {
  return 1.8 / (2 + rank);
}

/** A group joins the first cluster whose first group shares half of their combined terms with it. */
function clusterGroups(variants: readonly (readonly Candidate[])[]): (readonly Candidate[])[][] {
  const clusters: { termCount: number; groups: (readonly Candidate[])[] }[] = [];
  const clustersByTerm = new TermIndex<(typeof clusters)[number]>(maxClustersPerTerm);
  for (const group of variants) {
    // Kinds are left out: three allergies share `#health` and "allergic", and are three rules.
    const terms = (group[0] ? termsOf(group[0].constraint) : []).filter((term) => !term.startsWith('#'));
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
