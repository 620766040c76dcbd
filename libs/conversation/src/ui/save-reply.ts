import { type Message, uiIdOf } from '#messages';
import type { Proposed } from '../events.js';
import type { ConversationState } from '../state/state.js';
import type { Turn } from '../state/transcript.js';
import type { StoredMessages } from '../turns/edit.js';
import { isReplyRole, savedIn } from './shown-messages.js';
import { saveUiCopy } from './ui-copies.js';

/**
 * Saves the UI message of the reply whose last step was written for this receipt. It changes no message, so one that
 * comes after a regenerate or after the next question does no harm.
 */
export function saveUiReply(
  state: ConversationState,
  { turn, receipt, ui }: { turn: Turn; receipt: number; ui: Message },
  stored: StoredMessages,
): Proposed[] {
  const { messages: entries } = turn;
  let end = entries.findLastIndex((entry) => entry.receipt === receipt) + 1;
  if (end === 0) return [];
  let start = end - 1;
  const lastStep = entries[start]!;
  while (entries[end]?.role === 'tool') end += 1;
  while (start > 0 && isReplyRole(entries[start - 1]!)) start -= 1;

  for (const saved of savedIn(state, turn, stored).values()) {
    if (!saved.isCurrent || saved.start >= end) continue;
    // A later request has continued this reply, and saved more of it.
    if (saved.end > end) return [];
    // An earlier reply to the same question keeps its own messages.
    if (saved.end < end && uiIdOf(saved.ui) !== uiIdOf(ui)) start = Math.max(start, saved.end);
  }
  const steps = entries.slice(start, end);
  // The UI message was made before that edit, and would hide it.
  if (steps.some(({ revision, messageId }) => revision !== messageId && revision > lastStep.messageId))
    return [];
  const messages = steps.map(({ revision }) => stored.get(revision));
  return saveUiCopy(state, turn, { ui, start, messages, isChanged: false }, stored);
}
