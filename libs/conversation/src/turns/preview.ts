import type { Recorded } from '../events.js';
import { type ConversationState, initialState } from '../state/state.js';
import { instructionsTurn } from '../state/transcript.js';
import { onMessageRecorded } from './evolve-turns.js';

/**
 * A small state with only what every prompt needs after these messages: the instructions, the pins and the
 * newest turns. With it, a caller can check that a budget suffices before anything is stored.
 */
export function previewAppend(
  state: ConversationState,
  appended: readonly Recorded<'MessageAppended'>[],
): ConversationState {
  const { revision, latestTurn } = state.head;
  const preview = initialState({ ...state.head });
  for (const number of [instructionsTurn, latestTurn]) {
    const turn = state.transcript.get(number);
    if (turn) preview.transcript.table.set(number, turn, revision);
  }
  for (const event of appended) if (event.data.turn >= latestTurn) onMessageRecorded(preview, event);
  return preview;
}
