import { formatTraits } from '#messages';
import type { Span } from '../events.js';
import type { ConversationHead } from './state.js';
import { indexOfMessage, type MessageEntry, type Transcript, type Turn } from './transcript.js';

/** Whether the message begins an exchange: a reply with its tool calls and their results. */
export function opensExchange(entry: MessageEntry, before: MessageEntry): boolean {
  if (entry.role === 'tool') return false;
  return before.role !== 'assistant' || (!formatTraits[before.format].repliesSpanMessages && !before.calls);
}

/**
 * Whether the prompts of the latest turn, which has these messages, may keep the summaries that it began with. That
 * ends with the turn's answer, or with a change to earlier history, which has changed their prefix anyway.
 */
export function isPrefixFrozen(head: ConversationHead, messages: readonly MessageEntry[]): boolean {
  const [first, last] = [messages[0], messages.at(-1)];
  if (!first || !last) return false;
  const isAnswered = last.role === 'assistant' && !last.calls;
  return !isAnswered && head.amendedRevision <= first.revision;
}

export function isInSpan({ firstMessage, lastMessage }: Span, messageId: number): boolean {
  return firstMessage <= messageId && messageId <= lastMessage;
}

export function messagesInSpan({ messages }: Turn, { firstMessage, lastMessage }: Span): MessageEntry[] {
  return messages.slice(indexOfMessage(firstMessage, messages), indexOfMessage(lastMessage + 1, messages));
}

/** The id of the message whose call a result answers. Call ids can repeat, so it is the nearest one before. */
export function callerOf({ messages }: Turn, call: number, resultId: number): number | undefined {
  for (let index = indexOfMessage(resultId, messages) - 1; index >= 0; index--) {
    const { calls, messageId } = messages[index]!;
    if (calls?.includes(call)) return messageId;
  }
  return undefined;
}

/** The messages after a span that answer its calls: results that came late, or a second time. */
export function lateResultsOf(transcript: Transcript, turn: Turn, span: Span): MessageEntry[] {
  const index = transcript.resultIndexOf(turn);
  const results = messagesInSpan(turn, span).flatMap(({ messageId }) => index.resultsOf(messageId));
  const late = new Set(results.filter(({ messageId }) => messageId > span.lastMessage));
  return [...late].sort((a, b) => a.messageId - b.messageId);
}

/** Whether the message lies in the span, or answers a call that does. */
export function belongsToSpan(turn: Turn, span: Span, { messageId, results = [] }: MessageEntry): boolean {
  if (messageId <= span.lastMessage) return isInSpan(span, messageId);
  return results.some((call) => isInSpan(span, callerOf(turn, call, messageId) ?? 0));
}
