import { ignoreNotFound, invalidField } from '#contracts';
import type { ConversationHandle } from '../calls.js';
import type { CallOptions } from '../transport/options.js';
import type { Fingerprint } from './fingerprint.js';

/** How the notes begin that hold text from the user's other conversations. */
const memoryHeading =
  /^\[(?:Memory: what is known of the user from|Recalled from the user's) other conversations, [^\n]*\]\n/;

/** Stored as a message, such a note would pass for the user's words, and outlive an erasure of its sources. */
export function isMemoryNote({ role, text = '' }: Pick<Fingerprint, 'role' | 'text'>): boolean {
  return role === 'user' && memoryHeading.test(text);
}

/** Gives the conversation its user and its `userMemory` setting, and creates it if it is new. */
export async function applyUserMemory(
  chat: ConversationHandle,
  { userId, userMemory }: { userId: string | undefined; userMemory: boolean },
  options?: CallOptions,
): Promise<void> {
  // Unlike an append, a PUT would hand another user's conversation over, with all that they said in it.
  const owner = (await chat.getConversation({}, options).catch(ignoreNotFound))?.userId;
  if (owner !== undefined && userId !== undefined && owner !== userId)
    throw invalidField('userId', 'the conversation belongs to another user.');
  if (userMemory && (owner ?? userId) === undefined)
    throw invalidField('userId', 'is required with userMemory, unless the conversation has a user.');
  await chat.putConversation({ userId, settings: { userMemory } }, options);
}
