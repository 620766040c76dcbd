import type { Span } from '../content/spans.js';
import { characterEnd, CharacterFolder } from './folding.js';

/** Finds one text in others, in linear time. An empty text occurs nowhere. */
export interface Search {
  readonly isEmpty: boolean;
  /** The first `limit` matches, in order and without overlaps. */
  spansIn(value: string, limit: number): Span[];
}

/** Up to this length the built-in search is faster. For a longer text it can take quadratic time. */
const longestForIndexOf = 64;

/** The Knuth-Morris-Pratt algorithm, which reads each character once and never goes back. */
class Matcher {
  /** For each prefix of the text, the length of the longest shorter prefix that it ends with. */
  readonly #fallbacks: Int32Array;

  constructor(readonly text: string) {
    this.#fallbacks = new Int32Array(text.length);
    for (let at = 1; at < text.length; at++)
      this.#fallbacks[at] = this.extend(this.#fallbacks[at - 1]!, text.charCodeAt(at));
  }

  /** How much of the text is matched after one more code unit. */
  extend(matched: number, code: number): number {
    let length = matched;
    while (length > 0 && this.text.charCodeAt(length) !== code) length = this.#fallbacks[length - 1]!;
    return this.text.charCodeAt(length) === code ? length + 1 : 0;
  }
}

export function exactSearch(text: string): Search {
  const matcher = new Matcher(text);
  const indexIn = (value: string, from: number): number => {
    if (text.length <= longestForIndexOf) return text === '' ? -1 : value.indexOf(text, from);
    for (let at = from, matched = 0; at < value.length; at++) {
      matched = matcher.extend(matched, value.charCodeAt(at));
      if (matched === text.length) return at + 1 - matched;
    }
    return -1;
  };
  return {
    isEmpty: text === '',
    spansIn(value, limit) {
      const spans: Span[] = [];
      for (let from = 0; spans.length < limit;) {
        const start = indexIn(value, from);
        if (start < 0) break;
        from = start + text.length;
        spans.push({ start, end: from });
      }
      return spans;
    },
  };
}

/** Ignores case, Unicode form, spaces and dashes. A match is of whole characters. */
export function looseSearch(text: string): Search {
  const folder = new CharacterFolder();
  const matcher = new Matcher(folder.fold(text));
  const { length } = matcher.text;
  /** A ring that holds where each of the last folded code units began in the value. */
  const starts = new Int32Array(length);
  return {
    isEmpty: length === 0,
    spansIn(value, limit) {
      const spans: Span[] = [];
      if (length === 0) return spans;
      let [matched, next] = [0, 0];
      for (let start = 0, end = 0; start < value.length && spans.length < limit; start = end) {
        end = characterEnd(value, start);
        const folded = folder.foldAt(value, start, end);
        for (let at = 0; at < folded.length; at++) {
          starts[next] = start;
          next = next + 1 === length ? 0 : next + 1;
          matched = matcher.extend(matched, folded.charCodeAt(at));
          if (matched < length) continue;
          spans.push({ start: starts[next]!, end });
          matched = 0;
          break;
        }
      }
      return spans;
    },
  };
}
