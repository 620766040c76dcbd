import type { Recorded } from '../events.js';
import { instructionsTurn } from '../state/transcript.js';

/**
 * The time that an event makes the conversation's `lastMessageAt`, if it is one that moves a chat up a sidebar.
 * An imported message counts from when it was said, so that an import does not bury the chats that are in use.
 */
export function lastMessageTimeOf({ type, data, recordedAt }: Recorded): number | undefined {
  if (type === 'ConversationForked') return recordedAt;
  if (type !== 'MessageAppended' || data.turn === instructionsTurn) return undefined;
  const saidAt = data.sourceIndex === undefined ? recordedAt : (data.sentAt ?? recordedAt);
  return Math.max(0, Math.min(Math.floor(saidAt), recordedAt));
}
