import type { Proposed, QuoteSource } from '../events.js';
import { findById } from '../ids.js';
import type { Repair } from '../state/records.js';
import type { ConversationState } from '../state/state.js';
import type { SummaryTarget } from '../state/summary-tree.js';
import { type MessageEntry, messageIn, type Turn } from '../state/transcript.js';
import { rangeHolds, rangesCoveredBy, readsMessage } from '../summaries/coverage.js';
import { namedBy } from './repairs.js';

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

/** The message with the quote. Undefined once it is edited, rewound or erased. */
function messageOf(
  { transcript }: ConversationState,
  quote: Omit<QuoteSource, 'role'>,
): { turn: Turn; message: MessageEntry } | undefined {
  const turn = transcript.get(quote.turn);
  if (!turn) return undefined;
  // A message's id is the revision of its first version, so only a later version takes a scan.
  const message =
    messageIn(turn, quote.source) ?? turn.messages.find(({ revision }) => revision === quote.source);
  return message?.revision === quote.source && !message.erased ? { turn, message } : undefined;
}

export function isStillSaid(state: ConversationState, quote: QuoteSource): boolean {
  return messageOf(state, quote) !== undefined;
}

/** Whether the summary reads the message with the quote itself, and not through an input. */
export function readsQuote(state: ConversationState, target: SummaryTarget, quote: QuoteSource): boolean {
  const said = messageOf(state, quote);
  return said !== undefined && readsMessage(state, target, said.turn, said.message);
}

/** Tells whether the summary stands for a message, itself or through its inputs. */
export function coverageOf(
  state: ConversationState,
  target: SummaryTarget,
): (quote: Omit<QuoteSource, 'role'>) => boolean {
  const ranges = rangesCoveredBy(state, target);
  return (quote) => {
    const said = messageOf(state, quote);
    return said !== undefined && ranges.some((range) => rangeHolds(range, said.turn, said.message));
  };
}

/** The quotes that the repair's case still requires. */
export function standingQuotes(state: ConversationState, repair: Repair): Check['quotes'] {
  return repair.quotes
    .map((quote, index) => ({ ...quote, index }))
    .filter((quote) => isStillSaid(state, quote));
}

/** The repairs whose checks are kept as regression cases. A failed repair leaves none. */
export function casesOf(state: ConversationState): Repair[] {
  return [...state.repairs.ascending()].filter((repair) => isCase(state, repair));
}

/** Whether a standing case names the summary. Its inputs may lack what the case requires of it. */
export function isRepaired(state: ConversationState, summaryId: number): boolean {
  const { repairIds = [] } = state.summaries.get(summaryId) ?? {};
  return repairIds.some((repairId) => isCase(state, state.repairs.get(repairId)!));
}

function isCase(state: ConversationState, repair: Repair): boolean {
  if (repair.status === 'failed' || repair.caseRetired) return false;
  return repair.forbiddenCount > 0 || repair.quotes.some((quote) => isStillSaid(state, quote));
}

/** What the standing cases require of a summary. */
export function checksOn(state: ConversationState, target: SummaryTarget): Check[] {
  return checksOf(state, casesOf(state), target);
}

/** A quote applies to every summary that covers its message; `mustNotInclude` applies only to the one repaired. */
export function checksOf(
  state: ConversationState,
  repairs: readonly Repair[],
  target: SummaryTarget,
): Check[] {
  if (repairs.length === 0) return [];
  const isCovered = coverageOf(state, target);
  return repairs
    .map((repair) => ({
      repairId: repair.repairId,
      quotes: standingQuotes(state, repair).filter(isCovered),
      forbids: repair.forbiddenCount > 0 && namedBy(repair).some((id) => id === target.summaryId),
    }))
    .filter((check) => check.forbids || check.quotes.length > 0);
}

export function findRepair(state: ConversationState, id: string): Repair {
  return findById(state, { kind: 'repair', id }, (repairId) => state.repairs.get(repairId));
}

export function retireCase(state: ConversationState, id: string): Proposed[] {
  const { repairId, caseRetired } = findRepair(state, id);
  return caseRetired ? [] : [{ type: 'CaseRetired', data: { repairId } }];
}
