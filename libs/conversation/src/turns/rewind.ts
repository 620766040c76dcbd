import { invalidField } from '#contracts';
import type { Proposed } from '../events.js';
import { findById } from '../ids.js';
import type { ConversationState } from '../state/state.js';
import { instructionsTurn } from '../state/transcript.js';
import { findTurn } from './edit.js';
import { expectHistoryRevision, HistoryChange } from './history-change.js';

export interface RewindCommand {
  readonly toTurn?: number;
  readonly toMessageId?: string;
  readonly expectedHistoryRevision?: number;
}

export type LastKept = { readonly turn: number; readonly keptMessages: number };

/** Retracts everything after a turn or a message. Turn 0 keeps only the instructions. */
export function rewind(state: ConversationState, command: RewindCommand): Proposed[] {
  const { turn, keptMessages } = lastKeptBy(state, command);
  expectHistoryRevision(state, command.expectedHistoryRevision);
  const change = new HistoryChange(state);
  change.rewind(turn, keptMessages);
  return change.finish();
}

export function lastKeptBy(state: ConversationState, { toTurn, toMessageId }: RewindCommand): LastKept {
  if (toMessageId !== undefined && toTurn === undefined) return findMessage(state, toMessageId);
  if (toTurn === undefined || toMessageId !== undefined) {
    throw invalidField('toTurn', 'give either toTurn or toMessageId.');
  }
  const turn = toTurn === instructionsTurn ? state.transcript.get(toTurn) : findTurn(state, toTurn, 'toTurn');
  return { turn: toTurn, keptMessages: turn?.messages.length ?? 0 };
}

function findMessage(state: ConversationState, id: string): LastKept {
  return findById(state, { kind: 'message', id, path: 'toMessageId' }, (messageId) => {
    // From the end, where nearly every rewind points.
    for (const { turn, messages } of state.transcript.table.descending(Infinity)) {
      const index = messages.findIndex((message) => message.messageId === messageId);
      if (index >= 0) return { turn, keptMessages: index + 1 };
    }
    return undefined;
  });
}
