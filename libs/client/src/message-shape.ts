import type { JsonObject } from '#contracts';

// Reads a message of the formats in which the adapters store: `openai`, `openai-responses` and `ai-sdk`. Their fields
// do not clash, so one reader serves all three. The server's codecs would be too heavy for the client.

export type Role = 'system' | 'user' | 'assistant' | 'tool';

export function roleOf({ role, type }: JsonObject): Role {
  if (role === 'system' || role === 'developer') return 'system';
  if (role === 'user') return 'user';
  const isResult =
    role === 'tool' || role === 'function' || /_(?:output|approval_response)$/.test(String(type));
  return isResult ? 'tool' : 'assistant';
}

export function partsOf({ content }: JsonObject): JsonObject[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  return Array.isArray(content) ? (content as JsonObject[]) : [];
}

export function textOf(message: JsonObject): string {
  return partsOf(message)
    .map(({ text }) => (typeof text === 'string' ? text : ''))
    .join('');
}

/** The ids of the calls that await a result from the app. */
export function callsOf(message: JsonObject): unknown[] {
  if (roleOf(message) !== 'assistant') return [];
  if (message.call_id != null) return [message.call_id];
  if (Array.isArray(message.tool_calls)) return (message.tool_calls as JsonObject[]).map(({ id }) => id);
  return partsOf(message)
    .filter(({ type, providerExecuted }) => type === 'tool-call' && !providerExecuted)
    .map(({ toolCallId }) => toolCallId);
}

/** The ids of the calls that a message answers. */
export function resultsOf(message: JsonObject): unknown[] {
  if (roleOf(message) !== 'tool') return [];
  const id = message.call_id ?? message.tool_call_id;
  if (id != null) return [id];
  return partsOf(message).flatMap(({ type, toolCallId }) => (type === 'tool-result' ? [toolCallId] : []));
}

/** The message with other ids on its calls or results. */
export function withCallIds(message: JsonObject, replacements: ReadonlyMap<unknown, unknown>): JsonObject {
  const rename = (holder: JsonObject, field: string): JsonObject =>
    replacements.has(holder[field]) ? { ...holder, [field]: replacements.get(holder[field]) } : holder;
  const { tool_calls: calls, content } = message;
  return {
    ...rename(rename(message, 'call_id'), 'tool_call_id'),
    ...(Array.isArray(calls) && { tool_calls: calls.map((call: JsonObject) => rename(call, 'id')) }),
    ...(Array.isArray(content) && { content: partsOf(message).map((part) => rename(part, 'toolCallId')) }),
  };
}

/** Whether a reply holds more than reasoning and blank text. */
export function saysSomething(reply: JsonObject): boolean {
  if (reply.role === undefined) return reply.type !== 'reasoning';
  if (callsOf(reply).length > 0 || reply.function_call || reply.refusal) return true;
  return partsOf(reply).some(
    ({ type, text }) =>
      !/reasoning|thinking/.test(String(type)) && (typeof text !== 'string' || text.trim() !== ''),
  );
}

/** A copy as Turnlog would hold it, which the app and the SDK cannot change. */
export function copyOf<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value)) as Value;
}
