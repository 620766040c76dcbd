import { invalidField } from '#contracts';
import type { FoundItems } from '#memory';
import type { Message } from '#messages';
import type { ProxyRequest } from '../request/read-request.js';
import type { HistoryAccess } from './stored-turns.js';

const nothingStored: FoundItems = { byId: new Map(), hasErasures: false };

/**
 * The request's messages, with the stored item for each reference. No reference goes upstream: the provider would put
 * in an item that nobody has counted, and with any text that has been redacted here.
 */
export async function resolveReferences(
  access: HistoryAccess,
  { conversationId, provider, sent }: ProxyRequest,
  { exists }: { exists: boolean },
): Promise<Message[]> {
  const itemIds = new Set(sent.flatMap((message) => ('itemId' in message ? message.itemId : [])));
  const { byId, hasErasures } =
    exists && itemIds.size > 0 ? await access.findItems(conversationId, itemIds) : nothingStored;
  return sent.flatMap((message, index) => {
    if (!('itemId' in message)) return message;
    // The AI SDK refers to a hosted call twice, once for the call and once for its result.
    if (!itemIds.delete(message.itemId)) return [];
    const item = byId.get(message.itemId)?.message;
    if (item || hasErasures) return item ?? [];
    throw invalidField(
      `${provider.messagesField}[${index}]`,
      'it refers to an item that is not in this conversation. Send the item itself, as the AI SDK does with ' +
        '"store": false, or name the conversation that holds it.',
    );
  });
}
