import { createHash } from 'node:crypto';
import { invalidField, type TurnlogError } from '#contracts';
import type { StandingReply } from '#memory';
import { fitsMask, hasWordsLeft, isSupportingItem, type Message, sameMessage } from '#messages';
import type { ProxyCall } from '../request/call.js';
import { type Aligned, rewindTo } from './change-history.js';
import { returnToBranch } from './return-to-branch.js';
import { type HistoryAccess, readTurns, type StoredMessage } from './stored-turns.js';

/** The lowest that the limit on ids can be set to. */
const longestSourceId = 64;

/** What a reply's messages are stored under. Some gateways pack hundreds of characters into a response's id. */
export function sourceIdOf(responseId: string): string {
  if (responseId.length <= longestSourceId) return responseId;
  return `sha256:${createHash('sha256').update(responseId).digest('base64url')}`;
}

export function unknownResponse(): TurnlogError {
  return invalidField(
    'previous_response_id',
    'this conversation has no response with this id. Name the conversation that it belongs to, or leave it out ' +
      'and send the history as input.',
  );
}

/** Makes the history end with the named response, and with as much of the request as was stored after that before. */
export async function continueFromResponse(
  access: HistoryAccess,
  call: ProxyCall,
  responseId: string,
): Promise<Aligned> {
  const { conversationId, messages } = call;
  const place = await standingReply(access, conversationId, sourceIdOf(responseId));
  const limit = 1 + messages.filter(({ role }) => role === 'user').length;
  const { turns, historyRevision } = await readTurns(access, {
    conversationId,
    from: place.turn,
    fromMessageId: place.firstMessageId,
    limit,
  });
  const stored = turns.flatMap((turn) => turn.messages);
  const replyEnd = stored.findIndex(({ messageId }) => messageId === place.lastMessageId) + 1;
  const sent = afterReply(messages, stored.slice(0, replyEnd));
  const { count, last } = repeatedIn(stored.slice(replyEnd), sent);
  const end = await rewindTo(access, conversationId, last?.messageId ?? place.lastMessageId, historyRevision);
  return { ...end, unstored: sent.slice(count) };
}

async function standingReply(
  access: HistoryAccess,
  conversationId: string,
  sourceId: string,
): Promise<StandingReply> {
  let place = await access.findReply(conversationId, sourceId);
  if (place && 'stoodAtRevision' in place) {
    await returnToBranch(access, conversationId, place);
    place = await access.findReply(conversationId, sourceId);
  }
  if (!place || 'stoodAtRevision' in place) throw unknownResponse();
  return place;
}

/** The AI SDK sends a response's text and calls again beside its id. Nothing up to them is new. */
function afterReply(sent: readonly Message[], reply: readonly StoredMessage[]): readonly Message[] {
  const isCopy = (message: Message): boolean =>
    reply.some((stored) =>
      message.calls.length > 0 ? sameMessage(stored.message, message) : stored.message.json === message.json,
    );
  // A request that begins with a result answers the response, so any call in it is a later one.
  return sent[0]?.role === 'tool' ? sent : sent.slice(sent.findLastIndex(isCopy) + 1);
}

/** How many messages of a retry, a regenerate or a later step of one tool loop are stored, and the last of them. */
function repeatedIn(
  stored: readonly StoredMessage[],
  sent: readonly Message[],
): { count: number; last: StoredMessage | undefined } {
  let count = 0;
  let last: StoredMessage | undefined;
  for (const candidate of stored) {
    const { message, masked } = candidate;
    const next = sent[count];
    if (!next) break;
    const isMaskedCopy = masked && fitsMask(message, next) && (hasWordsLeft(message) || next.role !== 'user');
    if (isSupportingItem(message) && !isSupportingItem(next)) continue;
    if (!isMaskedCopy && !sameMessage(message, next)) break;
    count += 1;
    last = candidate;
  }
  return { count, last };
}
