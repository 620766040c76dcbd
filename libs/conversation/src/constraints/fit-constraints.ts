import type { Constraint } from '../summaries/summary-content.js';
import { Corrections } from './corrections.js';
import { type Candidate, discountRepeats, distinctCandidates, groupVariants } from './repeats.js';

/** Once this many in a row have not fitted, the budget is spent, and pricing the rest would be wasted work. */
const mostMisses = 12;
/** Users set their terms in their first message, which is in turn 2 where the assistant greets them. */
const lastOpeningTurn = 2;
/** The part of a budget on which the opening has first claim, however lightly it was weighed. */
const openingShare = 0.3;

/**
 * Picks the constraints that stay within `budgetTokens`: required ones first, then the opening's, then by
 * weight, each quote once. None stays without the later ones that correct or override it, which are found through
 * `subject`, so pass the constraints of all summaries together. Answers the given objects, in turn order.
 */
export function fitConstraints(
  constraints: readonly Constraint[],
  budgetTokens: number,
  cost: (constraint: Constraint) => number,
): Constraint[] {
  const candidates = distinctCandidates(constraints);
  const selection = new Selection(budgetTokens, cost);
  if (!selection.takeWith(candidates, () => [])) {
    const variants = groupVariants(candidates);
    discountRepeats(variants);
    const ranked = candidates.toSorted(byRank);
    const required = ranked.filter((candidate) => candidate.required);
    const opening = openingOf(ranked, budgetTokens * openingShare, cost);
    fill(selection, new Set([...required, ...opening, ...ranked]), new Corrections(variants));
  }
  return candidates.filter((candidate) => selection.has(candidate)).map(({ constraint }) => constraint);
}

function byRank(a: Candidate, b: Candidate): number {
  return b.priority - a.priority || a.position - b.position;
}

function openingOf(
  ranked: readonly Candidate[],
  shareTokens: number,
  cost: (constraint: Constraint) => number,
): Candidate[] {
  const opening: Candidate[] = [];
  let roomTokens = shareTokens;
  for (const candidate of ranked) {
    if (candidate.constraint.turn > lastOpeningTurn) continue;
    roomTokens -= cost(candidate.constraint);
    if (roomTokens < 0) break;
    opening.push(candidate);
  }
  return opening;
}

function fill(selection: Selection, ranked: Iterable<Candidate>, corrections: Corrections): void {
  const correctionsOf = (candidate: Candidate): Candidate[] => corrections.of(candidate);
  let misses = 0;
  for (const candidate of ranked) {
    if (selection.has(candidate)) continue;
    if (selection.takeWith([candidate], correctionsOf)) {
      misses = 0;
      continue;
    }
    // Where a rule and its correction do not both fit, the correction is the half that is still true.
    selection.takeWith(correctionsOf(candidate).slice(0, 1), correctionsOf);
    if (!candidate.required && ++misses >= mostMisses) return;
  }
}

class Selection {
  private readonly kept = new Set<Candidate>();
  private readonly costs = new Map<Candidate, number>();

  constructor(
    private roomTokens: number,
    private readonly cost: (constraint: Constraint) => number,
  ) {}

  has(candidate: Candidate): boolean {
    return this.kept.has(candidate);
  }

  /** Keeps the candidates with all that they need, directly or not, or keeps nothing. */
  takeWith(candidates: readonly Candidate[], needs: (candidate: Candidate) => Candidate[]): boolean {
    const group = new Set(candidates.filter((candidate) => !this.kept.has(candidate)));
    let tokens = 0;
    for (const member of group) {
      const memberTokens = this.costs.get(member) ?? this.cost(member.constraint);
      this.costs.set(member, memberTokens);
      tokens += memberTokens;
      if (tokens > this.roomTokens) return false;
      for (const needed of needs(member)) if (!this.kept.has(needed)) group.add(needed);
    }
    for (const member of group) this.kept.add(member);
    this.roomTokens -= tokens;
    return true;
  }
}
