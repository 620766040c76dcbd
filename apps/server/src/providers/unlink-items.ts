import type { JsonObject } from '#contracts';
import { objectOf, objectsOf, parseJson } from '#messages';

/** These calls are invalid without their id. */
const needsId = new Set<unknown>(['computer_call', 'local_shell_call']);
/** These items of the provider's have no tie to the reasoning before them. */
const standsAlone = new Set<unknown>(['compaction', 'mcp_approval_request', 'mcp_list_tools']);

/**
 * The provider looks a reasoning item up by its id, unless the item holds the reasoning. It finds none where the app
 * has turned storage off, or where the reply was cut off. Such reasoning is left out, and the rest of its reply loses
 * its ids, because an item with an id is refused without the reasoning that led to it.
 */
export function withoutLostReasoning(
  messages: readonly string[],
  { isStored }: { isStored: boolean },
): string[] {
  const mayBeLost = (json: string): boolean => json.includes(isStored ? '"in_progress"' : '"reasoning"');
  if (!messages.some(mayBeLost)) return [...messages];
  return repliesOf(messages).flatMap((reply) => {
    const items = reply.map(({ item }) => item);
    const isCutOff = items.some(({ type, status }) => type === 'message' && status === 'in_progress');
    const isLost = isCutOff || (!isStored && items.some(isOnlyAnId));
    return isLost
      ? items.flatMap(unlinked).map((item) => JSON.stringify(item))
      : reply.map(({ json }) => json);
  });
}

function isOnlyAnId({ type, encrypted_content: encrypted, content }: JsonObject): boolean {
  return type === 'reasoning' && !encrypted && objectsOf(content).length === 0;
}

/** Each run of the model's items is one group, and any other item is a group of its own. */
function repliesOf(messages: readonly string[]): { json: string; item: JsonObject }[][] {
  const groups: { json: string; item: JsonObject }[][] = [];
  let isInReply = false;
  for (const json of messages) {
    const item = objectOf(parseJson(json));
    const isModels = item.role ? item.role === 'assistant' : !/_(?:output|response)$/.test(String(item.type));
    if (isModels && isInReply) groups.at(-1)!.push({ json, item });
    else groups.push([{ json, item }]);
    isInReply = isModels;
  }
  return groups;
}

function unlinked(item: JsonObject): JsonObject[] {
  const { id: _id, status: _status, ...message } = item;
  if (item.role) return [message];
  if (needsId.has(item.type) || standsAlone.has(item.type)) return [item];
  return item.call_id ? [{ ...item, id: undefined }] : [];
}
