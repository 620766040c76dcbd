import type { JsonObject } from '#client';
import { excerpt, indent, oneLine } from '../terminal/text.js';

const maxDataLength = 400;

/** A message of any format for a person to read: its text whole, and its other parts in short. */
export function messageText(message: object, remarks: readonly (string | false | undefined)[] = []): string {
  const { role, type, content, parts, tool_calls: calls } = unwrapped(message as JsonObject);
  const heading = [role ?? type, ...remarks].filter((word) => typeof word === 'string').join(' · ');
  // An item of the Responses API, such as a call, has no role and is its own content.
  const body = role === undefined ? [message] : [content ?? parts, calls].flat();
  const texts = body.filter((part) => part != null).map(partText);
  return `${oneLine(heading)}\n${indent(texts.join('\n'))}`;
}

/** Gemini's content may lack a role, and may be stored inside its candidate or its whole response. */
function unwrapped(message: JsonObject): JsonObject {
  const [candidate = message] = [message.candidates ?? []].flat() as JsonObject[];
  const inner = message.role == null ? (candidate.content as JsonObject | undefined) : undefined;
  if (inner?.parts) return { ...inner, role: 'model' };
  return message.parts ? { ...message, role: message.role || 'user' } : message;
}

function partText(part: unknown): string {
  if (typeof part === 'string') return part;
  // Python's SDKs write a null for each field that is unset.
  const { type, ...rest } = Object.fromEntries(
    Object.entries(part as object).filter(([, field]) => field !== null),
  ) as JsonObject;
  if (typeof rest.text === 'string')
    return type === 'reasoning' || rest.thought ? `[reasoning] ${rest.text}` : rest.text;
  const body =
    rest.function ??
    rest.functionCall ??
    rest.function_call ??
    rest.functionResponse ??
    rest.function_response ??
    rest;
  const {
    name,
    toolName = name,
    input,
    args = input,
    arguments: given = args,
    response,
  } = body as JsonObject;
  const data = response ?? given;
  if (typeof toolName === 'string' && data !== undefined) {
    const text = excerpt(typeof data === 'string' ? data : JSON.stringify(data), maxDataLength);
    return `[${response ? 'result' : 'call'}] ${toolName} ${text}`;
  }
  return `[${typeof type === 'string' ? type : 'part'}] ${excerpt(JSON.stringify(rest), maxDataLength)}`;
}
