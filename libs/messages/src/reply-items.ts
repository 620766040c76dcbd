import { stringOf } from './content/json.js';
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

/** The id that the provider gave the message, in a format whose messages are items. */
export function itemIdOf({ format, entries: [entry] }: Message): string | undefined {
  return codecs[format].messagesAreItems
    ? stringOf((entry?.source ?? entry?.parts[0]?.source)?.id)
    : undefined;
}

/** The ids of the calls that the provider runs itself, such as a web search. */
export function hostedCallIdsOf({ format, entries }: Message): string[] {
  return entries
    .flatMap(({ parts }) => parts)
    .flatMap((part) =>
      part.kind === 'opaque' ? (codecs[format].hostedLinkOf?.(part.source)?.id ?? []) : [],
    );
}
