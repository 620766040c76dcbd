import { createHash } from 'node:crypto';
import { invalidField, type TurnlogError } from '#contracts';
import type { ReplyPlace } from '#memory';
import { fitsMask, hasWordsLeft, isSupportingItem, type Message, sameMessage } from '#messages';
import type { ProxyCall } from '../request/call.js';
import { type Aligned, appendAgain, rewindTo } from './change-history.js';
import { type HistoryAccess, readTurns, type StoredMessage } from './stored-turns.js';

/** The lowest that the limit on ids can be set to. */
const longestSourceId = 64;
const turnsPerPage = 64;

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
  const sourceId = sourceIdOf(responseId);
  const find = async (): Promise<ReplyPlace> =>
    (await access.findReply(conversationId, sourceId)) ?? Promise.reject(unknownResponse());
  let place = await find();
  if (place.stoodAtRevision !== undefined && (await returnToBranch(access, call, place)))
    place = await find();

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

/**
 * For a response that a regenerate has retracted: rewinds to where its branch left the present history, and appends
 * the branch again. False if the response still stands, in an edited version.
 */
async function returnToBranch(access: HistoryAccess, call: ProxyCall, place: ReplyPlace): Promise<boolean> {
  const { conversationId } = call;
  const { historyRevision } = await readTurns(access, { conversationId, limit: 1, maxMessages: 1 });
  let branch: StoredMessage[] = [];
  let lastShared: StoredMessage | undefined;
  for (let to = place.turn; to > 0 && !lastShared;) {
    const query = { conversationId, to, limit: turnsPerPage, newestFirst: true };
    const { turns } = await readTurns(access, { ...query, atRevision: place.stoodAtRevision });
    const past = turns.flatMap(({ messages }) => messages);
    const standing = await standingIds(access, conversationId, turns[0]?.turn ?? to, to);
    const at = past.findLastIndex(({ messageId }) => standing.has(messageId));
    lastShared = past[at];
    branch = [...past.slice(at + 1), ...branch];
    to = (turns[0]?.turn ?? 0) - 1;
  }
  if (branch.length === 0) return false;
  const end = await rewindTo(access, conversationId, lastShared?.messageId, historyRevision);
  await appendAgain(access, conversationId, branch, end);
  return true;
}

async function standingIds(
  access: HistoryAccess,
  conversationId: string,
  first: number,
  to: number,
): Promise<Set<string>> {
  const ids = new Set<string>();
  for (let from = first; from <= to;) {
    const { turns } = await readTurns(access, { conversationId, from, to, limit: turnsPerPage });
    for (const { messages } of turns) for (const { messageId } of messages) ids.add(messageId);
    from = (turns.at(-1)?.turn ?? to) + 1;
  }
  return ids;
}
