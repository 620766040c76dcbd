import { AIMessage, type BaseMessage, ToolMessage } from '@langchain/core/messages';
import type { JsonObject } from '#contracts';
import { callsOf, partsOf, resultsOf, textOf } from '../../message-shape.js';
import type { LastTurns } from '../../last-turns.js';
import { isMemoryNote } from '../user-memory.js';
import type { StoredCall } from './formats/chat.js';

// An agent's state holds the run's input and steps, and with a checkpointer all earlier turns too. These functions
// tell which of its messages Turnlog does not have yet.

export type Stored = LastTurns['turns'][number]['messages'][number];

/** What the middleware adds to the `response_metadata` of a reply, as `turnlog`. It lasts through checkpoints. */
export interface Mark {
  readonly conversationId: string;
  readonly receiptId: string | undefined;
}

export function markOf({ response_metadata: metadata }: BaseMessage): Mark | undefined {
  return (metadata as { turnlog?: Mark }).turnlog;
}

/** The ids of the messages with which this run's input ends, and that of the run before. It lasts through checkpoints. */
export interface RunInput {
  readonly lastId?: string | undefined;
  readonly earlierId?: string | undefined;
}

/** As a run begins. One with no input takes up the run before it. */
export function inputOfRun(messages: readonly BaseMessage[], before: RunInput = {}): RunInput {
  const lastId = messages.at(-1)?.id;
  return lastId === before.lastId ? before : { lastId, earlierId: before.lastId };
}

/** Splits off the opening system messages, and leaves out the notes that stand for other messages. */
export function splitState(all: readonly BaseMessage[]): { opening: BaseMessage[]; messages: BaseMessage[] } {
  const first = all.findIndex(({ type }) => type !== 'system');
  const opening = all.slice(0, first < 0 ? undefined : first);
  const isNote = (message: BaseMessage): boolean =>
    message.type === 'human' &&
    (message.additional_kwargs.lc_source === 'summarization' ||
      isMemoryNote({ role: 'user', text: message.text }));
  return { opening, messages: all.slice(opening.length).filter((message) => !isNote(message)) };
}

export function isOutput({ type }: BaseMessage): boolean {
  return type === 'ai' || type === 'tool';
}

/** Where the input begins that the latest steps answer. */
export function startOfTurn(messages: readonly BaseMessage[]): number {
  const question = messages.findLastIndex(({ type }) => type === 'human');
  return messages.findLastIndex((message, index) => index < question && isOutput(message)) + 1;
}

/** The index of the last stored reply, or -1. One in an earlier turn counts only if no other reply follows it. */
export function lastStoredReply(
  messages: readonly BaseMessage[],
  isStored: (reply: AIMessage) => boolean,
): number {
  const lastReply = messages.findLastIndex(({ type }) => type === 'ai');
  const from = Math.min(startOfTurn(messages), lastReply);
  return messages.findLastIndex(
    (message, index) => index >= from && AIMessage.isInstance(message) && isStored(message),
  );
}

export function sharesCalls(reply: AIMessage, turn: readonly Stored[]): boolean {
  const ids = new Set(turn.flatMap(({ message }) => callsOf(message)));
  return reply.tool_calls?.some(({ id }) => ids.has(id)) ?? false;
}

/** Leaves out the results that are stored, and those of a turn that has been left behind. */
export function withoutSettledResults(
  messages: readonly BaseMessage[],
  turn: readonly Stored[],
): BaseMessage[] {
  const open = new Set<unknown>();
  for (const { message } of turn) {
    for (const id of callsOf(message)) open.add(id);
    for (const id of resultsOf(message)) open.delete(id);
  }
  return messages.filter((message) => {
    if (AIMessage.isInstance(message)) for (const { id } of message.tool_calls ?? []) open.add(id);
    return !ToolMessage.isInstance(message) || open.has(message.tool_call_id);
  });
}

/** What a reply says and asks for, in either stored format. A reviewer's approval reorders the calls. */
export function gistOf(stored: object): string {
  const reply = stored as JsonObject;
  const calls = [
    ...((reply.tool_calls ?? []) as StoredCall[]).map((call) => [
      call.id,
      ...(call.type === 'custom' ? [] : [call.function.name, call.function.arguments]),
    ]),
    ...partsOf(reply).flatMap(({ type, toolCallId, toolName, input }) =>
      type === 'tool-call' ? [[toolCallId, toolName, JSON.stringify(input)]] : [],
    ),
  ];
  const text = textOf({ content: partsOf(reply).filter(({ type }) => type === 'text') });
  return JSON.stringify([text, calls.map((call) => JSON.stringify(call)).sort()]);
}
