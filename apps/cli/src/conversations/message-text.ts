import type { JsonObject } from '#client';
import { writeJson } from '#contracts';
import { describeMedia, type Part, readMessage } from '#readable';
import { excerpt, indent, oneLine } from '../terminal/text.js';

const maxDataLength = 400;

/** A message of any format for a person to read: its text whole, and its other parts in short. */
export function messageText(message: object, remarks: readonly (string | false | undefined)[] = []): string {
  const { role, name, parts } = readMessage(message as JsonObject);
  const heading = [role, name, ...remarks].filter((word) => typeof word === 'string').join(' · ');
  return `${oneLine(heading)}\n${indent(parts.map(partText).join('\n'))}`;
}

function partText(part: Part): string {
  if (part.kind === 'text') return part.text;
  const label = `[${oneLine(part.label ?? 'fields')}]`;
  if (part.kind === 'prose') return `${label} ${part.text}`;
  if (part.kind === 'media') return `${label} ${excerpt(describeMedia(part), maxDataLength)}`;
  const { value = '' } = part;
  const data = excerpt(typeof value === 'string' ? value : writeJson(value), maxDataLength);
  return [label, part.kind === 'tool' && oneLine(part.name ?? ''), data].filter(Boolean).join(' ');
}
