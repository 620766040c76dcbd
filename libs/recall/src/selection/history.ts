import {
  indexOfMessage,
  instructionsTurn,
  type MessageEntry,
  type Transcript,
  type Turn,
} from '#conversation';
import type { Message } from '#messages';
import type { MessageIndex } from '../keywords/message-index.js';
import type { MessageFacts } from '../keywords/terms.js';

/** One conversation, as far as it is known without reading any text. */
export interface History {
  readonly transcript: Transcript;
  readonly index: MessageIndex;
}

/** A conversation that a prompt may recall from. */
export interface Recallable extends History {
  /** Higher for a conversation that was started later. */
  readonly id: number;
  offers(message: Located): boolean;
  /** Undefined for a message that has been erased. */
  read(revision: number): Promise<Message | undefined>;
}

export interface Located {
  readonly turn: number;
  readonly entry: MessageEntry;
}

/** A message that may go into a prompt. */
export interface Candidate extends Located, MessageFacts {
  readonly history: Recallable;
}

/** Within a conversation the order of its messages counts, whatever times the app gave them. */
export function newestFirst(a: Candidate, b: Candidate): number {
  if (a.history === b.history) return b.entry.messageId - a.entry.messageId;
  return b.entry.sentAt - a.entry.sentAt || b.history.id - a.history.id;
}

/** Undefined once the version has been edited or retracted. */
export function locate(
  transcript: Transcript,
  { turn, revision }: { turn: number; revision: number },
): Located | undefined {
  const messages = transcript.get(turn)?.messages ?? [];
  // A message's id is the revision of its first version, so only an edited one needs a scan.
  const unedited = messages[indexOfMessage(revision, messages)];
  const entry =
    unedited?.revision === revision ? unedited : messages.find((message) => message.revision === revision);
  return entry && { turn, entry };
}

/** Up to `count` messages after one, or with a `step` of -1 before it, nearest first. */
export function neighboursOf(transcript: Transcript, from: Located, step: 1 | -1, count: number): Located[] {
  const neighbours: Located[] = [];
  for (
    let own = readableFrom(transcript, from.turn, step);
    own;
    own = readableFrom(transcript, own.turn + step, step)
  ) {
    const { turn, messages } = own;
    const edge = step > 0 ? 0 : messages.length - 1;
    const first = turn === from.turn ? indexOfMessage(from.entry.messageId, messages) + step : edge;
    for (let at = first; at >= 0 && at < messages.length; at += step)
      if (neighbours.push({ turn, entry: messages[at]! }) === count) return neighbours;
  }
  return neighbours;
}

/** The nearest readable turn from this one on. A search asks a thousand times, and mostly that turn is readable. */
function readableFrom(transcript: Transcript, turn: number, step: 1 | -1): Turn | undefined {
  if (turn <= instructionsTurn && step < 0) return undefined;
  const own = transcript.get(turn);
  if (own && own.tokens > 0 && turn !== instructionsTurn) return own;
  const [nearest] = step > 0 ? transcript.readable(turn) : transcript.readableBackFrom(turn);
  return nearest;
}

/** Up to `count` messages of the same turn on one side of a message, nearest first. */
export function besideInTurn(
  transcript: Transcript,
  { turn, entry }: Located,
  side: 'before' | 'after',
  count: number,
): MessageEntry[] {
  const messages = transcript.get(turn)?.messages ?? [];
  const at = indexOfMessage(entry.messageId, messages);
  return side === 'before'
    ? messages.slice(Math.max(0, at - count), at).reverse()
    : messages.slice(at + 1, at + 1 + count);
}
