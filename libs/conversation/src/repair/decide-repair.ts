import { invalidField, TurnlogError } from '#contracts';
import { countTokens } from '#messages';
import { constraintLine } from '../constraints/summary-text.js';
import type { Proposed, QuoteSource } from '../events.js';
import { hasNumber } from '../runs.js';
import type { ConversationState } from '../state/state.js';
import { summaryPublished } from '../summaries/publish.js';
import type { Sources, SummaryTarget } from '../summaries/sources.js';
import type { SummaryContent } from '../summaries/summary-content.js';
import { type CheckWords, isStillSaid, mergeWords } from './cases.js';
import { type RepairCommand, startRepair } from './start-repair.js';

export type AskedRepair = Omit<RepairCommand, 'lostBelow'>;

/** The stored text that deciding on a repair needs. The caller reads it beforehand. */
export interface RepairTexts {
  /** What earlier repairs ask of the summary and of each of its dependents, by summary id. */
  readonly earlierWords: ReadonlyMap<number, CheckWords>;
  /** The text of each input of the summary that is not erased. */
  readonly inputTexts: readonly string[];
}

/** Starts a repair, or refuses one that could never pass its own checks, before it invalidates anything. */
export function decideRepair(
  state: ConversationState,
  asked: AskedRepair,
  { earlierWords, inputTexts }: RepairTexts,
  summaryTokens: number,
): Proposed {
  const gone = asked.quotes.find((quote) => !isStillSaid(state, quote));
  if (gone) {
    const detail = `Turn ${gone.turn} changed just now. Read it again, then retry.`;
    throw new TurnlogError('source_changed', detail);
  }
  // The checks of earlier repairs still apply, here and in every dependent.
  for (const { summaryId } of state.summaries.withDependents([asked.summary.summaryId])) {
    const earlier = earlierWords.get(summaryId) ?? { mustInclude: [], mustNotInclude: [] };
    const words = mergeWords(earlier, wordsAskedFor(asked));
    expectQuotesFit(words, summaryTokens);
    if (summaryId === asked.summary.summaryId) expectNoClash(words);
  }
  return startRepair(state, { ...asked, lostBelow: lostInInputs(state, asked, inputTexts) });
}

export function wordsAskedFor({ quotes, content }: AskedRepair): CheckWords {
  const { mustInclude, mustNotInclude } = content;
  return {
    mustInclude: quotes.map(({ turn, role }, index) => ({ quote: mustInclude[index] ?? '', turn, role })),
    mustNotInclude,
  };
}

/** The event that follows `RepairStarted` when an operator supplies the new text, once that has passed its checks. */
export function operatorTextPublished(
  { target, sources }: { readonly target: SummaryTarget; readonly sources: Sources },
  content: SummaryContent,
): Proposed {
  return summaryPublished(target, sources, { content, author: 'operator', summarizerVersion: 'operator' });
}

function expectQuotesFit({ mustInclude }: CheckWords, summaryTokens: number): void {
  const tokens = countTokens(mustInclude.map(constraintLine).join('\n'));
  if (tokens <= summaryTokens) return;
  const detail =
    `with those of earlier repairs, the quotes need ${tokens} tokens, and a summary may have ${summaryTokens}. ` +
    'Quote less, retire a case, or raise summaryTokens.';
  throw invalidField('mustInclude', detail);
}

function expectNoClash({ mustInclude, mustNotInclude }: CheckWords): void {
  const clash = mustInclude.find(({ quote }) =>
    mustNotInclude.some((phrase) => quote.toLowerCase().includes(phrase.toLowerCase())),
  );
  if (!clash) return;
  const detail = `forbids part of a quote from turn ${clash.turn} that this repair or an earlier one requires.`;
  throw invalidField('mustNotInclude', detail);
}

/** The quotes that the summary can only get from its inputs, and that none of them holds. */
function lostInInputs(
  { summaries }: ConversationState,
  { summary, quotes, content }: AskedRepair,
  inputTexts: readonly string[],
): QuoteSource[] {
  const ownTurns = summaries.ownTurns(summary);
  return quotes.filter(
    ({ turn }, index) =>
      !hasNumber(ownTurns, turn) &&
      !inputTexts.some((text) => text.includes(content.mustInclude[index] ?? '')),
  );
}
