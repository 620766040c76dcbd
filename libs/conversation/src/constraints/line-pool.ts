import { Corrections } from './corrections.js';
import { type Candidate, discountRepeats, distinctCandidates, groupVariants } from './repeats.js';
import { hardRuleWeight, isConstraint, statedPreferenceWorth, type SummaryLine } from './summary-lines.js';
import { currentWorkWorth, newestFailureOf } from './work-lines.js';

/** After this many quotes in a row have not fitted, the budget counts as spent, and the rest are not measured. */
const maxMisses = 12;
/** Users state their rules in their first message, which is in turn 2 where the assistant greets them. */
export const lastOpeningTurn = 2;
/** The share of a budget that goes first to quotes from the opening turns, whatever their weight. */
const openingShare = 0.3;

/** The share that goes to stated preferences ahead of a work log, which in a long history could fill any room. */
const preferenceShare = 0.4;

type Cost = (line: SummaryLine) => number;
type Test = (line: SummaryLine) => boolean;

/**
 * Lines with their ranks and corrections, which are worked out once for any number of budgets. Corrections
 * are found through `subject`, so pool the lines of all summaries together.
 */
export class LinePool {
  /** It ranks above the work log's changes. */
  readonly newestFailure: SummaryLine | undefined;
  private readonly candidates: Candidate[];
  // Each is worked out on first use. A pool that is only asked for corrections is never ranked.
  #variants?: Candidate[][];
  #corrections?: Corrections;
  #ranked?: readonly Candidate[];

  constructor(lines: readonly SummaryLine[]) {
    this.candidates = distinctCandidates(lines);
    this.newestFailure = newestFailureOf(this.candidates.map(({ line }) => line));
  }

  /**
   * Picks those that stay within `budgetTokens`: required ones first, then the opening's, then by worth, each
   * quote once. None but a required one stays without the later ones that correct or override it. Returns the given objects,
   * sorted by turn.
   */
  fit(budgetTokens: number, cost: Cost, isAlsoRequired?: Test): SummaryLine[] {
    const selection = new Selection(budgetTokens, cost);
    // Where not all fit, this has measured only the best, which are needed anyway.
    if (!selection.takeWith(this.#ranked ?? this.candidates.toSorted(byRank), () => [])) {
      const { ranked, corrections } = this;
      const having = (test: Test): Candidate[] => ranked.filter(({ mentions }) => mentions.some(test));
      takeRequired(
        selection,
        having(({ required }) => required === true),
        corrections,
      );
      const required = isAlsoRequired ? having(isAlsoRequired) : [];
      const opening = openingOf(ranked, budgetTokens * openingShare, cost);
      const rules = ranked.filter(({ priority }) => priority >= hardRuleWeight);
      const preferences = ranked.filter(
        ({ line, priority }) =>
          isConstraint(line) && priority >= statedPreferenceWorth && priority < hardRuleWeight,
      );
      const first = [
        ...opening,
        ...rules,
        ...leadingWithin(preferences, budgetTokens * preferenceShare, cost),
      ];
      fill(selection, new Set(required), [...first, ...ranked], corrections);
    }
    return this.candidates.filter((candidate) => selection.has(candidate)).map(({ line }) => line);
  }

  /** The lines that pass a test in any of their mentions, each once. */
  distinct(test: Test): SummaryLine[] {
    const passes = ({ line, mentions }: Candidate): boolean =>
      line.topic ? test(line) : mentions.some(test);
    return this.candidates.filter(passes).map(({ line }) => line);
  }

  /** For each mention that `isStated` picks, the corrections without which it would mislead, unless there are none. */
  missingCorrections(isStated: Test, isShown: Test): Map<SummaryLine, SummaryLine[]> {
    const missing = new Map<SummaryLine, SummaryLine[]>();
    for (const candidate of this.candidates) {
      const stated = candidate.mentions.find(isStated);
      if (!stated) continue;
      const needed = new Set([candidate]);
      for (const member of needed) for (const later of this.corrections.of(member)) needed.add(later);
      // A correction counts by its latest mention: an earlier one may stand before what it overrides.
      const lines = [...needed]
        .slice(1)
        .map(({ line }) => line)
        .filter((line) => !isShown(line));
      if (lines.length > 0) missing.set(stated, lines);
    }
    return missing;
  }

  private get variants(): Candidate[][] {
    return (this.#variants ??= groupVariants(this.candidates));
  }

  private get corrections(): Corrections {
    return (this.#corrections ??= new Corrections(this.variants));
  }

  private get ranked(): readonly Candidate[] {
    if (this.#ranked) return this.#ranked;
    discountRepeats(this.variants);
    const failure = this.candidates.find(({ line }) => line === this.newestFailure);
    if (failure) failure.priority = currentWorkWorth;
    return (this.#ranked = this.candidates.toSorted(byRank));
  }
}

/** `LinePool.fit`, for one budget. */
export function fitLines(lines: readonly SummaryLine[], budgetTokens: number, cost: Cost): SummaryLine[] {
  return new LinePool(lines).fit(budgetTokens, cost);
}

function isWork({ topic }: SummaryLine): boolean {
  return topic !== undefined;
}

/** Among equals, what was said goes first, from the oldest, and then the work log, from the newest. */
function byRank(a: Candidate, b: Candidate): number {
  const byAge = isWork(a.line) ? b.position - a.position : a.position - b.position;
  return b.priority - a.priority || Number(isWork(a.line)) - Number(isWork(b.line)) || byAge;
}

/** As many of the first candidates as fit. */
function leadingWithin(candidates: readonly Candidate[], shareTokens: number, cost: Cost): Candidate[] {
  let roomTokens = shareTokens;
  const end = candidates.findIndex(({ line }) => (roomTokens -= cost(line)) < 0);
  return candidates.slice(0, end < 0 ? undefined : end);
}

function openingOf(ranked: readonly Candidate[], shareTokens: number, cost: Cost): Candidate[] {
  const candidates = ranked.filter(({ line }) => line.turn <= lastOpeningTurn && isConstraint(line));
  const openingTurn = candidates.reduce((first, { line }) => Math.min(first, line.turn), lastOpeningTurn);
  return leadingWithin(
    candidates.filter(({ line }) => line.turn <= openingTurn),
    shareTokens,
    cost,
  );
}

/** A repair's quotes come before everything, even before each other's corrections. */
function takeRequired(selection: Selection, required: readonly Candidate[], corrections: Corrections): void {
  const correctionsOf = (candidate: Candidate): Candidate[] => corrections.of(candidate);
  const taken = required.filter((candidate) => selection.takeWith([candidate], () => []));
  for (const later of taken.flatMap(correctionsOf)) selection.takeWith([later], correctionsOf);
}

function fill(
  selection: Selection,
  required: ReadonlySet<Candidate>,
  others: readonly Candidate[],
  corrections: Corrections,
): void {
  const correctionsOf = (candidate: Candidate): Candidate[] => corrections.of(candidate);
  let misses = 0;
  let lacksRule = false;
  for (const candidate of new Set([...required, ...others])) {
    const { line } = candidate;
    // Prose in the room that was too small for a hard rule would suggest that all rules are shown.
    if (selection.has(candidate) || (lacksRule && !isConstraint(line) && !required.has(candidate))) continue;
    if (selection.takeWith([candidate], correctionsOf)) {
      misses = 0;
      continue;
    }
    lacksRule ||= line.weight >= hardRuleWeight;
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
      const memberTokens = this.costs.get(member) ?? this.cost(member.line);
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
