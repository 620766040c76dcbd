import { type Constraint, holdsPhrase, isConstraint, linesOf, type SummaryContent } from '#conversation';
import { countTokens, cutToTokens } from '#messages';
import { SummarizerFailure, type SummaryTask } from '../ports/summarizer.js';
import { requiredTokens } from './carry-lines.js';

/** Throws `SummarizerFailure` unless the content may be published for the task. */
export function checkSummary(task: SummaryTask, content: SummaryContent): void {
  if (content.text.trim() === '') throw new SummarizerFailure('empty', 'The summary is empty.');
  checkSize(task, content);
  checkQuotes(task, content.constraints);
  checkMemories(task, content);

  const missing = task.mustInclude.filter(({ quote }) => !content.text.includes(quote));
  if (missing.length > 0) {
    const quotes = missing.slice(0, 3).map(({ quote, turn }) => `${shortQuote(quote)} (turn ${turn})`);
    throw new SummarizerFailure('check_failed', `The summary must include ${quotes.join(', ')}.`);
  }
  // A prompt may show fields that the text had no room for.
  const shown = [content.text, ...linesOf(content).map(({ quote }) => quote)];
  const forbidden = forbiddenIn(task, shown.join('\n'));
  if (forbidden !== undefined) {
    throw new SummarizerFailure('check_failed', `The summary must not include ${shortQuote(forbidden)}.`);
  }
}

/** The first of the task's `mustNotInclude` that the text holds. */
export function forbiddenIn(task: SummaryTask, text: string): string | undefined {
  return task.mustNotInclude.find((phrase) => phrase !== '' && holdsPhrase(text, phrase));
}

/** The largest size that is smaller than the source, but at least 1. Required quotes are allowed on top. */
export function maxTokensUnderSource(task: SummaryTask): number {
  return Math.max(1, task.sourceTokens - 1) + requiredTokens(task);
}

/** A quote within a failure's detail, which must stay small. */
export function shortQuote(quote: string): string {
  const start = cutToTokens(quote.slice(0, 400), 40);
  return `"${start}${start.length < quote.length ? '…' : ''}"`;
}

function checkSize(task: SummaryTask, content: SummaryContent): void {
  const tokens = countTokens(content.text);
  if (tokens > task.summaryTokens) {
    throw new SummarizerFailure(
      'over_cap',
      `The summary has ${tokens} tokens, and the cap is ${task.summaryTokens}.`,
    );
  }
  if (tokens > maxTokensUnderSource(task)) {
    throw new SummarizerFailure(
      'not_smaller',
      `The summary has ${tokens} tokens, and its source only ${task.sourceTokens}.`,
    );
  }
  const proseTokens = linesOf(content)
    .filter((line) => !isConstraint(line) && !line.required && !line.topic)
    .reduce((sum, { quote }) => sum + countTokens(quote), 0);
  if (proseTokens > task.proseTokens) {
    throw new SummarizerFailure(
      'over_cap',
      `Facts, decisions and open questions have ${proseTokens} tokens, and their cap is ${task.proseTokens}.`,
    );
  }
}

function checkQuotes(task: SummaryTask, constraints: readonly Constraint[]): void {
  const quoted = [
    ...task.mustInclude.filter(({ role }) => role !== 'tool'),
    ...task.inputs.flatMap(({ content }) => content.constraints),
  ];
  const sources = [
    ...task.passages.filter(({ role }) => role !== 'tool'),
    ...quoted.map(({ turn, quote }) => ({ turn, text: quote })),
  ];
  const byTurn = new Map<number, { text: string; cursor: number }[]>();
  for (const { turn, text } of sources) {
    if (!byTurn.has(turn)) byTurn.set(turn, []);
    byTurn.get(turn)?.push({ text, cursor: 0 });
  }
  for (const { quote, turn } of constraints) {
    const said = quote.trim() !== '' && byTurn.get(turn)?.some((source) => holds(source, quote));
    if (!said)
      throw new SummarizerFailure('invented_quote', `Turn ${turn} does not say ${shortQuote(quote)}.`);
  }
}

function checkMemories({ passages }: SummaryTask, { memories = [] }: SummaryContent): void {
  for (const { quote, turn } of memories) {
    const said = passages.some((own) => own.role === 'user' && own.turn === turn && own.text.includes(quote));
    if (!said)
      throw new SummarizerFailure('invented_quote', `No user says ${shortQuote(quote)} in turn ${turn}.`);
  }
}

/** Quotes come in the order in which they were said, so searching on from the last one reads a huge turn once. */
function holds(source: { text: string; cursor: number }, quote: string): boolean {
  const onward = source.text.indexOf(quote, source.cursor);
  if (onward >= 0) source.cursor = onward;
  return onward >= 0 || source.text.includes(quote);
}
