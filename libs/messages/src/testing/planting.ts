import type { Format } from '#contracts';
import { parseMessage, type Message } from '../index.js';

/** Names that the formats use for structure. An app may use them for its own data, anywhere. */
const addedKeys = 'id type role index itemId call_id toolCallId tool_use_id status mediaType name'.split(' ');

/** The value with the marker in one place, for each place: in a string, as a key, or under a key that is added. */
function* plantings(value: unknown, marker: string): Generator<unknown> {
  if (typeof value === 'string') yield* [value + marker, marker];
  else if (Array.isArray(value)) {
    for (const [index, item] of value.entries())
      for (const planted of plantings(item, marker)) yield value.with(index, planted);
  } else if (typeof value === 'object' && value !== null) {
    yield { ...value, [marker]: 1 };
    for (const key of addedKeys) if (!(key in value)) yield { ...value, [key]: marker };
    for (const [key, field] of Object.entries(value))
      for (const planted of plantings(field, marker)) yield { ...value, [key]: planted };
  }
}

function accepted(format: Format, value: unknown): Message[] {
  try {
    return [parseMessage(format, JSON.stringify(value))];
  } catch {
    return [];
  }
}

/** Every variant of the message that has the marker in one place, and that its format accepts. */
export function plantedIn({ format, json }: Message, marker: string): Message[] {
  return [...plantings(JSON.parse(json), marker)].flatMap((value) => accepted(format, value));
}

/** Whether this field pairs a call with its result or approval. That is where the manual says a text stays. */
function isCallId(holder: Record<string, unknown>, key: string, parentKey: string): boolean {
  const type = typeof holder.type === 'string' ? holder.type : '';
  switch (key) {
    case 'id':
      return parentKey === 'tool_calls' || parentKey === 'approval' || type.endsWith('tool_use');
    case 'tool_call_id':
      return holder.role === 'tool';
    case 'approvalId':
    case 'toolCallId':
      return /^(?:dynamic-tool|tool-)/.test(type);
    case 'tool_use_id':
      return type.endsWith('tool_result');
    case 'call_id':
      return /_(?:call|output)$/.test(type);
    default:
      return false;
  }
}

/** The JSON text of a value, without the ids of its calls. */
export function withoutCallIds(value: unknown): string {
  const strip = (inner: unknown, parentKey: string): unknown => {
    if (Array.isArray(inner)) return inner.map((item) => strip(item, parentKey));
    if (typeof inner !== 'object' || inner === null) return inner;
    const fields = Object.entries(inner).filter(([key]) => !isCallId({ ...inner }, key, parentKey));
    return Object.fromEntries(fields.map(([key, field]) => [key, strip(field, key)]));
  };
  return JSON.stringify(strip(value, ''));
}
