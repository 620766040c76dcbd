import type { Proposed, QuoteSource } from '../events.js';
import { findById } from '../ids.js';
import { hasNumber, mergeRuns, runOf, type Runs } from '../runs.js';
import type { Repair } from '../state/records.js';
import type { ConversationState } from '../state/state.js';
import type { SummaryTarget } from '../summaries/sources.js';

/** What one repair requires of one summary, then and in every later rebuild. The text is in the repair's content. */
export interface Check {
  readonly repairId: number;
  /** `index` is the quote's index in `mustInclude`. */
  readonly quotes: readonly (QuoteSource & { readonly index: number })[];
  /** Whether `mustNotInclude` applies to this summary. */
  readonly forbids: boolean;
}

/** The text of checks, read from the content of their repairs. */
export interface CheckWords {
  readonly mustInclude: readonly (Omit<QuoteSource, 'source'> & { readonly quote: string })[];
  readonly mustNotInclude: readonly string[];
}

export function mergeWords(...all: readonly CheckWords[]): CheckWords {
  const quotes = all.flatMap(({ mustInclude }) => mustInclude);
  const distinct = new Map(quotes.map((required) => [`${required.turn} ${required.quote}`, required]));
  return {
    mustInclude: [...distinct.values()],
    mustNotInclude: [...new Set(all.flatMap(({ mustNotInclude }) => mustNotInclude))],
  };
}

/** False once the message with the quote is edited, rewound or erased. */
export function isStillSaid({ transcript }: ConversationState, { turn, source }: QuoteSource): boolean {
  return (
    transcript.get(turn)?.messages.some(({ revision, erased }) => revision === source && !erased) ?? false
  );
}

/** The quotes that the repair's case still requires. */
export function standingQuotes(state: ConversationState, repair: Repair): Check['quotes'] {
  return repair.quotes
    .map((quote, index) => ({ ...quote, index }))
    .filter((quote) => isStillSaid(state, quote));
}

/** The repairs whose checks are kept as regression cases. A failed repair leaves none. */
export function casesOf(state: ConversationState): Repair[] {
  return [...state.repairs.ascending()].filter(
    (repair) =>
      repair.status !== 'failed' &&
      !repair.caseRetired &&
      (repair.forbiddenCount > 0 || standingQuotes(state, repair).length > 0),
  );
}

/** A quote applies to every summary that covers its turn; `mustNotInclude` applies only to the one repaired. */
export function checksOn(state: ConversationState, target: SummaryTarget): Check[] {
  const cases = casesOf(state);
  if (cases.length === 0) return [];
  const covered = turnsCoveredBy(state, target);
  return cases
    .map((repair) => ({
      repairId: repair.repairId,
      quotes: standingQuotes(state, repair).filter(({ turn }) => hasNumber(covered, turn)),
      forbids: repair.forbiddenCount > 0 && repair.summaryId === target.summaryId,
    }))
    .filter((check) => check.forbids || check.quotes.length > 0);
}

/** The range of a summary and of all that it is built on, which for a client's rolling summary may reach further. */
export function turnsCoveredBy(state: ConversationState, target: SummaryTarget): Runs {
  return mergeRuns([target, ...state.summaries.withInputs(target.inputIds)].map(runOf));
}

export function findRepair(state: ConversationState, id: string): Repair {
  return findById(state, { kind: 'repair', id }, (repairId) => state.repairs.get(repairId));
}

export function retireCase(state: ConversationState, id: string): Proposed[] {
  const { repairId, caseRetired } = findRepair(state, id);
  return caseRetired ? [] : [{ type: 'CaseRetired', data: { repairId } }];
}
