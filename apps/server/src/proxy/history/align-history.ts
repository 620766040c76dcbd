import { JsonText, maxPageSize, TurnlogError } from '#contracts';
import { fitsMask, type Message, sameMessage } from '#messages';
import type { ProxyCall } from '../request/read-call.js';
import { overlapOf, turnEndSuffices } from './overlap.js';
import {
  type HistoryAccess,
  readTurnEnd,
  readTurns,
  type StoredTurn,
  type StoredTurns,
} from './stored-turns.js';

/** To recognise a resent history, so many messages from each end of it are looked for in so many stored turns. */
const [sampleSize, searchedTurns] = [6, 128];

export interface HistoryEnd {
  /** The latest turn, or 0. */
  readonly turn: number;
  readonly historyRevision: number;
}

interface Aligned extends HistoryEnd {
  /** The messages still to append. The call that builds the prompt does that, and only if they fit the budget. */
  readonly unstored: readonly Message[];
}

export function toJsonTexts(messages: readonly Message[]): JsonText[] {
  return messages.map(({ json }) => new JsonText(json));
}

/**
 * Rewinds or edits the stored history until the request's messages continue it. The request may hold the whole
 * history or only what is new. Rejects with `revision_conflict` if another writer gets in between.
 */
export async function alignHistory(
  access: HistoryAccess,
  call: ProxyCall,
  end: HistoryEnd,
): Promise<Aligned> {
  const { conversationId, messages, history, prefill } = call;
  if (end.turn === 0) return { ...end, unstored: messages };
  if (messages.length > 0 && (history ? history === 'whole' : await isResentHistory(access, call))) {
    return resend(access, call);
  }

  const recent = await readRepeatableTurns(access, call);
  const { storedCount, rewindTo } = overlapOf(recent.turns, messages, call.isRetry);
  const stored = recent.turns.flatMap((turn) => turn.messages);
  // If the last reply comes back as a prefill, it is taken back here and stored again with its continuation.
  const last = stored.at(-1);
  const continuesReply = messages.length === 0 && prefill && last && sameMessage(last.message, prefill);
  const toMessageId = continuesReply ? stored.at(-2)?.messageId : rewindTo;

  const unstored = messages.slice(storedCount);
  if (toMessageId === undefined) return { ...endOf(recent), unstored };
  const { historyRevision: expectedHistoryRevision } = recent;
  await access.execute('rewind', { conversationId, toMessageId, expectedHistoryRevision });
  return { ...endOf(await readTurnEnd(access, conversationId, 1)), unstored };
}

/** As much of the history as the request could repeat. For a step of a tool loop, that is the end of its turn. */
async function readRepeatableTurns(access: HistoryAccess, call: ProxyCall): Promise<StoredTurns> {
  const { conversationId, messages, isRetry } = call;
  const questions = messages.filter(({ role }) => role === 'user').length;
  if (questions > 1) return lastTurns(access, call, Math.min(questions, maxPageSize));
  // Two more than were sent: a reply that comes back as a prefill, and the message before it to rewind to.
  const end = await readTurnEnd(access, conversationId, messages.length + 2);
  return turnEndSuffices(end, messages, isRetry) ? end : lastTurns(access, call, 1);
}

/** For a request that has come again under its `Idempotency-Key`: takes back the reply to the first attempt. */
export async function rewindForRetry(
  access: HistoryAccess,
  { conversationId }: ProxyCall,
  firstAttempt: { lastTurn: number; messageIds: readonly string[] },
  { turn, historyRevision }: HistoryEnd,
): Promise<HistoryEnd> {
  if (firstAttempt.lastTurn !== turn) {
    const detail =
      'This Idempotency-Key was used for an earlier turn, and the conversation has gone on since.';
    throw new TurnlogError('idempotency_conflict', detail, { path: 'Idempotency-Key' });
  }
  const target = { toMessageId: firstAttempt.messageIds.at(-1), expectedHistoryRevision: historyRevision };
  const rewound = await access.execute('rewind', { conversationId, ...target });
  return { turn, historyRevision: rewound.historyRevision };
}

/**
 * A resent history has a reply before its latest question, and shares a message with the stored one. Without the
 * second test, an app that puts an assistant message of its own before a new question would replace all that is stored.
 */
async function isResentHistory(access: HistoryAccess, call: ProxyCall): Promise<boolean> {
  const { conversationId, messages } = call;
  const question = messages.findLastIndex(({ role }) => role === 'user');
  const earlier = messages.slice(0, Math.max(0, question));
  if (!earlier.some(({ role }) => role === 'assistant')) return false;

  // With no earlier question, that message is either the last reply, or a greeting that the app sends every time.
  // Both are stored, but only the last reply is at the end.
  if (!earlier.some(({ role }) => role === 'user')) {
    return couldEndWith(await readTurnEnd(access, conversationId, 1), earlier.at(-1));
  }

  const sample = [...earlier.slice(0, sampleSize), ...earlier.slice(sampleSize).slice(-sampleSize)];
  // Erased text cannot be compared, so it counts as a match.
  const sharesMessage = ({ erased, messages: stored }: StoredTurn): boolean =>
    erased === true ||
    stored.some(({ message, masked }) => masked || sample.some((sent) => sameMessage(message, sent)));
  return (
    (await lastTurns(access, call, 2)).turns.some(sharesMessage) ||
    (await readTurns(access, { conversationId, limit: 1 })).turns.some(sharesMessage) ||
    (await lastTurns(access, call, searchedTurns)).turns.some(sharesMessage)
  );
}

async function resend(access: HistoryAccess, call: ProxyCall): Promise<Aligned> {
  const { conversationId, userId, provider, messages } = call;
  // `regenerate` retracts what is stored after the last message, which the app wants answered. The request names no
  // expected revision, so tool calls and results that the app has pruned from old turns stay stored.
  const request = { conversationId, userId, format: provider.format, messages: toJsonTexts(messages) };
  await access.execute('resendMessages', { ...request, regenerate: true });
  return { ...endOf(await readTurnEnd(access, conversationId, 1)), unstored: [] };
}

/** Whether the message may be the last stored one, allowing for text that has been erased. */
function couldEndWith({ turns }: StoredTurns, sent: Message | undefined): boolean {
  if (turns.at(-1)?.erased) return true;
  const last = turns.at(-1)?.messages.at(-1);
  if (!last || !sent) return false;
  return last.masked ? fitsMask(last.message, sent) : sameMessage(last.message, sent);
}

function lastTurns(access: HistoryAccess, call: ProxyCall, limit: number): Promise<StoredTurns> {
  return readTurns(access, { conversationId: call.conversationId, limit, newestFirst: true });
}

function endOf({ turns, historyRevision }: StoredTurns): HistoryEnd {
  return { turn: turns.at(-1)?.turn ?? 0, historyRevision };
}
