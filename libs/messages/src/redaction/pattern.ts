import type { Span } from '../content/spans.js';
import { exactSearch, looseSearch, type Search } from './search.js';
import { shownFormsOf } from './shown-forms.js';

const shortestBase64 = 512;
const sourceId = /(?:msg|sum|pin)_\d{12}_\d{1,9}\b/g;

/**
 * Digits that occur by chance inside one of Turnlog's own ids are no match. A later erasure finds the quotes of
 * the memory tools by those ids. Both lists are in order.
 */
function outside(ids: readonly RegExpExecArray[], spans: readonly Span[]): Span[] {
  let next = 0;
  return spans.filter(({ start, end }) => {
    while ((ids[next + 1]?.index ?? Infinity) <= start) next++;
    const { index, 0: id } = ids[next]!;
    const isPartOfId = start >= index && end <= index + id.length && end - start < id.length;
    return !isPartOfId;
  });
}

/** Case is data in base64, where a loose match would be mere chance and would cost an image. */
export function isBase64(value: string): boolean {
  if (value.length < shortestBase64) return false;
  const data = value.replace(/^data:[^,]{0,200};base64,/, '');
  return !/[^A-Za-z\d+/=]/.test(data) && [/[A-Z]/, /[a-z]/, /\d/, /[+/]/].every((kind) => kind.test(data));
}

function withOverlapsJoined(spans: readonly Span[]): Span[] {
  const joined: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (!last || last.end <= span.start) joined.push(span);
    else joined[joined.length - 1] = { start: last.start, end: Math.max(last.end, span.end) };
  }
  return joined;
}

/**
 * The text that a redaction looks for, in a value as it is stored and as prompts may show it. With `loose`, case,
 * Unicode form, spaces and dashes are ignored.
 */
export class Pattern {
  readonly #exact: Search;
  readonly #search: Search;

  constructor(
    readonly text: string,
    { loose = false } = {},
  ) {
    this.#exact = exactSearch(text);
    this.#search = loose ? looseSearch(text) : this.#exact;
  }

  /** A plain text stands for its exact pattern. */
  static of(sought: Pattern | string): Pattern {
    return typeof sought === 'string' ? new Pattern(sought) : sought;
  }

  /** Whether there is nothing to look for, as in a loose pattern of only dashes. */
  get isEmpty(): boolean {
    return this.#search.isEmpty;
  }

  occursIn(value: string): boolean {
    for (const { text } of shownFormsOf(value, this.text))
      if (this.#matchesIn(text, 1).length > 0) return true;
    return false;
  }

  /** In order, and without overlaps. */
  spansIn(value: string): Span[] {
    const byForm = Array.from(shownFormsOf(value, this.text), ({ text, storedSpans }) =>
      storedSpans(this.#matchesIn(text, Infinity)),
    );
    return withOverlapsJoined(byForm.flat());
  }

  #matchesIn(value: string, limit: number): Span[] {
    const isExact = this.#search === this.#exact || isBase64(value);
    const search = isExact ? this.#exact : this.#search;
    const spans = search.spansIn(value, limit);
    const ids = spans.length === 0 ? [] : [...value.matchAll(sourceId)];
    return ids.length === 0 ? spans : outside(ids, search.spansIn(value, Infinity)).slice(0, limit);
  }
}
