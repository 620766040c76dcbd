import type { SentMessage } from '../render/rendering.js';

/** What Turnlog says where a provider needs a message and the history has none. */
export const opening = '[The conversation begins.]';
export const closing = '[Continue.]';
export const noReply = '[No reply was recorded.]';

export function isReply({ message }: SentMessage): boolean {
  return message.role === 'assistant';
}

/** Whether this is a system message in its place. One that only sets the effort shows nothing, and may stand anywhere. */
export function needsUserBefore({ message, isInPlace }: SentMessage): boolean {
  return isInPlace === true && (message.entries[0]!.parts.length > 0 || message.changesSetup === 'tools');
}
