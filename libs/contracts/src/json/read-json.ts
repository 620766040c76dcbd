import { invalidField } from '../errors.js';
import { JsonText } from './json-text.js';

const [quote, comma, colon, backslash] = [0x22, 0x2c, 0x3a, 0x5c];
const [openBracket, closeBracket, openBrace, closeBrace] = [0x5b, 0x5d, 0x7b, 0x7d];

/** Parses a request. Its messages, tools and metadata come back as the `JsonText` that was sent. */
export function readJson(text: string, maxDepth: number, path = 'body'): unknown {
  const pieces = piecesOf(text, maxDepth, path);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    // V8's message can quote the input, so only the position is passed on.
    const position = /position (\d+)/.exec(String(error))?.[1];
    throw invalidField(path, `is not valid JSON${position ? ` at character ${position}` : ''}.`);
  }
  keepExact(value, pieces);
  return value;
}

/** The members of an object that `readJson` has accepted, each as the text that was sent. */
export function exactMembers(text: string): Map<string, JsonText> {
  return membersOf(piecesOf(text));
}

/** The same for the elements of an array. */
export function exactElements(text: string): JsonText[] {
  return piecesOf(text).map((element) => new JsonText(element));
}

function membersOf(pieces: readonly string[]): Map<string, JsonText> {
  const members = new Map<string, JsonText>();
  for (let at = 0; at + 1 < pieces.length; at += 2)
    members.set(JSON.parse(pieces[at] ?? '') as string, new JsonText(pieces[at + 1] ?? ''));
  return members;
}

function keepExact(value: unknown, pieces: readonly string[]): void {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return;
  const fields = value as Record<string, unknown>;
  for (const [name, { text }] of membersOf(pieces)) {
    if (name === 'append') keepExact(fields[name], piecesOf(text));
    if ((name === 'tools' || name === 'metadata') && text !== 'null') fields[name] = new JsonText(text);
    if (name === 'messages' && Array.isArray(fields[name]) && fields[name].length > 0) {
      fields[name] = exactElements(text);
    }
  }
}

/** The texts of an array's elements, or an object's names and values, alternating. Too deep a nesting throws. */
function piecesOf(text: string, maxDepth = Infinity, path = ''): string[] {
  const pieces: string[] = [];
  let [depth, start] = [0, 0];
  const cutAt = (end: number): void => {
    pieces.push(text.slice(start, end).trim());
    start = end + 1;
  };
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === quote) at = endOfString(text, at);
    else if (code === openBrace || code === openBracket) {
      if (++depth > maxDepth) throw invalidField(path, `is nested more than ${maxDepth} deep.`);
      if (depth === 1) start = at + 1;
    } else if (code === closeBrace || code === closeBracket) {
      if (depth-- === 1) cutAt(at);
    } else if (depth === 1 && (code === comma || code === colon)) cutAt(at);
  }
  return pieces;
}

function endOfString(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let escapes = 0;
    while (text.charCodeAt(at - 1 - escapes) === backslash) escapes += 1;
    if (escapes % 2 === 0) return at;
  }
  return text.length;
}
