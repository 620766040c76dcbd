import { redactionMark } from '#contracts';
import { replaceSpans, type Span } from '../content/spans.js';
import { deepestEscaping, stringEnd, unescaped } from './mask-json.js';

// A result of the memory tools is JSON in which each quote is an object with the id of its source and a `text`.
// Quotes are known by that shape, because hosts rename tools, and wrap, nest or cut off their results.

const idKeys = new Set(['messageId', 'summaryId', 'pinId']);
const idKey = new RegExp([...idKeys].join('|'));
const sourceIdShape = /(?:msg|sum|pin)_\d+_\d/;
const colon = /\s*:/y;

/** A string of the JSON text, and what stands in its place if it changes. */
interface Edit extends Span {
  readonly value: string;
  replacement: string;
}

/** An object or array that is still open. */
interface Container {
  key?: string;
  sourceId?: string;
  text?: Edit;
}

function valueOf(literal: string): string {
  try {
    return JSON.parse(literal) as string;
  } catch {
    return unescaped(literal.slice(1));
  }
}

/** Replaces the text of each quote whose source is erased, in JSON that may be nested in strings or stand in prose. */
export function maskQuotes(json: string, isErased: (sourceId: string) => boolean, depth = 0): string {
  if (depth > deepestEscaping || !idKey.test(json)) return json;
  const tokens = /["{}[\]]/g;
  const open: Container[] = [];
  const edits: Edit[] = [];
  const close = ({ sourceId, text }: Container = {}): void => {
    if (sourceId !== undefined && text?.value && isErased(sourceId)) text.replacement = redactionMark;
  };
  for (let match = tokens.exec(json); match; match = tokens.exec(json)) {
    const [token] = match;
    if (token === '{' || token === '[') open.push({});
    if (token === '}' || token === ']') close(open.pop());
    // A quotation mark in the prose around the JSON opens no string.
    if (token !== '"' || (open.length === 0 && match.index > 0)) continue;

    const end = (tokens.lastIndex = colon.lastIndex = stringEnd(json, match.index));
    const value = valueOf(json.slice(match.index, end));
    const container = open.at(-1) ?? {};
    if (colon.test(json)) {
      container.key = value;
      continue;
    }
    const edit = { start: match.index, end, value, replacement: maskQuotes(value, isErased, depth + 1) };
    edits.push(edit);
    if (container.key === 'text') container.text = edit;
    if (idKeys.has(container.key ?? '')) container.sourceId = value;
  }
  for (const container of open) close(container);
  const changes = edits.filter(({ value, replacement }) => replacement !== value);
  return replaceSpans(json, changes, ({ replacement }) => JSON.stringify(replacement));
}

/** A test that is cheap enough for every append. It passes each JSON text that quotes one of Turnlog's ids. */
export function mayQuote(json: string): boolean {
  return sourceIdShape.test(json) && idKey.test(json);
}

/** The ids of the messages, summaries and pins that a JSON text quotes. */
export function quotedIds(json: string): string[] {
  const ids: string[] = [];
  maskQuotes(json, (sourceId) => {
    ids.push(sourceId);
    return false;
  });
  return ids;
}
