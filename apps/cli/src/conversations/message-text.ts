import type { JsonObject } from '#client';
import { excerpt, indent, oneLine } from '../terminal/text.js';

const maxDataLength = 400;

/** A message of any format for a person to read: its text whole, and its other parts in short. */
export function messageText(message: object, remarks: readonly (string | false | undefined)[] = []): string {
  const { role, type, content, parts, tool_calls: calls } = message as JsonObject;
  const heading = [role ?? type, ...remarks].filter((word) => typeof word === 'string').join(' · ');
  // An item of the Responses API, such as a call, has no role and is its own content.
  const body = role === undefined ? [message] : [content ?? parts, calls].flat();
  const texts = body.filter((part) => part != null).map(partText);
  return `${oneLine(heading)}\n${indent(texts.join('\n'))}`;
}

function partText(part: unknown): string {
  if (typeof part === 'string') return part;
  const { type, ...rest } = part as JsonObject;
  if (typeof rest.text === 'string') return type === 'reasoning' ? `[reasoning] ${rest.text}` : rest.text;
  const { name, toolName = name, input, arguments: args = input } = (rest.function ?? rest) as JsonObject;
  if (typeof toolName === 'string' && args !== undefined) {
    return `[call] ${toolName} ${excerpt(typeof args === 'string' ? args : JSON.stringify(args), maxDataLength)}`;
  }
  return `[${typeof type === 'string' ? type : 'part'}] ${excerpt(JSON.stringify(rest), maxDataLength)}`;
}
