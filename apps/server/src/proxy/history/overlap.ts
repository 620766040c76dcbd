import type { TurnEnd } from '#memory';
import { fitsMask, hasWordsLeft, type Message, sameMessage } from '#messages';
import { brokeOff, type StoredMessage, type StoredTurn } from './stored-turns.js';

/** How the messages of an app that sends only new ones join the stored history. */
export interface Overlap {
  /** How many of the first sent messages are stored already. */
  readonly held: number;
  /** Where what is stored after this message belongs to an attempt that the request replaces. */
  readonly rewindTo?: string | undefined;
}

const none: Overlap = { held: 0 };

/** Apps send the messages of the current turn again with each step of a tool loop, and with each retry. */
export function overlapOf(turns: readonly StoredTurn[], sent: readonly Message[], isRetry: boolean): Overlap {
  return repeatIn(turns, sent, isRetry) ?? redoneIn(turns, sent);
}

/**
 * Whether the end of a turn gives the overlap that the whole turn would. `end` has more messages than were sent.
 * A repeat further back either names a call of the turn, or asks an unanswered question again.
 */
export function isSettledBy(
  { turns, isWhole, usesCall }: Pick<TurnEnd, 'isWhole' | 'usesCall'> & { turns: readonly StoredTurn[] },
  sent: readonly Message[],
  isRetry: boolean,
): boolean {
  if (isWhole) return true;
  const last = turns.at(-1)?.messages.at(-1);
  if (!last) return false;
  if (repeatIn(turns, sent, isRetry)) return true;
  const callIds = sent.flatMap(({ calls, results }) => [...calls, ...results]);
  return callIds.length > 0 ? !usesCall(callIds) : !isRetry && !isUnanswered(last);
}

/** The overlap, where the messages plainly go on from the stored ones or repeat some. The latest repeat counts. */
function repeatIn(
  turns: readonly StoredTurn[],
  sent: readonly Message[],
  isRetry: boolean,
): Overlap | undefined {
  const stored = turns.flatMap(({ messages }) => messages);
  const [first, last] = [sent[0], stored.at(-1)];
  // A turn that is erased during its tool loop must not come back with the next step.
  if (turns.at(-1)?.erased && sent.at(-1)?.role === 'tool') {
    return { held: sent.findLastIndex(({ role }) => role !== 'tool') + 1 };
  }
  // Some servers give every call the same id, so an open call comes before an answered one.
  if (!first || !last || first.results.some((id) => last.message.calls.includes(id))) return none;

  const isMidTurn = sent.some(hasIds);
  const matches = ({ message, masked }: StoredMessage, other: Message | undefined): boolean => {
    if (message.role !== other?.role) return false;
    if (message.calls.length > 0) return sameIds(message.calls, other.calls);
    // The app's copy must not bring redacted text back. A mark alone would fit any new question too.
    if (masked) return fitsMask(message, other) && (isMidTurn || (isRetry && hasWordsLeft(message)));
    return sameMessage(message, other);
  };
  const runs = stored.map((_, start) => {
    let held = 0;
    for (let next = stored[start]; next && matches(next, sent[held]); next = stored[start + held]) held += 1;
    return { held, end: start + held };
  });

  const continued = runs.find(({ held, end }) => held > 0 && end === stored.length);
  if (continued) return { held: continued.held };

  // Once a question has its answer, the same words are a new question. The ids of calls tell a repeat for sure.
  const repeated = runs.findLast(
    ({ held }) =>
      sent.slice(0, held).some(hasIds) || (held === sent.length && (isRetry || isUnanswered(last))),
  );
  return repeated && { held: repeated.held, rewindTo: stored[repeated.end - 1]?.messageId };
}

/** The app has run a tool again, and got another result. */
function redoneIn(turns: readonly StoredTurn[], [first]: readonly Message[]): Overlap {
  const stored = turns.flatMap(({ messages }) => messages);
  const redone = stored.findLastIndex(({ message }) =>
    message.results.some((id) => first?.results.includes(id)),
  );
  return redone > 0 ? { held: 0, rewindTo: stored[redone - 1]?.messageId } : none;
}

function isUnanswered(last: StoredMessage): boolean {
  return last.message.role !== 'assistant' || brokeOff(last);
}

function hasIds({ calls, results }: Message): boolean {
  return calls.length + results.length > 0;
}

function sameIds(a: readonly string[], b: readonly string[]): boolean {
  return a.length === b.length && a.every((id, index) => id === b[index]);
}
