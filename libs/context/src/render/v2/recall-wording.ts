import { redactionMark } from '#contracts';
import { dateOf, dayOf, renderLines, SpeakerLabels } from '#conversation';
import type { Passage } from '#messages';
import type { MessageContent, SummaryRevisionContent, TextRanges } from '../../request.js';
import type { Excerpt } from '../../selection/selection.js';
import { messageIdOf } from '../shared/items.js';
import { excerptLines } from './summary-wording.js';

// How renderer 2 words what was recalled. Every byte of it is frozen: see `renderers.ts`.

/** The date of the latest turn is what "last week" and "how long ago" are counted from. */
export function recallHeading(latestSentAt: number): string {
  return `[Recalled from earlier turns, by date and turn number. The latest turn is from ${dateOf(latestSentAt)}.]`;
}

/** A line break before what reads as the start of the user's line, or as one of Turnlog's headings. */
const beforeLabel =
  /(?<=[\n\r\u0085\u2028\u2029])(?=[^\S\n]{0,8}(?:#\d+ [^\n:]{1,80}:|(?:user|system) ?:|\[(?:Pinned\]|History:|Later corr)))/giu;

/** A message, whole or by its passages. */
export interface RecalledText {
  readonly content: MessageContent;
  readonly passages?: TextRanges;
}

/** The stretches of the passages that lie in the ranges, with a mark at each cut. */
function cutTo(passages: readonly Passage[], ranges: TextRanges): Passage[] {
  let offset = 0;
  return passages.flatMap(({ role, text }) => {
    const own = ranges
      .map(([start, end]) => [Math.max(0, start - offset), Math.min(text.length, end - offset)] as const)
      .filter(([start, end]) => start < end);
    offset += text.length + 1;
    if (own.length === 0) return [];
    const kept = own.map(([start, end]) => text.slice(start, end).trim()).join(' … ');
    return { role, text: `${own[0]![0] > 0 ? '… ' : ''}${kept}${own.at(-1)![1] < text.length ? ' …' : ''}` };
  });
}

/**
 * A text of several lines goes between quotation marks that it does not hold itself, so that none of its lines passes
 * for another speaker's. In a reply or a result, a line that imitates the user's is also marked as a quotation.
 */
function delimited({ role, text }: Passage): string {
  if (!/[\n\r\u0085\u2028\u2029]/.test(text.trim())) return text.trim();
  let longestRun = 2;
  for (const [run] of text.matchAll(/"{3,}/g)) longestRun = Math.max(longestRun, run.length);
  const fence = '"'.repeat(longestRun + 1);
  return `${fence}\n${role === 'user' ? text : `\n${text}`.replaceAll(beforeLabel, '> ').slice(1)}\n${fence}`;
}

/** Each passage with its speaker. */
export function spokenLines(
  { content: { message }, passages }: RecalledText,
  labels: SpeakerLabels,
  isShown: (passage: Passage) => boolean = () => true,
): string {
  const { cleanPassages, speaker } = message;
  // A call without its result must not read as something that was done.
  const labelOf = ({ role }: Passage): string =>
    role === 'tool' && message.calls.length > 0 ? 'Tool call' : labels.of({ role, speaker });
  const lines = (passages ? cutTo(cleanPassages, passages) : cleanPassages)
    .filter(isShown)
    .map((passage) => `${labelOf(passage)}: ${delimited(passage)}\n`);
  return lines.join('');
}

/** The lines of a message and, if it is cut, where to read the whole. */
export function recalledLines(recalled: RecalledText, tag: string, labels = new SpeakerLabels()): string {
  const { turn, entry } = recalled.content;
  const lines = spokenLines(recalled, labels);
  if (!recalled.passages || lines === '') return lines;
  return `${lines}[Shortened. The whole is in turn ${turn}, message ${messageIdOf(tag, entry.messageId)}.]\n`;
}

/** One note for all recalled messages. A date or a turn number is given only where it changes. */
export function recallNote(
  messages: readonly (RecalledText | undefined)[],
  tag: string,
  latestSentAt: number,
): string {
  const labels = new SpeakerLabels();
  let note = `${recallHeading(latestSentAt)}\n`;
  let previous: { day: number; turn: number } | undefined;
  for (const recalled of messages) {
    if (!recalled) {
      note += `${redactionMark}\n`;
      continue;
    }
    const { turn, entry } = recalled.content;
    const day = dayOf(entry.sentAt);
    if (day !== previous?.day) note += `${dateOf(entry.sentAt)}\n`;
    if (day !== previous?.day || turn !== previous.turn) note += `#${turn} `;
    note += recalledLines(recalled, tag, labels);
    previous = { day, turn };
  }
  return note.trimEnd();
}

/** The lines of a summary that correct a recalled rule. */
export function correctionNote(
  summary: SummaryRevisionContent | undefined,
  excerpt: Excerpt | undefined,
): string {
  const text = summary && excerpt ? renderLines(excerptLines(summary.content, excerpt)) : redactionMark;
  return `[Later corrections]\n${text}`;
}
