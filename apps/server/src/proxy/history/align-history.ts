import { TurnlogError } from '#contracts';
import { fitsMask, itemIdOf, type Message, sameMessage } from '#messages';
import type { ProxyCall } from '../request/call.js';
import { type Aligned, endOf, type HistoryEnd, resend, rewindTo, toJsonTexts } from './change-history.js';
import { holdsTurn, isInFirstTurn, resendPastFirstAttempts } from './first-turn.js';
import { isCopyOf, sharesHostedCall } from './likeness.js';
import { overlapOf, turnEndSuffices } from './overlap.js';
import { continueFromResponse } from './previous-response.js';
import { findResentTurn } from './resent-turn.js';
import {
  type HistoryAccess,
  lastTurns,
  readTurnEnd,
  readTurns,
  type StoredTurn,
  type StoredTurns,
} from './stored-turns.js';

/** How many messages from each end of a request are looked up, to tell whether it is a resent history. */
const sampleSize = 6;
/** How many of the latest stored turns are searched for those messages. */
const searchedTurns = 128;

/**
 * Rewinds or edits the stored history until the request's messages continue it. The request may hold the whole
 * history or only what is new. Rejects with `revision_conflict` if another writer gets in between.
 */
export async function alignHistory(
  access: HistoryAccess,
  call: ProxyCall,
  end: HistoryEnd,
): Promise<Aligned> {
  const { conversationId, messages, history, prefill, previousResponseId } = call;
  if (previousResponseId !== undefined) return continueFromResponse(access, call, previousResponseId);
  if (end.turn === 0) return { ...end, unstored: messages };
  if (messages.length > 0 && history === 'whole') return resend(access, call);
  if (!history && (await isResentHistory(access, call))) return resendPastFirstAttempts(access, call);

  const recent = await readRepeatableTurns(access, call);
  const { storedCount, rewindTo: lastRepeated } = overlapOf(recent.turns, messages, call.isRetry);
  const isContinued = storedCount > 0 && lastRepeated === undefined;
  const changed = isContinued
    ? undefined
    : ((await alignByItemIds(access, call, recent)) ?? (await alignChangedTurn(access, call)));
  if (changed) return changed;

  // If the last reply comes back as a prefill, it is taken back here and stored again with its continuation.
  const stored = recent.turns.flatMap((turn) => turn.messages);
  const last = stored.at(-1);
  const continuesReply =
    messages.length === 0 &&
    prefill &&
    last &&
    (isCopyOf(last, prefill) || sharesHostedCall(last.message, prefill));
  const toMessageId = continuesReply ? stored.at(-2)?.messageId : lastRepeated;

  const unstored = messages.slice(storedCount);
  if (toMessageId === undefined) return { ...endOf(recent), unstored };
  return { ...(await rewindTo(access, conversationId, toMessageId, recent.historyRevision)), unstored };
}

/**
 * Codex gives each user message an id. A request of only such messages regenerates or edits a question if it begins
 * with stored ones, since the provider would refuse an id that comes twice.
 */
async function alignByItemIds(
  access: HistoryAccess,
  { conversationId, messages }: ProxyCall,
  { historyRevision }: StoredTurns,
): Promise<Aligned | undefined> {
  const ids = messages.flatMap((message) => (message.role === 'user' ? (itemIdOf(message) ?? []) : []));
  if (ids.length === 0 || ids.length < messages.length) return undefined;
  const { byId } = await access.findItems(conversationId, new Set(ids));
  const isStored = (message: Message, index: number): boolean => {
    const item = byId.get(ids[index]!);
    return item?.messageId !== undefined && sameMessage(item.message, message);
  };
  const last = messages.findLastIndex(isStored);
  if (last < 0) return undefined;
  const end = await rewindTo(access, conversationId, byId.get(ids[last]!)!.messageId, historyRevision);
  return { ...end, unstored: messages.slice(last + 1) };
}

/** For a request that holds the latest turn with some change. Undefined for any other. */
async function alignChangedTurn(access: HistoryAccess, call: ProxyCall): Promise<Aligned | undefined> {
  const { conversationId, messages, history, prefill } = call;
  const question = messages.findLastIndex(({ role }) => role === 'user');
  if (question < 0 || (messages.length === 1 && !prefill)) return undefined;
  const { turns, historyRevision } = await lastTurns(access, conversationId, 1);
  const [latest] = turns;
  if (!latest) return undefined;
  const resent = findResentTurn(latest.messages, messages.slice(question), prefill);
  // In the first turn, what comes before the question is the rest of the history, and may have changed too.
  const mayBeWhole = question > 0 && !history && (resent !== undefined || holdsTurn(latest, call));
  if (mayBeWhole && (await isInFirstTurn(access, call))) return resend(access, call);
  if (!resent) return undefined;

  const { lastKept, edited, unstored } = resent;
  if (!edited)
    return { ...(await rewindTo(access, conversationId, lastKept.messageId, historyRevision)), unstored };
  const { turn } = latest;
  const edit = { messages: toJsonTexts(edited), formats: edited.map(({ format }) => format) };
  const changed = await access.execute('editTurn', {
    conversationId,
    turn,
    ...edit,
    expectedHistoryRevision: historyRevision,
  });
  return { turn, historyRevision: changed.historyRevision, unstored };
}

/** As much of the history as the request could repeat. For a step of a tool loop, that is the end of its turn. */
async function readRepeatableTurns(access: HistoryAccess, call: ProxyCall): Promise<StoredTurns> {
  const { conversationId, messages, isRetry } = call;
  // Each question opens a turn, and what comes before the first is at the end of the turn before.
  const turnCount = messages.filter(({ role }, index) => role === 'user' || index === 0).length;
  if (turnCount > 1) return lastTurns(access, conversationId, turnCount);
  // Two more than were sent: a reply that comes back as a prefill, and the message before it to rewind to.
  const end = await readTurnEnd(access, conversationId, messages.length + 2);
  return turnEndSuffices(end, messages, isRetry) ? end : lastTurns(access, conversationId, 1);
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
    (await lastTurns(access, conversationId, 2)).turns.some(sharesMessage) ||
    (await readTurns(access, { conversationId, limit: 1 })).turns.some(sharesMessage) ||
    (await lastTurns(access, conversationId, searchedTurns)).turns.some(sharesMessage)
  );
}

/** Whether the message may be the last stored one, allowing for text that has been erased. */
function couldEndWith({ turns }: StoredTurns, sent: Message | undefined): boolean {
  if (turns.at(-1)?.erased) return true;
  const last = turns.at(-1)?.messages.at(-1);
  if (!last || !sent) return false;
  return last.masked ? fitsMask(last.message, sent) : sameMessage(last.message, sent);
}
