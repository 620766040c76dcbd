import type { SentMessage } from '../rendering.js';

/** What Turnlog says where a provider needs a message and the history has none. */
export const opening = '[The conversation begins.]';
export const closing = '[Continue.]';
export const noReply = '[No reply was recorded.]';

export function isReply({ message }: SentMessage): boolean {
  return message.role === 'assistant';
}
