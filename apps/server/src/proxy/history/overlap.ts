import { hasCallIds } from '#conversation';
import { fitsMask, hasWordsLeft, type Message, sameMessage } from '#messages';
import { type StoredMessage, type StoredTurn, type StoredTurnEnd, wasInterrupted } from './stored-turns.js';

// For an app that sends only new messages. It still sends those of the current turn again with each step of a tool
// loop and with each retry, and they must not be stored twice.

export interface Overlap {
  /** How many messages at the start of the request are stored already. */
  readonly storedCount: number;
  /** The id of the last message to keep, if the request replaces an earlier attempt that is stored after it. */
  readonly rewindTo?: string | undefined;
}

const noOverlap: Overlap = { storedCount: 0 };

export function overlapOf(turns: readonly StoredTurn[], sent: readonly Message[], isRetry: boolean): Overlap {
  return findRepeat(turns, sent, isRetry) ?? findReplacedResult(turns, sent);
}

/**
 * Whether the last few messages of a turn give the same overlap as the whole turn, which may be slow to read.
 * `turns` must hold more messages than were sent. A request can repeat messages further back in only two ways: it
 * names a tool call of the turn, or it asks the question again, as a retry or because that has no answer.
 */
export function turnEndSuffices(
  { turns, isWhole, usesCall }: StoredTurnEnd,
  sent: readonly Message[],
  isRetry: boolean,
): boolean {
  if (isWhole) return true;
  const last = turns.at(-1)?.messages.at(-1);
  if (!last) return false;
  if (findRepeat(turns, sent, isRetry)) return true;
  const callIds = sent.flatMap(({ calls, results }) => [...calls, ...results]);
  return callIds.length > 0 ? !usesCall(callIds) : !isRetry && !isUnanswered(last);
}

/** The overlap, if the sent messages clearly continue the stored ones or repeat some. The latest repeat counts. */
function findRepeat(
  turns: readonly StoredTurn[],
  sent: readonly Message[],
  isRetry: boolean,
): Overlap | undefined {
  const stored = turns.flatMap(({ messages }) => messages);
  const [first, last] = [sent[0], stored.at(-1)];
  // If a turn is erased during its tool loop, the next step must not store its messages again.
  if (turns.at(-1)?.erased && sent.at(-1)?.role === 'tool') {
    return { storedCount: sent.findLastIndex(({ role }) => role !== 'tool') + 1 };
  }
  // A result for a call of the last reply is new, even if its id is not: some servers give every call the same id.
  const lastReply = stored.slice(stored.findLastIndex(({ message }) => message.role !== 'assistant') + 1);
  const openCalls = new Set(lastReply.flatMap(({ message }) => message.calls));
  if (!first || !last || first.results.some((id) => openCalls.has(id))) return noOverlap;

  const isInToolLoop = sent.some(hasCallIds);
  const matches = ({ message, masked }: StoredMessage, other: Message | undefined): boolean => {
    if (message.role !== other?.role) return false;
    if (message.calls.length > 0) return sameIds(message.calls, other.calls);
    // The app's copy of a redacted message must match, or it would bring the text back. But a message that is
    // redacted whole would match any new question, so there must be another sign that this is a repeat.
    if (masked) return fitsMask(message, other) && (isInToolLoop || (isRetry && hasWordsLeft(message)));
    return sameMessage(message, other);
  };
  // For each stored message, how many from there on match the start of the request.
  const runs = stored.map((_, start) => {
    let count = 0;
    for (let next = stored[start]; next && matches(next, sent[count]); next = stored[start + count]) count++;
    return { count, end: start + count };
  });

  const continued = runs.find(({ count, end }) => count > 0 && end === stored.length);
  if (continued) return { storedCount: continued.count };

  // Once a question has its answer, the same words are a new question. The same call ids always mean a repeat.
  // System messages at the end, such as the time, may have changed since the first attempt.
  const saidCount = sent.findLastIndex(({ role }) => role !== 'system') + 1 || sent.length;
  const repeated = runs.findLast(
    ({ count }) =>
      sent.slice(0, count).some(hasCallIds) || (count >= saidCount && (isRetry || isUnanswered(last))),
  );
  return repeated && { storedCount: repeated.count, rewindTo: stored[repeated.end - 1]?.messageId };
}

/** If the app has run a tool again and got another result, that replaces the stored one and all after it. */
function findReplacedResult(turns: readonly StoredTurn[], [first]: readonly Message[]): Overlap {
  const stored = turns.flatMap(({ messages }) => messages);
  const at = stored.findLastIndex(({ message }) => message.results.some((id) => first?.results.includes(id)));
  return at > 0 ? { storedCount: 0, rewindTo: stored[at - 1]?.messageId } : noOverlap;
}

export function isUnanswered(last: StoredMessage): boolean {
  return last.message.role !== 'assistant' || wasInterrupted(last);
}

function sameIds(a: readonly string[], b: readonly string[]): boolean {
  return a.length === b.length && a.every((id, index) => id === b[index]);
}
