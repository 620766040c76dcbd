export type Span = readonly [start: number, end: number];

/** Up to this length the built-in search is faster. For a longer text it can take quadratic time. */
const longestForIndexOf = 64;

/** Finds one text in others in linear time, by the Knuth-Morris-Pratt algorithm. */
export class Substring {
  /** For each prefix of the text, the length of the longest shorter prefix that it ends with. */
  readonly #fallbacks: Int32Array;

  constructor(readonly text: string) {
    this.#fallbacks = new Int32Array(text.length);
    for (let at = 1; at < text.length; at++)
      this.#fallbacks[at] = this.#extend(this.#fallbacks[at - 1]!, text.charCodeAt(at));
  }

  /** An empty text occurs nowhere. */
  indexIn(value: string, from = 0): number {
    const { text } = this;
    if (text === '') return -1;
    if (text.length <= longestForIndexOf) return value.indexOf(text, from);
    for (let at = from, matched = 0; at < value.length; at++) {
      matched = this.#extend(matched, value.charCodeAt(at));
      if (matched === text.length) return at + 1 - matched;
    }
    return -1;
  }

  /** In order, and without overlaps. */
  spansIn(value: string): Span[] {
    const { length } = this.text;
    const spans: Span[] = [];
    for (let at = this.indexIn(value); at >= 0; at = this.indexIn(value, at + length))
      spans.push([at, at + length]);
    return spans;
  }

  /** How much of the text is matched after one more character. */
  #extend(matched: number, code: number): number {
    let length = matched;
    while (length > 0 && this.text.charCodeAt(length) !== code) length = this.#fallbacks[length - 1]!;
    return this.text.charCodeAt(length) === code ? length + 1 : 0;
  }
}
