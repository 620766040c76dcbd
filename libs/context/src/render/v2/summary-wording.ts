import { linesOf, publicId, renderLines, type SummaryContent, type SummaryLine } from '#conversation';
import type { PromptCaches } from '../../caches/prompt-caches.js';
import type { SummaryRevisionContent } from '../../request.js';
import type { Excerpt, LeftOut } from '../../selection/selection.js';
import { messageIdOf } from '../shared/items.js';

// How renderer 2 words what stands in for messages. Every byte of it is frozen: see `renderers.ts`.

export function summaryHeading(
  {
    firstTurn,
    lastTurn,
    span,
    summaryId,
  }: Pick<SummaryRevisionContent, 'firstTurn' | 'lastTurn' | 'span' | 'summaryId'>,
  tag: string,
): string {
  const range = span ? `part of turn ${firstTurn}` : `turns ${firstTurn}-${lastTurn}`;
  return `[History: summary of ${range}, ${publicId({ head: { tag } }, 'summary', summaryId)}]`;
}

/** For a summary of which no line fits. A bare heading would read as if nothing had happened. */
export function emptyNote(summary: SummaryRevisionContent, tag: string): string {
  return `${summaryHeading(summary, tag)} Not shown.`;
}

export function excerptLines(
  content: SummaryContent,
  { lineBits }: Excerpt,
  allLines: readonly SummaryLine[] = linesOf(content),
): SummaryLine[] {
  const digits = BigInt(`0x${lineBits}`).toString(2);
  return allLines.filter((_, index) => digits[digits.length - 1 - index] === '1');
}

function excerptText(content: SummaryContent, excerpt: Excerpt, allLines?: readonly SummaryLine[]): string {
  const lines = excerptLines(content, excerpt, allLines);
  const { textLength } = excerpt;
  if (textLength === 0) return renderLines(lines);
  const text = textLength < content.text.length ? `${content.text.slice(0, textLength)}…` : content.text;
  const others = lines.filter(({ quote }) => !text.includes(quote));
  return others.length === 0 ? text : `${text}\n${renderLines(others)}`;
}

export function summaryNote(
  summary: SummaryRevisionContent,
  tag: string,
  excerpt?: Excerpt,
  caches?: PromptCaches,
): string {
  const key = `${tag} ${excerpt?.lineBits} ${excerpt?.textLength}`;
  const known = caches?.of(summary);
  if (known?.note?.key === key) return known.note.text;
  const text = excerpt ? excerptText(summary.content, excerpt, known?.lines) : summary.content.text;
  const note = text === '' ? emptyNote(summary, tag) : `${summaryHeading(summary, tag)}\n${text}`;
  if (known) known.note = { key, text: note };
  return note;
}

export function leftOutNote({ turn, count, firstMessage, lastMessage }: LeftOut, tag: string): string {
  const [first, last] = [messageIdOf(tag, firstMessage), messageIdOf(tag, lastMessage)];
  return count === 1
    ? `[Left out: 1 message of turn ${turn}, ${first}. Read it by turn and message id.]`
    : `[Left out: ${count} messages of turn ${turn}, ${first} to ${last}. Read them by turn and message id.]`;
}
