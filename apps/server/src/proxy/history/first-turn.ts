import { type Message, sameMessage } from '#messages';
import type { ProxyCall } from '../request/call.js';
import { type Aligned, appendAgain, resend, rewindTo, toJsonTexts } from './change-history.js';
import { isCopyOf, resembles } from './likeness.js';
import { isUnanswered } from './overlap.js';
import { type HistoryAccess, lastTurns, type StoredMessage, type StoredTurn } from './stored-turns.js';

// A resent history is known by the earlier turns in it. In the first turn there are none, so other signs must do.

/** How many turns may be stored while a chat is in its first: a greeting, context and each regenerate take one. */
const maxOpeningTurns = 16;
/** The source id of a question that repeats the first, and is known to be no regenerate. */
const followUpMark = 'turnlog:follow-up';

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

/** A conversation whose only turns, but for a greeting, all begin with one question. */
interface SameQuestions {
  readonly greeting: StoredMessage | undefined;
  readonly turns: readonly StoredTurn[];
  readonly historyRevision: number;
}

async function turnsThatAsk(
  access: HistoryAccess,
  conversationId: string,
  question: Message,
): Promise<SameQuestions | undefined> {
  const { turns: all, hasMore, historyRevision } = await lastTurns(access, conversationId, maxOpeningTurns);
  const greeting = all[0]?.messages[0]?.message.role === 'assistant' ? all[0].messages.at(-1) : undefined;
  const turns = all.slice(greeting ? 1 : 0);
  const asksIt = ({ messages, erased }: StoredTurn): boolean =>
    !erased && !messages.some(({ masked }) => masked) && sameMessage(messages[0]!.message, question);
  return !hasMore && turns.every(asksIt) ? { greeting, turns, historyRevision } : undefined;
}

/**
 * For a resent history. A regenerate of the first reply is a lone question, which is stored as a new turn. The app's
 * next request shows what it was, since it holds that question only once. The earlier attempts are retracted then.
 *
 * An app that resends only its last exchange sends that same request after its user has asked one thing twice. But
 * it sent the second question after a reply, so such a question is marked as it is stored.
 */
export async function resendPastFirstAttempts(access: HistoryAccess, call: ProxyCall): Promise<Aligned> {
  const { conversationId, messages } = call;
  const [first, second, ...later] = messages.filter(({ role }) => role === 'user');
  if (!first || !second || later.length > 0) return resend(access, call);
  const same = await turnsThatAsk(access, conversationId, first);
  if (!same) return resend(access, call);
  if (sameMessage(first, second))
    return second === messages.at(-1) ? resendWithFollowUp(access, call) : resend(access, call);

  const { greeting, turns, historyRevision } = same;
  if (turns.length > 1 && !turns.some((turn) => turn.messages[0]!.sourceId === followUpMark)) {
    const end = await rewindTo(access, conversationId, greeting?.messageId, historyRevision);
    await appendAgain(access, conversationId, turns.at(-1)!.messages, end);
  }
  return resend(access, call);
}

async function resendWithFollowUp(access: HistoryAccess, call: ProxyCall): Promise<Aligned> {
  const { conversationId, provider, messages } = call;
  const before = await resend(access, { ...call, messages: messages.slice(0, -1) });
  const { lastTurn: turn, historyRevision } = await access.execute('appendMessages', {
    conversationId,
    format: provider.format,
    messages: toJsonTexts(messages.slice(-1)),
    sourceIds: [followUpMark],
    expectedHistoryRevision: before.historyRevision,
  });
  return { turn, historyRevision, unstored: [] };
}
