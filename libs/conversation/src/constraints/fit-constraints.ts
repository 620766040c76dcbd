import type { Constraint } from '../summaries/summary-content.js';
import { Corrections } from './corrections.js';
import { type Candidate, discountRepeats, distinctCandidates, groupVariants } from './repeats.js';

/** After this many quotes in a row have not fitted, the budget counts as spent, and the rest are not measured. */
const maxMisses = 12;
/** Users state their rules in their first message, which is in turn 2 where the assistant greets them. */
const lastOpeningTurn = 2;
/** The share of a budget that goes first to quotes from the opening turns, whatever their weight. */
const openingShare = 0.3;

type Cost = (constraint: Constraint) => number;
type Test = (constraint: Constraint) => boolean;

/**
 * Constraints with their ranks and corrections, which are worked out once for any number of budgets. Corrections
 * are found through `subject`, so pool the constraints of all summaries together.
 */
export class ConstraintPool {
  private readonly candidates: Candidate[];
  private analysis?: { readonly ranked: readonly Candidate[]; readonly corrections: Corrections };

  constructor(constraints: readonly Constraint[]) {
    this.candidates = distinctCandidates(constraints);
  }

  /**
   * Picks those that stay within `budgetTokens`: required ones first, then the opening's, then by weight, each
   * quote once. None stays without the later ones that correct or override it. Returns the given objects,
   * sorted by turn.
   */
  fit(budgetTokens: number, cost: Cost, isAlsoRequired?: Test): Constraint[] {
    const selection = new Selection(budgetTokens, cost);
    if (!selection.takeWith(this.candidates, () => [])) {
      const { ranked, corrections } = this.analysed();
      const required = ranked.filter(({ mentions }) =>
        mentions.some((mention) => mention.required ?? isAlsoRequired?.(mention)),
      );
      const opening = openingOf(ranked, budgetTokens * openingShare, cost);
      fill(selection, new Set(required), [...opening, ...ranked], corrections);
    }
    return this.candidates
      .filter((candidate) => selection.has(candidate))
      .map(({ constraint }) => constraint);
  }

  /** Of the mentions that `isStated` picks, those that would mislead because a correction of theirs is missing. */
  uncorrected(isStated: Test, isShown: (quote: string) => boolean): Constraint[] {
    const isMissing = ({ constraint }: Candidate): boolean => !isShown(constraint.quote);
    const misleads = (candidate: Candidate): boolean => {
      const needed = new Set([candidate]);
      for (const member of needed) {
        // A correction counts by its latest mention: an earlier one may stand before what it overrides.
        if (member !== candidate && !isStated(member.constraint)) return true;
        for (const later of this.analysed().corrections.of(member)) if (isMissing(later)) needed.add(later);
      }
      return false;
    };
    return this.candidates
      .filter((one) => one.mentions.some(isStated) && isMissing(one) && misleads(one))
      .flatMap(({ mentions }) => mentions.filter(isStated));
  }

  private analysed(): NonNullable<ConstraintPool['analysis']> {
    if (this.analysis) return this.analysis;
    const variants = groupVariants(this.candidates);
    discountRepeats(variants);
    return (this.analysis = {
      ranked: this.candidates.toSorted(byRank),
      corrections: new Corrections(variants),
    });
  }
}

/** `ConstraintPool.fit`, for one budget. */
export function fitConstraints(
  constraints: readonly Constraint[],
  budgetTokens: number,
  cost: Cost,
): Constraint[] {
  return new ConstraintPool(constraints).fit(budgetTokens, cost);
}

function byRank(a: Candidate, b: Candidate): number {
  return b.priority - a.priority || a.position - b.position;
}

function openingOf(ranked: readonly Candidate[], shareTokens: number, cost: Cost): Candidate[] {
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

function fill(
  selection: Selection,
  required: ReadonlySet<Candidate>,
  others: readonly Candidate[],
  corrections: Corrections,
): void {
  const correctionsOf = (candidate: Candidate): Candidate[] => corrections.of(candidate);
  let misses = 0;
  for (const candidate of new Set([...required, ...others])) {
    if (selection.has(candidate)) continue;
    if (selection.takeWith([candidate], correctionsOf)) {
      misses = 0;
      continue;
    }
    // Where a rule and its correction do not both fit, the correction is the half that is still true.
    selection.takeWith(correctionsOf(candidate).slice(0, 1), correctionsOf);
    if (!required.has(candidate) && ++misses >= maxMisses) return;
  }
}

/** The candidates kept so far, and the tokens that are left. */
class Selection {
  private readonly kept = new Set<Candidate>();
  private readonly costs = new Map<Candidate, number>();

  constructor(
    private roomTokens: number,
    private readonly cost: Cost,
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
