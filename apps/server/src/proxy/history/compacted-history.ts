import { itemIdOf, type Message } from '#messages';
import type { ProxyRequest } from '../request/read-request.js';
import type { HistoryAccess } from './stored-turns.js';

/**
 * A client that has compacted its history resends the system and user messages from before the compaction, and none of
 * the replies. Turnlog holds those turns whole, so the request counts from the compaction on, under all its system
 * messages.
 */
export async function sinceCompaction(
  access: HistoryAccess,
  request: ProxyRequest,
  sent: readonly Message[],
): Promise<readonly Message[]> {
  const { items } = request.provider;
  if (!items) return sent;
  const at = sent.findLastIndex((message) => items.kindOf(message) === 'compaction');
  const isKept = (message: Message, index: number): boolean =>
    index >= at || message.role === 'system' || items.kindOf(message) === 'setting';
  return at < 0 ? withoutAnsweredQuestions(access, request, sent) : sent.filter(isKept);
}

/** Codex can also write a summary itself, which it sends as one more user message. The others are known by their ids. */
async function withoutAnsweredQuestions(
  access: HistoryAccess,
  { conversationId, provider }: ProxyRequest,
  sent: readonly Message[],
): Promise<readonly Message[]> {
  const firstReply = sent.findIndex(
    (message) => message.role === 'assistant' && !provider.items?.kindOf(message),
  );
  const opening = firstReply < 0 ? sent : sent.slice(0, firstReply);
  const unanswered = opening.filter(({ role }) => role === 'user').slice(0, -1);
  const ids = new Set(unanswered.flatMap((message) => itemIdOf(message) ?? []));
  if (ids.size === 0) return sent;

  const { byId, hasErasures } = await access.findItems(conversationId, ids);
  const found = unanswered.map((message) => byId.get(itemIdOf(message) ?? ''));
  const last = found.findLastIndex((item) => item?.isInAnsweredTurn);
  const lastTurn = found[last]?.turn ?? 0;
  // A message that is not found is new, such as Codex's account of its environment, unless it may have been erased.
  const stored = new Set(
    unanswered
      .slice(0, last + 1)
      .filter((_, index) => (found[index] ? found[index].turn <= lastTurn : hasErasures)),
  );
  return sent.filter((message) => !stored.has(message));
}
