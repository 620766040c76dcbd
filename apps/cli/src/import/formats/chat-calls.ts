import type { JsonObject } from '#contracts';

export interface Call {
  readonly id: string;
  readonly name: string;
  /** JSON text. */
  readonly arguments: string;
}

export function callMessage(calls: readonly Call[]): JsonObject {
  const toolCalls = calls.map(({ id, ...call }) => ({ id, type: 'function', function: call }));
  return { role: 'assistant', content: null, tool_calls: toolCalls };
}

export function resultMessage(callId: string, content: string): JsonObject {
  return { role: 'tool', tool_call_id: callId, content };
}
