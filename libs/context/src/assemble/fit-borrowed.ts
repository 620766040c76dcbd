import { dateOf } from '#conversation';
import { blockNote, borrowedHeading, borrowedLines, borrowedNote } from '../render/v3/borrowed-wording.js';
import { contentOf, type RecalledMessage } from '../request.js';
import type { Borrowed, BorrowedHit } from '../borrowed.js';
import { sum } from '../sum.js';
import type { TokenMeter } from './token-meter.js';

/** A note of what other conversations lend. Its lines' tokens add up to its own. */
export interface BorrowedNote {
  readonly lines: readonly Borrowed[];
  readonly tokens: number;
}

export const nothingBorrowed: BorrowedNote = { lines: [], tokens: 0 };

const charactersPerToken = 4;
const labelTokens = 5;

interface Measured extends Borrowed {
  readonly sentAt: number;
  /** Its place in its conversation, which an edit does not change. */
  readonly messageId: number;
}

function measure({ borrowedContents, known, plan }: TokenMeter, borrowed: Borrowed): Measured | undefined {
  const content = borrowedContents.get(borrowed.streamId)?.get(borrowed.revision);
  const message = content?.kind === 'message' ? content : undefined;
  const whole = borrowed.ranges || !message?.message.isWords ? undefined : message;
  const knownTokens = whole && known.recalledMessages.get(whole);
  if (whole && knownTokens !== undefined)
    return { ...borrowed, tokens: knownTokens, sentAt: whole.entry.sentAt, messageId: whole.entry.messageId };
  const said = borrowedLines(borrowed, borrowedContents);
  if (!said?.lines) return undefined;
  const tokens = plan.target.counter.countText(said.lines);
  if (whole) known.recalledMessages.set(whole, tokens);
  return {
    ...borrowed,
    tokens,
    sentAt: said.sentAt,
    messageId: message?.entry.messageId ?? borrowed.revision,
  };
}

/** The heading and the dates go to the first line. */
function noteOf(lines: readonly Borrowed[], tokens: number): BorrowedNote {
  let unassigned = tokens - sum(lines, (line) => line.tokens);
  const charged = lines.map((line) => {
    const share = Math.max(-line.tokens, unassigned);
    unassigned -= share;
    return share === 0 ? line : { ...line, tokens: line.tokens + share };
  });
  return { lines: charged, tokens };
}

/** The block of memories that the plan chose, by its exact count. */
export function measureBlock(meter: TokenMeter): BorrowedNote {
  const block = meter.plan.borrowed?.block ?? [];
  return block.length > 0
    ? noteOf(block, meter.note(blockNote(block, meter.borrowedContents)))
    : nothingBorrowed;
}

function keyOf({ streamId, revision, isMemory, ranges }: Borrowed): string {
  return `${streamId} ${revision} ${isMemory ? ranges?.[0]?.[0] : 'message'}`;
}

/** About what a hit in the prompt's own conversation will take. */
function ownTokens({ contents }: TokenMeter, { revision, passages }: RecalledMessage): number {
  const characters = passages && sum(passages, ([start, end]) => end - start);
  const wholeTokens = contentOf(contents, 'message', revision)?.entry.tokens ?? 0;
  return labelTokens + (characters === undefined ? wholeTokens : characters / charactersPerToken);
}

/** For each hit that fits, best first, its line and those that it must not appear without. */
function choose(meter: TokenMeter, own: readonly RecalledMessage[], roomTokens: number): Measured[][] {
  const { borrowed, latestSentAt, target } = meter.plan;
  const shown = new Map<string, Borrowed>(borrowed?.block.map((memory) => [keyOf(memory), memory]));
  const isShown = (each: Borrowed): boolean => {
    const message = shown.get(keyOf({ ...each, isMemory: false }));
    return (
      (message !== undefined && !message.ranges) || (each.ranges !== undefined && shown.has(keyOf(each)))
    );
  };
  const dates = new Set<string>();
  const chosen: Measured[][] = [];
  let left = roomTokens - meter.note(`${borrowedHeading(latestSentAt)}\n`);
  const hits: (BorrowedHit | RecalledMessage)[] = [...(borrowed?.hits ?? []), ...own];
  for (const hit of hits.sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0))) {
    if (!('needs' in hit)) {
      const tokens = ownTokens(meter, hit);
      if (tokens <= left) left -= tokens;
      continue;
    }
    if (isShown(hit.line)) continue;
    const lines = [...hit.needs.filter((need) => !isShown(need)), hit.line].map((each) =>
      measure(meter, each),
    );
    if (!lines.every((line) => line !== undefined)) continue;
    const newDates = new Set(
      lines.map(({ sentAt }) => `${dateOf(sentAt)}\n`).filter((date) => !dates.has(date)),
    );
    // A message that comes again, whole, replaces its passages.
    const replacedTokens = shown.get(keyOf(hit.line))?.tokens ?? 0;
    const tokens =
      sum(lines, (line) => line.tokens) - replacedTokens + target.counter.countText([...newDates].join(''));
    if (tokens > left) continue;
    left -= tokens;
    chosen.push(lines);
    for (const line of lines) shown.set(keyOf(line), line);
    for (const date of newDates) dates.add(date);
  }
  return chosen;
}

function oldestFirst(chosen: readonly Measured[][]): Borrowed[] {
  return [...new Map(chosen.flat().map((line) => [keyOf(line), line])).values()]
    .sort(
      (a, b) =>
        a.sentAt - b.sentAt || a.streamId - b.streamId || a.turn - b.turn || a.messageId - b.messageId,
    )
    .map(({ sentAt: _sentAt, messageId: _messageId, ...line }) => line);
}

/** The best hits in other conversations that fit, by exact count, leaving room for the `own` hits that rank above them. */
export function fitBorrowed(
  meter: TokenMeter,
  own: readonly RecalledMessage[],
  roomTokens: number,
): BorrowedNote {
  if (!meter.plan.borrowed?.hits.length) return nothingBorrowed;
  const chosen = choose(meter, own, roomTokens);
  while (chosen.length > 0) {
    const lines = oldestFirst(chosen);
    const tokens = meter.note(borrowedNote(lines, meter.borrowedContents, meter.plan.latestSentAt));
    if (tokens <= roomTokens) return noteOf(lines, tokens);
    // The last goes first, so a line that others need outlasts them.
    for (let excess = tokens - roomTokens; excess > 0 && chosen.length > 0;)
      excess -= Math.max(
        1,
        sum(chosen.pop()!, (line) => line.tokens),
      );
  }
  return nothingBorrowed;
}
