import { type JsonObject, objectsOf, stringOf } from './content/json.js';
import { codecs } from './formats/codecs.js';
import type { Message } from './message.js';

/**
 * Whether it is an item of a reply with neither words nor a call: reasoning, the work of a hosted tool or a compaction.
 * Clients often leave these out of what they resend, and the provider refuses the next item without them.
 */
export function isSupportingItem(message: Message): boolean {
  const { format, role, calls } = message;
  return (
    codecs[format].messagesAreItems &&
    role === 'assistant' &&
    calls.length === 0 &&
    message.unspacedText === ''
  );
}

/** The message's own JSON, in a format whose messages are items. */
function itemOf({ format, entries: [entry] }: Message): JsonObject | undefined {
  return codecs[format].messagesAreItems ? (entry?.source ?? entry?.parts[0]?.source) : undefined;
}

/** Whether it is reasoning with nothing but an id and a summary. The provider looks the reasoning up by that id. */
export function isReasoningReference(message: Message): boolean {
  const { type, encrypted_content: encrypted, content } = itemOf(message) ?? {};
  return type === 'reasoning' && !encrypted && objectsOf(content).length === 0;
}

export function itemIdOf(message: Message): string | undefined {
  return stringOf(itemOf(message)?.id);
}

export function itemTypeOf(message: Message): string | undefined {
  return stringOf(itemOf(message)?.type);
}

/** The ids of the calls that the provider runs itself, such as a web search. */
export function hostedCallIdsOf({ format, entries }: Message): string[] {
  return entries
    .flatMap(({ parts }) => parts)
    .flatMap((part) =>
      part.kind === 'opaque' ? (codecs[format].hostedLinkOf?.(part.source)?.id ?? []) : [],
    );
}
