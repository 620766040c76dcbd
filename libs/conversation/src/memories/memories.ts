import { TurnlogError } from '#contracts';
import type { EventData, Proposed, StatementRef } from '../events.js';
import type { ConversationState } from '../state/state.js';
import { instructionsTurn } from '../state/transcript.js';

/** All of a user's log is read whenever it changes, which this bounds. */
const maxMemoryEvents = 20_000;

export function assertMemory(
  state: ConversationState,
  { text, supersedes }: { text: string; supersedes?: StatementRef[] },
): Proposed[] {
  expectRoom(state);
  return [{ type: 'MemoryAsserted', data: { supersedes }, content: JSON.stringify({ text }) }];
}

export function markMemory(state: ConversationState, data: EventData<'MemoryMarked'>): Proposed[] {
  expectRoom(state);
  return [{ type: 'MemoryMarked', data }];
}

/** A memory that was said several times names each. There is always room to forget. */
export function forgetMemory(statements: StatementRef[]): Proposed[] {
  return [{ type: 'MemoryForgotten', data: { statements } }];
}

/** Whether the text that `holder` stores for a message or an assertion is neither edited, retracted, masked nor erased. */
export function isCurrentText(
  state: ConversationState,
  { turn, revision, holder }: { turn: number; revision: number; holder: number },
): boolean {
  if (state.head.deleted || state.erasures.holderOf(revision) !== holder) return false;
  return state.head.isUserLog === true || isStanding(state, turn, revision);
}

/** Whether this version of a message has been neither edited nor retracted. */
export function isStanding({ transcript }: ConversationState, turn: number, revision: number): boolean {
  const messages = turn === instructionsTurn ? [] : (transcript.get(turn)?.messages ?? []);
  return messages.some((message) => message.revision === revision);
}

function expectRoom({ memoryEvents }: ConversationState): void {
  if ([...memoryEvents.keys()].length < maxMemoryEvents) return;
  throw new TurnlogError('too_large', `At most ${maxMemoryEvents} memories can be asserted and forgotten.`);
}
