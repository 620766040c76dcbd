import { redactionMark } from '#contracts';
import { isJsonData } from '../content/json.js';
import { replaceSpans, type Span } from '../content/spans.js';
import { Pattern } from './pattern.js';

/** The keys from the root to a value. An element of an array adds none. */
export type KeyPath = readonly string[];

/** A key, a string or a number. A key's path ends with the key itself. */
interface Token {
  readonly path: KeyPath;
  readonly text: string;
  readonly isKey: boolean;
}

/** Gives what stands in the token's place, using `mask` on as much of it as may change. */
export type MaskRule = (token: Token, mask: (text: string) => string) => string | null;

const maskEverything: MaskRule = ({ text }, mask) => mask(text);

/** Each level of JSON inside a string doubles its backslashes, so real data stays far below this. */
export const deepestEscaping = 16;
const escape = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;
const tokenStart = /["{}[\]]|-?\d[\d.eE+-]*/g;
/** The start of a closing tag, or a terminal escape, as JSON may spell them. */
const tagOrEscape = /<\\{0,8}\/|\\u00(?:3c|1b)/i;
const colon = /\s*:/y;

function characterOf(sequence: string): string {
  if (sequence.length > 2) return String.fromCharCode(Number.parseInt(sequence.slice(2), 16));
  return '\b\f\n\r\t'['bfnrt'.indexOf(sequence[1]!)] ?? sequence[1]!;
}

export function unescaped(text: string): string {
  return text.includes('\\') ? text.replace(escape, characterOf) : text;
}

/** Whether a string holds the text, as it is or under any number of JSON escapings. */
export function holds(value: string, pattern: Pattern): boolean {
  let current = value;
  for (let depth = 0; depth <= deepestEscaping; depth++) {
    if (pattern.occursIn(current)) return true;
    const next = unescaped(current);
    if (next.length === current.length) return false;
    current = next;
  }
  return false;
}

/** Rules out most JSON unparsed. Where an element or an escape ends can be told only within its own string. */
function mayHold(json: string, pattern: Pattern): boolean {
  return tagOrEscape.test(json) || holds(json, pattern);
}

/** The places of the text at the shallowest escaping that has it, as offsets into `value`. */
function escapedSpansOf(value: string, pattern: Pattern): Span[] {
  const spans = pattern.spansIn(value);
  if (spans.length > 0) return spans;
  const escapes = value.matchAll(escape);
  let next = escapes.next().value;
  let shift = 0;
  const original = (offset: number): number => {
    for (; next && next.index - shift < offset; next = escapes.next().value) shift += next[0].length - 1;
    return offset + shift;
  };
  const inner = escapedSpansOf(unescaped(value), pattern);
  return inner.map(({ start, end }) => ({ start: original(start), end: original(end) }));
}

/**
 * The usual mark, and one to fall back on. The usual one can hold the text, or complete it anew with what stands
 * beside it. A character that is not in the text can do neither.
 */
export function marksFor({ text }: Pattern): { usual: string; safe: string } {
  let code = '█'.charCodeAt(0);
  while (text.includes(String.fromCodePoint(code))) code++;
  return { usual: redactionMark, safe: String.fromCodePoint(code).repeat(3) };
}

/** Undefined where the mark itself holds or completes the text. */
function replaceEverywhere(value: string, pattern: Pattern, mark: string): string | undefined {
  let current = value;
  for (let round = 0; holds(current, pattern); round++) {
    if (round > deepestEscaping || (round > 0 && pattern.occursIn(current))) return undefined;
    current = replaceSpans(current, escapedSpansOf(current, pattern), () => mark);
  }
  return current;
}

function maskString(value: string, pattern: Pattern, depth: number): string {
  if (!mayHold(value, pattern)) return value;
  // JSON inside a string is masked as JSON first, so that a tool's arguments still parse.
  const inner =
    depth < deepestEscaping && isJsonData(value) ? maskTokens(value, pattern, undefined, depth + 1) : value;
  const { usual, safe } = marksFor(pattern);
  return replaceEverywhere(inner, pattern, usual) ?? replaceEverywhere(inner, pattern, safe) ?? safe;
}

/** Just past the string that opens at `start`, or the end of a text that was cut off in it. */
export function stringEnd(json: string, start: number): number {
  for (let quote = json.indexOf('"', start + 1); quote >= 0; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return json.length;
}

export function maskTokens(json: string, pattern: Pattern, rule = maskEverything, depth = 0): string {
  if (!mayHold(json, pattern)) return json;
  const mask = (text: string): string => maskString(text, pattern, depth);
  return rewriteTokens(json, (token) => rule(token, mask));
}

/** Works on the text, not on its parsed value, which would round long numbers and hide repeated keys. */
export function rewriteTokens(json: string, rewrite: (token: Token) => string | null): string {
  const tokens = new RegExp(tokenStart);
  const path: string[] = [];
  let masked = '';
  let from = 0;
  for (let match = tokens.exec(json); match; match = tokens.exec(json)) {
    const [token] = match;
    if (token === '{') path.push('');
    if (token === '}') path.pop();
    if ('{}[]'.includes(token)) continue;

    if (token === '"') tokens.lastIndex = stringEnd(json, match.index);
    const end = tokens.lastIndex;
    const value = token === '"' ? (JSON.parse(json.slice(match.index, end)) as string) : token;
    colon.lastIndex = end;
    const isKey = colon.test(json);
    if (isKey) path[path.length - 1] = value;

    const changed = rewrite({ path, text: value, isKey });
    if (changed === value) continue;
    masked += json.slice(from, match.index) + JSON.stringify(changed);
    from = end;
  }
  return masked + json.slice(from);
}

/** Masks a text in every string, key and number of a JSON text. Gives undefined where it does not occur. */
export function maskJson(json: string, sought: Pattern | string): string | undefined {
  const masked = maskTokens(json, Pattern.of(sought));
  return masked === json ? undefined : masked;
}

/** Masks a text in plain text. Gives undefined where it does not occur. */
export function maskText(value: string, sought: Pattern | string): string | undefined {
  const masked = maskString(value, Pattern.of(sought), 0);
  return masked === value ? undefined : masked;
}
