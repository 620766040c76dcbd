import type { Format } from '#contracts';
import type { Role } from './content/entry.js';
import { codecs } from './formats/codecs.js';
import { Message } from './message.js';

/** Whether a message may be one chunk of a streamed reply. Chunks break anywhere, even inside a word. */
export function mayBeChunk({ role, format }: { readonly role: Role; readonly format: Format }): boolean {
  const { repliesSpanMessages, messagesAreItems } = codecs[format];
  return role === 'assistant' && repliesSpanMessages && !messagesAreItems;
}

/** The reply of which these are the chunks, as one message. */
export function joinChunks(chunks: readonly Message[]): Message {
  const first = chunks[0]!;
  if (chunks.length === 1) return first;
  const parts = chunks.flatMap(({ entries }) => entries.flatMap((entry) => entry.parts));
  const [value] = codecs[first.format].write({ role: 'assistant', parts });
  return new Message(first.format, JSON.stringify(value), value);
}
