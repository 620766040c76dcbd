import { readFileSync } from 'node:fs';
import type { SourceCall } from '../../ports/summarizer.js';
import { logWork } from '../work-log.js';

/** A tool's name, its arguments, and its result: a text, a value to send as JSON, or none. */
export type Exchange = readonly [name: string, input: unknown, result?: unknown, isError?: boolean];

const asText = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));

/** The first call is in the message `c1`, and its result in `r1`. */
function callsOf(exchanges: readonly Exchange[]): SourceCall[] {
  return exchanges.map(([name, input, result, isError = false], index) => ({
    turn: 1,
    date: '2026-03-02',
    messageId: `c${index + 1}`,
    name,
    arguments: asText(input),
    result: result === undefined ? undefined : { messageId: `r${index + 1}`, text: asText(result), isError },
  }));
}

export const logOf = (...exchanges: Exchange[]) => logWork(callsOf(exchanges));
export const textsOf = (...exchanges: Exchange[]) => logOf(...exchanges).map(({ text }) => text);
export const bash = (command: string, output = ''): Exchange => ['Bash', { command }, output];

/** The calls of each chat in a file of the shared data. */
export function sharedCalls(file: string): SourceCall[][] {
  const chats = readFileSync(`../shared/data/${file}`, 'utf8').trim().split('\n');
  return chats.map((chat) => {
    const calls: SourceCall[] = [];
    const positions = new Map<string, number>();
    let turn = 0;
    for (const [index, message] of JSON.parse(chat).messages.entries()) {
      const messageId = `msg_123456789012_${index}`;
      if (message.role === 'user') turn++;
      for (const { id, function: call } of message.tool_calls ?? []) {
        positions.set(id, calls.length);
        calls.push({ turn, date: '2026-03-02', messageId, ...call });
      }
      const position = positions.get(message.tool_call_id);
      if (position === undefined) continue;
      calls[position] = { ...calls[position]!, result: { messageId, text: message.content, isError: false } };
    }
    return calls;
  });
}
