import type { JsonObject } from '#contracts';
import { estimateTokens } from './estimate-tokens.js';
import { callsOf, partsOf, resultsOf, roleOf, saysSomething, withCallIds } from '../message-shape.js';

// Turnlog mends stored messages when it builds a prompt. Messages that it has not seen yet get the basics of that here.

/** An exchange is a reply with the results of its calls. Returns none of it where a provider would refuse it. */
export function mendExchange(messages: readonly JsonObject[], mayStayOpen: boolean): JsonObject[] {
  const unanswered = new Set(messages.flatMap(callsOf));
  const withoutStrayResults = messages.filter((message) => {
    const results = resultsOf(message);
    return results.length === 0 || results.filter((id) => unanswered.delete(id)).length > 0;
  });
  const replies = messages.filter((message) => roleOf(message) === 'assistant');
  if (!replies.some(saysSomething) || (unanswered.size > 0 && !mayStayOpen)) return [];
  // Reasoning that led to nothing is refused too.
  const end = withoutStrayResults.findLastIndex(({ type }) => type !== 'reasoning') + 1;
  return withoutStrayResults.slice(0, end).map(withObjectArguments);
}

/** Some providers reuse a call's id, and others refuse that. `used` holds the ids so far, and gains the exchange's. */
export function withUniqueCallIds(exchange: readonly JsonObject[], used: Set<unknown>): JsonObject[] {
  const replacements = new Map<unknown, string>();
  for (const id of exchange.flatMap(callsOf)) {
    // Every model takes nine letters and digits.
    if (used.has(id)) replacements.set(id, `tl${String(used.size).padStart(7, '0')}`);
    used.add(replacements.get(id) ?? id);
  }
  return exchange.map((message) => withCallIds(message, replacements));
}

/** Joins neighbouring user messages, and puts a reply after a tool's result. Some chat templates insist on that. */
export function alternateRoles(messages: readonly JsonObject[]): JsonObject[] {
  const mended: JsonObject[] = [];
  for (const message of messages) {
    const last = mended.at(-1);
    const roleBefore = last && roleOf(message) === 'user' ? roleOf(last) : undefined;
    if (roleBefore === 'tool') mended.push({ role: 'assistant', content: '[No reply was recorded.]' });
    mended.push(roleBefore === 'user' ? joined(mended.pop()!, message) : message);
  }
  return mended;
}

function joined(first: JsonObject, second: JsonObject): JsonObject {
  const parts = [first, second].flatMap(partsOf);
  const isText = parts.every(({ text }) => typeof text === 'string');
  if (isText) return { ...second, content: parts.map(({ text }) => text).join('\n\n') };
  // The Responses API has its own name for a part of text, which only its other parts show.
  const isResponses = parts.some(({ type }) => String(type).startsWith('input_') && type !== 'input_audio');
  const content = parts.map((part) =>
    isResponses && part.type === 'text' ? { ...part, type: 'input_text' } : part,
  );
  return { ...second, content };
}

function withObjectArguments(message: JsonObject): JsonObject {
  const mend = (call: JsonObject): JsonObject => {
    const parsed = parse(call.arguments);
    return isObject(parsed) ? call : { ...call, arguments: JSON.stringify(asObject(call.arguments)) };
  };
  if (message.type === 'function_call') return mend(message);
  if (Array.isArray(message.tool_calls)) {
    const calls = (message.tool_calls as JsonObject[]).map((call) =>
      isObject(call.function) ? { ...call, function: mend(call.function) } : call,
    );
    return { ...message, tool_calls: calls };
  }
  if (!Array.isArray(message.content)) return message;
  const content = partsOf(message).map((part) =>
    part.type === 'tool-call' && !isObject(part.input) ? { ...part, input: asObject(part.input) } : part,
  );
  return { ...message, content };
}

/** Cuts each text in a tool's result to about `maxTokens`. Any other message stays as it is. */
export function shortenResult(message: JsonObject, maxTokens: number): JsonObject {
  if (roleOf(message) !== 'tool') return message;
  const shorten = (value: unknown): unknown => {
    if (typeof value === 'string') return shortenText(value, maxTokens);
    if (Array.isArray(value)) return value.map(shorten);
    if (!isObject(value)) return value;
    if ((value.type === 'json' || value.type === 'error-json') && estimateTokens(value) > maxTokens) {
      const type = value.type.replace('json', 'text');
      return { ...value, type, value: shorten(JSON.stringify(value.value)) };
    }
    if (value.type === 'json' || value.type === 'error-json') return value;
    const field = ['output', 'content', 'value', 'text'].find((name) => name in value);
    return field === undefined ? value : { ...value, [field]: shorten(value[field]) };
  };
  return shorten(message) as JsonObject;
}

function shortenText(text: string, maxTokens: number): string {
  const tokens = estimateTokens(text);
  if (tokens <= maxTokens) return text;
  const start = text.slice(0, Math.floor((text.length * maxTokens) / tokens));
  return `${start.replace(/\p{Surrogate}$/u, '')}\n[Shortened.]`;
}

function asObject(given: unknown): JsonObject {
  return given == null || given === '' ? {} : { arguments: given };
}

function parse(json: unknown): unknown {
  try {
    return JSON.parse(String(json));
  } catch {
    return undefined;
  }
}

function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
