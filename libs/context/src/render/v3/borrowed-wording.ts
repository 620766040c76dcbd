import { redactionMark } from '#contracts';
import { dateOf, dayOf, SpeakerLabels } from '#conversation';
import { type BorrowedContents, contentOf } from '../../request.js';
import type { Borrowed } from '../../borrowed.js';
import { spokenLines } from '../v2/recall-wording.js';

// How renderer 3 words what comes from the user's other conversations. Every byte of it is frozen: see `renderers.ts`.

const blockHeading =
  '[Memory: what is known of the user from other conversations, by date. Where two lines differ, the later one holds.]';

export function borrowedHeading(latestSentAt: number): string {
  return `[Recalled from the user's other conversations, by date. The latest turn is from ${dateOf(latestSentAt)}.]`;
}

/** On one line, so that no part of it passes for another memory or a heading. */
function oneLine(text: string): string {
  return text.trim().replaceAll(/[\n\r\v\f\u0085\u2028\u2029]+/g, ' ');
}

/** Undefined for a text that has been erased or masked. */
export function borrowedLines(
  { isMemory, streamId, revision, ranges, paraphrase }: Borrowed,
  contents: BorrowedContents,
  labels = new SpeakerLabels(),
): { sentAt: number; lines: string } | undefined {
  const own = contents.get(streamId);
  const content = own?.get(revision);
  if (content?.kind === 'assertion')
    return { sentAt: content.sentAt, lines: `Noted by the app: ${oneLine(content.text)}\n` };
  if (!own || content?.kind !== 'message') return undefined;
  const { entry, message } = content;
  if (!isMemory) {
    // Anyone may have written an attached document, so it stays in its conversation, as what tools did does.
    const lines = spokenLines({ content, passages: ranges }, labels, ({ role }) => role !== 'tool');
    return { sentAt: entry.sentAt, lines };
  }

  const quote = message.cleanText.slice(...(ranges?.[0] ?? []));
  const summary = paraphrase && contentOf(own, 'summary', paraphrase[0]);
  const reworded = paraphrase && (summary?.content.memories?.[paraphrase[1]]?.paraphrase ?? redactionMark);
  const gloss = reworded === undefined ? '' : ` [A model's paraphrase: ${oneLine(reworded)}]`;
  const speaker = labels.of({ role: 'user', speaker: message.speaker });
  return { sentAt: entry.sentAt, lines: `${speaker}: ${oneLine(quote)}${gloss}\n` };
}

function underDates(
  borrowed: readonly Borrowed[],
  contents: BorrowedContents,
  betweenStreams: string,
): string {
  const labels = new SpeakerLabels();
  let text = '';
  let previous: { day: number; streamId: number } | undefined;
  for (const each of borrowed) {
    const said = borrowedLines(each, contents, labels);
    if (!said) {
      text += `${redactionMark}\n`;
      continue;
    }
    const day = dayOf(said.sentAt);
    if (previous && previous.streamId !== each.streamId) text += betweenStreams;
    if (day !== previous?.day) text += `${dateOf(said.sentAt)}\n`;
    text += said.lines;
    previous = { day, streamId: each.streamId };
  }
  return text.trimEnd();
}

export function blockNote(memories: readonly Borrowed[], contents: BorrowedContents): string {
  return `${blockHeading}\n${underDates(memories, contents, '')}`;
}

/** A blank line stands between two conversations, so that no reply seems to answer another conversation's question. */
export function borrowedNote(
  recalled: readonly Borrowed[],
  contents: BorrowedContents,
  latestSentAt: number,
): string {
  return `${borrowedHeading(latestSentAt)}\n${underDates(recalled, contents, '\n')}`;
}
