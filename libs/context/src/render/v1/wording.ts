import { redactionMark } from '#contracts';
import { constraintLine, publicId, renderSummaryText, type SummaryContent } from '#conversation';
import type { PromptCaches } from '../../caches/prompt-caches.js';
import type { MessageContent, SummaryRevisionContent } from '../../request.js';
import type { Excerpt } from '../../selection/selection.js';

// The text that renderer 1 adds to a prompt. Every byte of it is frozen: see `renderers.ts`.

export function pinNote(text: string | undefined): string {
  return `[Pinned]\n${text ?? redactionMark}`;
}

export function documentNote(document: { id: string; text: string } | undefined): string {
  return document ? `[Document ${document.id}]\n${document.text}` : `[Document]\n${redactionMark}`;
}

export function summaryHeading(
  { firstTurn, lastTurn, summaryId }: Pick<SummaryRevisionContent, 'firstTurn' | 'lastTurn' | 'summaryId'>,
  tag: string,
): string {
  return `[History: summary of turns ${firstTurn}-${lastTurn}, ${publicId({ head: { tag } }, 'summary', summaryId)}]`;
}

function excerptText(content: SummaryContent, { constraintBits, proseLines, textLength }: Excerpt): string {
  const bits = BigInt(`0x${constraintBits}`);
  const constraints = content.constraints.filter((_, index) => (bits >> BigInt(index)) & 1n);
  if (textLength > 0) {
    const text = textLength < content.text.length ? `${content.text.slice(0, textLength)}…` : content.text;
    return [text, ...constraints.filter(({ quote }) => !text.includes(quote)).map(constraintLine)].join('\n');
  }
  const decisions = content.decisions.slice(0, proseLines);
  const facts = content.facts.slice(0, proseLines - decisions.length);
  const openQuestions = content.openQuestions.slice(0, proseLines - decisions.length - facts.length);
  return renderSummaryText({ constraints, decisions, facts, openQuestions });
}

export function summaryNote(
  summary: SummaryRevisionContent,
  tag: string,
  excerpt?: Excerpt,
  caches?: PromptCaches,
): string {
  const key = `v1 ${tag} ${excerpt?.constraintBits} ${excerpt?.proseLines} ${excerpt?.textLength}`;
  const known = caches?.summaryNotes.get(summary);
  if (known?.key === key) return known.note;
  const text = excerpt ? excerptText(summary.content, excerpt) : summary.content.text;
  const note = text === '' ? summaryHeading(summary, tag) : `${summaryHeading(summary, tag)}\n${text}`;
  caches?.summaryNotes.set(summary, { key, note });
  return note;
}

export const recallHeading = '[Recalled from earlier turns, by date and turn number]';

export function dateLine({ entry }: MessageContent): string {
  return `${new Date(entry.sentAt).toISOString().split('T')[0]}\n`;
}

export function recalledLines({ message }: MessageContent): string {
  const { passages, speaker } = message;
  return passages
    .map(({ role, text }) => `${role === 'tool' ? role : (speaker ?? role)}: ${text}\n`)
    .join('');
}

/** One note for all recalled turns. A date or a turn number is given only where it changes. */
export function recallNote(messages: readonly (MessageContent | undefined)[]): string {
  let note = `${recallHeading}\n`;
  let previous: { date: string; turn: number } | undefined;
  for (const content of messages) {
    if (!content) {
      note += `${redactionMark}\n`;
      continue;
    }
    if (content.turn !== previous?.turn) {
      const date = dateLine(content);
      note += `${date === previous?.date ? '' : date}#${content.turn} `;
      previous = { date, turn: content.turn };
    }
    note += recalledLines(content);
  }
  return note.trimEnd();
}
