import { TurnlogError } from '#contracts';
import type { EventData, Proposed, StatementRef } from '../events.js';
import type { ConversationState } from '../state/state.js';
import { instructionsTurn } from '../state/transcript.js';

/** All of a user's log is read whenever it changes, which this bounds. */
const maxMemoryEvents = 20_000;

/** Whether two references name one statement. Where a redaction has moved the statements of a text, any may be meant. */
export function isSameStatement(a: StatementRef, b: StatementRef): boolean {
  if (a.tag !== b.tag || a.revision !== b.revision) return false;
  return a.textLength !== b.textLength || (a.start < b.end && b.start < a.end);
}

export function assertMemory(
  state: ConversationState,
  { text, supersedes }: { text: string; supersedes?: StatementRef[] },
): Proposed[] {
  expectRoom(state);
  return [{ type: 'MemoryAsserted', data: { supersedes }, content: JSON.stringify({ text }) }];
}

export function markMemory(state: ConversationState, data: EventData<'MemoryMarked'>): Proposed[] {
  if (!isCurrentText(state, { turn: data.turn, revision: data.of, holder: data.holder }))
    throw new TurnlogError('source_changed', 'The message has just changed. Read it again, then retry.');
  expectRoom(state);
  return [{ type: 'MemoryMarked', data }];
}

/** A memory that was said several times names each. There is always room to forget. */
export function forgetMemory(statements: StatementRef[]): Proposed[] {
  return [{ type: 'MemoryForgotten', data: { statements } }];
}

/** Whether the text that `holder` stores for a message or an assertion is neither edited, retracted, masked nor erased. */
export function isCurrentText(
  { head, transcript, erasures }: ConversationState,
  { turn, revision, holder }: { turn: number; revision: number; holder: number },
): boolean {
  if (head.deleted || erasures.holderOf(revision) !== holder) return false;
  if (head.isUserLog) return true;
  const messages = turn === instructionsTurn ? [] : (transcript.get(turn)?.messages ?? []);
  return messages.some((message) => message.revision === revision);
}

function expectRoom({ memoryEvents }: ConversationState): void {
  if ([...memoryEvents.keys()].length < maxMemoryEvents) return;
  throw new TurnlogError('too_large', `At most ${maxMemoryEvents} memories can be asserted and forgotten.`);
}
