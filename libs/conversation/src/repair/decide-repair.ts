import { invalidField, TurnlogError } from '#contracts';
import { countTokens } from '#messages';
import { hardRuleWeight } from '../constraints/summary-lines.js';
import { renderLines } from '../constraints/summary-text.js';
import type { Proposed, QuoteSource } from '../events.js';
import { holdsPhrase } from '../phrases.js';
import type { ConversationState } from '../state/state.js';
import type { SummaryTarget } from '../state/summary-tree.js';
import { summaryPublished } from '../summaries/publish.js';
import type { Sources } from '../summaries/sources.js';
import type { SummaryContent } from '../summaries/summary-content.js';
import { type CheckWords, isStillSaid, mergeWords, readsQuote } from './cases.js';
import { type RepairCommand, startRepair } from './start-repair.js';

export type AskedRepair = Omit<RepairCommand, 'lostBelow'>;

/** The stored text that deciding on a repair needs. The caller reads it beforehand. */
export interface RepairTexts {
  /** What earlier repairs ask of the summary and of each of its dependents, by summary id. */
  readonly earlierWords: ReadonlyMap<number, CheckWords>;
  /** The content of each input of the summary that is not erased. */
  readonly inputs: readonly SummaryContent[];
}

/** Starts a repair, or refuses one that could never pass its own checks, before it invalidates anything. */
export function decideRepair(
  state: ConversationState,
  asked: AskedRepair,
  { earlierWords, inputs }: RepairTexts,
  summaryTokens: number,
): Proposed {
  const gone = asked.quotes.find((quote) => !isStillSaid(state, quote));
  if (gone) {
    const detail = `Turn ${gone.turn} changed just now. Read it again, then retry.`;
    throw new TurnlogError('source_changed', detail);
  }
  if (asked.hasText && asked.summary.span && asked.summary.sourceless)
    throw invalidField(
      'text',
      'the messages of this span are gone, so no prompt would hold it. Pin the text instead.',
    );
  // The checks of earlier repairs still apply, here and in every dependent.
  for (const { summaryId } of state.summaries.withDependents([asked.summary.summaryId])) {
    const earlier = earlierWords.get(summaryId) ?? { mustInclude: [], mustNotInclude: [] };
    const words = mergeWords(earlier, wordsAskedFor(asked));
    expectQuotesFit(words, summaryTokens);
    if (summaryId === asked.summary.summaryId) expectNoClash(words);
  }
  return startRepair(state, { ...asked, lostBelow: lostInInputs(state, asked, inputs) });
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
  const tokens = countTokens(renderLines(mustInclude.map((quote) => ({ ...quote, weight: 0 }))));
  if (tokens <= summaryTokens) return;
  const detail =
    `with those of earlier repairs, the quotes need ${tokens} tokens, and a summary may have ${summaryTokens}. ` +
    'Quote less, retire a case, or raise summaryTokens.';
  throw invalidField('mustInclude', detail);
}

function expectNoClash({ mustInclude, mustNotInclude }: CheckWords): void {
  const clash = mustInclude.find(({ quote }) => mustNotInclude.some((phrase) => holdsPhrase(quote, phrase)));
  if (!clash) return;
  const detail = `forbids part of a quote from turn ${clash.turn} that this repair or an earlier one requires. To drop this summary's earlier checks, set keepChecks to false.`;
  throw invalidField('mustNotInclude', detail);
}

/** The quotes that the summary can only get from its inputs, and that none of them holds firmly. */
function lostInInputs(
  state: ConversationState,
  { summary, quotes, content }: AskedRepair,
  inputs: readonly SummaryContent[],
): QuoteSource[] {
  return quotes.filter(
    (source, index) =>
      !readsQuote(state, summary, source) &&
      !inputs.some((input) => holdsFirmly(input, content.mustInclude[index] ?? '')),
  );
}

/** A prompt may use an input in the place of its roll-up, and shed the input's light lines. Those do not count. */
function holdsFirmly(content: SummaryContent, quote: string): boolean {
  const { text, isFreeText, constraints, facts, decisions, openQuestions, proseDetails } = content;
  if (isFreeText && text.includes(quote)) return true;
  const firm = [
    ...constraints
      .filter(({ required, weight }) => required ?? weight >= hardRuleWeight)
      .map((line) => line.quote),
    ...[...facts, ...decisions, ...openQuestions].filter((_, index) => proseDetails?.[index]?.required),
  ];
  return firm.some((line) => line.includes(quote));
}
