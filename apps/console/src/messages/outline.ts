import { JsonText } from '#contracts';
import { describeMedia, indentedJson, inlineMedia, isObject, type Media, parseIfJson } from '#readable';
import { count } from '../ui/format.js';

export interface Outline {
  readonly text: string;
  /** The files that were inside the value. The text only names them. */
  readonly media: readonly Media[];
}

const maxDepth = 48;
const longestBase64 = 400;
const dataUrls = /data:[\w.+-]{1,40}\/[\w.+-]{1,80};base64,[\w+/=-]+/g;
const escapes = /\\(?:u[\da-fA-F]{4}|["\\/nrt])/g;
const terminalColours = /\p{Cc}\[[\d;]*m/gu;
/** Without its quotation marks, such a string would pass for another value. */
const ambiguous = /^(-?\d[\d.e+-]*|true|false|null|\s*)$/;

/** Arguments, a result or other fields as indented lines of `name: value`, without JSON's quotes and escapes. */
export function outlineOf(given: unknown): Outline {
  const media: Media[] = [];
  const mention = (file: Media): string => {
    media.push(file);
    return `[${describeMedia(file)}]`;
  };

  const readable = (text: string): string => {
    const file = inlineMedia(text);
    if (file) return mention(file);
    if (isEncoded(text)) return shortened(text);
    return text.replace(terminalColours, '').replace(dataUrls, (url) => mention(inlineMedia(url) ?? {}));
  };

  const write = (written: unknown, depth: number): string => {
    // A result may hold JSON in a string again, as those of MCP tools do.
    const value = typeof written === 'string' ? parseIfJson(written) : written;
    if (typeof value === 'string') return depth > 0 && ambiguous.test(value) ? `"${value}"` : readable(value);
    if (value instanceof JsonText) return value.text;
    if (!hasMembers(value)) return JSON.stringify(value);
    if (depth === maxDepth) return '(nested too deep; see the JSON)';
    if (Array.isArray(value)) return value.map((item) => `- ${indented(write(item, depth + 1))}`).join('\n');
    const lines = Object.entries(value).map(([name, member]) => {
      const text = write(member, depth + 1);
      const isBlock =
        hasMembers(typeof member === 'string' ? parseIfJson(member) : member) || text.includes('\n');
      return `${name}:${indented((isBlock ? '\n' : ' ') + text)}`;
    });
    return lines.join('\n');
  };

  return { text: write(typeof given === 'string' ? decoded(given) : given, 0), media };
}

/** Indented JSON with exact numbers. Unless it must be `whole`, base64 and signatures are cut: they are noise. */
export function jsonOf(value: unknown, { whole = false } = {}): string {
  return indentedJson(value, (text) => (!whole && isEncoded(text) ? shortened(text) : text));
}

/** Decodes the JSON in a text that need not be JSON as a whole. Before that, a backslash is just one, as in `C:\new`. */
export function withoutEscapes(text: string, decode = unescaped): string {
  const start = text.search(/[[{]\s*"/);
  return start < 0 ? text : text.slice(0, start) + text.slice(start).replaceAll(escapes, decode);
}

function unescaped(escaped: string): string {
  return JSON.parse(`"${escaped}"`) as string;
}

/** JSON that is one string, was cut off, or stands among other words does not parse to an object. */
function decoded(text: string): unknown {
  const value = parseIfJson(text);
  if (typeof value !== 'string') return value;
  if (isJsonString(text)) return `"${JSON.parse(text) as string}"`;
  if (/^\s*[[{][\s[{]*"/.test(text)) return withoutEscapes(text);
  // It may be source code, where a line break in place of `\n` would mislead.
  return withoutEscapes(text, (escape) => (escape.startsWith('\\u') ? unescaped(escape) : escape));
}

function isJsonString(text: string): boolean {
  try {
    return typeof JSON.parse(text) === 'string';
  } catch {
    return false;
  }
}

function hasMembers(value: unknown): value is object {
  return (Array.isArray(value) || isObject(value)) && Object.keys(value).length > 0;
}

function isEncoded(text: string): boolean {
  return text.length > longestBase64 && !/[^\w+/=-]/.test(text.replace(/^data:[^,]{0,200},/, ''));
}

function shortened(text: string): string {
  return `${text.slice(0, 48)}… (${count(text.length, 'character')})`;
}

function indented(text: string): string {
  return text.replaceAll('\n', '\n  ');
}
