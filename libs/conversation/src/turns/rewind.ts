import { invalidField } from '#contracts';
import type { Proposed } from '../events.js';
import { findById } from '../ids.js';
import type { ConversationState } from '../state/state.js';
import { instructionsTurn, type MessageEntry, type Turn } from '../state/transcript.js';
import { findTurn } from './edit.js';
import { expectHistoryRevision, HistoryChange } from './history-change.js';

export interface RewindCommand {
  readonly toTurn?: number;
  readonly toMessageId?: string;
  readonly expectedHistoryRevision?: number;
}

/** Retracts everything after a turn or a message. Turn 0 keeps only the instructions. */
export function rewind(state: ConversationState, command: RewindCommand): Proposed[] {
  const { turn, keptMessages } = cutOf(state, command);
  expectHistoryRevision(state, command.expectedHistoryRevision);
  const change = new HistoryChange(state);
  change.rewind(turn, keptMessages);
  return change.finish();
}

export function findMessage(
  state: ConversationState,
  id: string,
  path: string,
): { turn: Turn; entry: MessageEntry } {
  return findById(state, { kind: 'message', id, path }, (messageId) => {
    // From the end, where nearly every rewind points.
    for (const turn of state.transcript.table.descending(Infinity)) {
      const entry = turn.messages.find((message) => message.messageId === messageId);
      if (entry) return { turn, entry };
    }
    return undefined;
  });
}

function cutOf(state: ConversationState, command: RewindCommand): { turn: number; keptMessages: number } {
  const { toTurn, toMessageId } = command;
  if (toMessageId !== undefined && toTurn === undefined) {
    const { turn, entry } = findMessage(state, toMessageId, 'toMessageId');
    return { turn: turn.turn, keptMessages: turn.messages.indexOf(entry) + 1 };
  }
  if (toTurn === undefined || toMessageId !== undefined) {
    throw invalidField('toTurn', 'give either toTurn or toMessageId.');
  }
  const turn = toTurn === instructionsTurn ? state.transcript.get(toTurn) : findTurn(state, toTurn, 'toTurn');
  return { turn: toTurn, keptMessages: turn?.messages.length ?? 0 };
}
