import type { Constraint } from '../summaries/summary-content.js';
import { addTo, TermIndex, termsOf } from './term-index.js';

export interface Candidate {
  readonly constraint: Constraint;
  /** The earlier sayings of its quote, and itself. */
  readonly sayings: readonly Constraint[];
  /** Its place in turn order. */
  readonly position: number;
  /** Its weight, less what it loses for being one of many alike. */
  priority: number;
}

/** People restate a rule or vary it a few times. More than this is a template. */
const largestHonestGroup = 3;
/** A word that founds more families than this tells nothing about them, and would make grouping quadratic. */
const mostFamiliesPerTerm = 32;

/**
 * In turn order, each quote once. The latest saying stands, since it overrides whatever came between, and it
 * has the best rank of them all.
 */
export function distinctCandidates(constraints: readonly Constraint[]): Candidate[] {
  const byQuote = new Map<string, Candidate & { sayings: Constraint[] }>();
  constraints
    .toSorted((a, b) => a.turn - b.turn)
    .forEach((constraint, position) => {
      const earlier = byQuote.get(constraint.quote);
      const sayings = earlier?.sayings ?? [];
      sayings.push(constraint);
      byQuote.delete(constraint.quote);
      byQuote.set(constraint.quote, {
        constraint,
        sayings,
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
 * Lowers the priority of each further member of a flood, so that it cannot crowd out a rule said once.
 * Variants count as one member of a wider family, or a rule that merely resembles a flood would sink with it.
 */
export function discountRepeats(variants: readonly (readonly Candidate[])[]): void {
  for (const group of variants) {
    if (group.length <= largestHonestGroup) continue;
    // The latest is the one in force, and the first is the one most likely to have been meant.
    group.forEach((candidate, index) => {
      const fromEnd = group.length - 1 - index;
      candidate.priority *= discount(index === 0 ? 1 : fromEnd === 0 ? 0 : fromEnd + 1);
    });
  }
  for (const family of groupFamilies(variants)) {
    if (family.length <= largestHonestGroup) continue;
    family
      .toSorted((a, b) => (b.at(-1)?.priority ?? 0) - (a.at(-1)?.priority ?? 0))
      .forEach((group, rank) => {
        for (const candidate of group) candidate.priority *= discount(rank);
      });
  }
}

function discount(rank: number): number {
  return 1.8 / (2 + rank);
}

/** A group joins the first family with whose founder it shares half of their joint terms. */
function groupFamilies(variants: readonly (readonly Candidate[])[]): (readonly Candidate[])[][] {
  const families: { termCount: number; groups: (readonly Candidate[])[] }[] = [];
  const founders = new TermIndex<(typeof families)[number]>(mostFamiliesPerTerm);
  for (const group of variants) {
    // Kinds are left out: three allergies share `#health` and "allergic", and are three rules.
    const terms = (group[0] ? termsOf(group[0].constraint) : []).filter((term) => !term.startsWith('#'));
    let home: (typeof families)[number] | undefined;
    founders.overlaps(terms, (family, shared) => {
      if (shared >= 2 && shared * 3 >= family.termCount + terms.length) home ??= family;
    });
    if (!home) {
      home = { termCount: terms.length, groups: [] };
      families.push(home);
      founders.add(home, terms);
    }
    home.groups.push(group);
  }
  return families.map((family) => family.groups);
}
