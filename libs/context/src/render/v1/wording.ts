import { redactionMark } from '#contracts';
import { constraintLineV1, publicId, renderSummaryTextV1, type SummaryContent } from '#conversation';
import type { MessageContent, SummaryRevisionContent } from '../../request.js';
import type { Excerpt } from '../../selection/selection.js';

// The text that renderer 1 adds to a prompt. Every byte of it is frozen: see `renderers.ts`.

export function summaryHeading(
  { firstTurn, lastTurn, summaryId }: Pick<SummaryRevisionContent, 'firstTurn' | 'lastTurn' | 'summaryId'>,
  tag: string,
): string {
  return `[History: summary of turns ${firstTurn}-${lastTurn}, ${publicId({ head: { tag } }, 'summary', summaryId)}]`;
}

function excerptText(content: SummaryContent, { lineBits, proseLines, textLength }: Excerpt): string {
  const bits = BigInt(`0x${lineBits}`);
  const constraints = content.constraints.filter((_, index) => (bits >> BigInt(index)) & 1n);
  if (textLength > 0) {
    const text = textLength < content.text.length ? `${content.text.slice(0, textLength)}…` : content.text;
    return [text, ...constraints.filter(({ quote }) => !text.includes(quote)).map(constraintLineV1)].join(
      '\n',
    );
  }
  const decisions = content.decisions.slice(0, proseLines);
  const facts = content.facts.slice(0, proseLines - decisions.length);
  const openQuestions = content.openQuestions.slice(0, proseLines - decisions.length - facts.length);
  return renderSummaryTextV1({ constraints, decisions, facts, openQuestions });
}

export function summaryNote(summary: SummaryRevisionContent, tag: string, excerpt?: Excerpt): string {
  const text = excerpt ? excerptText(summary.content, excerpt) : summary.content.text;
  return text === '' ? summaryHeading(summary, tag) : `${summaryHeading(summary, tag)}\n${text}`;
}

const recallHeading = '[Recalled from earlier turns, by date and turn number]';

function dateLine({ entry }: MessageContent): string {
  return `${new Date(entry.sentAt).toISOString().split('T')[0]}\n`;
}

function recalledLines({ message }: MessageContent): string {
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
