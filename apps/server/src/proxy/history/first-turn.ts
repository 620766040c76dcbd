import { type Message, sameMessage } from '#messages';
import type { ProxyCall } from '../request/call.js';
import { appendAgain, rewindTo } from './change-history.js';
import { isCopyOf, resembles } from './likeness.js';
import { isUnanswered } from './overlap.js';
import { type HistoryAccess, lastTurns, type StoredMessage, type StoredTurn } from './stored-turns.js';

// A resent history is known by the earlier turns in it. In the first turn there are none, so other signs must do.

/** A greeting and messages of context are stored as turns of their own. So many are looked through, as are regenerates. */
const maxOpeningTurns = 16;

function hasAnswer({ messages, erased }: StoredTurn): boolean {
  // Each greeting after the first is stored at the end of a turn that has its answer.
  return erased === true || (messages[0]?.message.role === 'user' && messages.some(isReply));
}

function isReply({ message }: StoredMessage): boolean {
  return message.role === 'assistant';
}

/** Whether no question before the latest one has an answer. */
export async function isInFirstTurn(access: HistoryAccess, { conversationId }: ProxyCall): Promise<boolean> {
  // The second message of a turn tells whether it has an answer, and a system message may come before that.
  const { turns, hasMore } = await lastTurns(access, conversationId, maxOpeningTurns, { maxMessages: 4 });
  return !hasMore && !turns.slice(0, -1).some(hasAnswer);
}

/** Whether the request holds the question of this turn, perhaps changed, and goes on from it or asks it again. */
export function holdsTurn({ messages: stored }: StoredTurn, { messages, isRetry }: ProxyCall): boolean {
  const [question, last] = [stored[0], stored.at(-1)];
  if (question?.message.role !== 'user' || !last) return false;
  const latest = messages.findLastIndex(({ role }) => role === 'user');
  const isQuestion = (sent: Message): boolean => !question.masked && isCopyOf(question, sent);
  const earlier = messages.slice(0, latest);
  if (earlier.some(isQuestion)) return true;
  if (isQuestion(messages[latest]!)) return isRetry || isUnanswered(last);

  const reply = stored.findLast(isReply);
  const sentReply = earlier.findLast(({ role }) => role === 'assistant');
  const sentQuestion = earlier.findLast(({ role }) => role === 'user');
  if (!reply || !sentReply || !sentQuestion) return false;
  if (!reply.masked && isCopyOf(reply, sentReply)) return true;
  return resembles(question.message, sentQuestion) && resembles(reply.message, sentReply);
}

/**
 * A regenerate of the first reply is a lone question, which is stored as a new turn. The app's next request shows what
 * it was, since it holds that question only once. The earlier attempts are retracted then.
 */
export async function retractFirstAttempts(access: HistoryAccess, call: ProxyCall): Promise<void> {
  const { conversationId, messages } = call;
  const [first, second, ...later] = messages.filter(({ role }) => role === 'user');
  if (!first || !second || later.length > 0 || sameMessage(first, second)) return;
  const { turns, hasMore, historyRevision } = await lastTurns(access, conversationId, maxOpeningTurns);
  const isGreeting = turns[0]?.messages[0]?.message.role === 'assistant';
  const attempts = turns.slice(isGreeting ? 1 : 0);
  const asksFirst = ({ messages: stored, erased }: StoredTurn): boolean =>
    !erased && !stored.some(({ masked }) => masked) && sameMessage(stored[0]!.message, first);
  if (hasMore || attempts.length < 2 || !attempts.every(asksFirst)) return;
  const greeting = isGreeting ? turns[0]!.messages.at(-1) : undefined;
  const end = await rewindTo(access, conversationId, greeting?.messageId, historyRevision);
  await appendAgain(access, conversationId, attempts.at(-1)!.messages, end);
}
