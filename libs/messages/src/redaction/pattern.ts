import { exactSearch, looseSearch, type Search, type Span } from './search.js';

const shortestBase64 = 512;

/** Case is data in base64, where a loose match would be mere chance and would cost an image. */
function isBase64(value: string): boolean {
  if (value.length < shortestBase64) return false;
  const data = value.replace(/^data:[^,]{0,200};base64,/, '');
  return !/[^A-Za-z\d+/=]/.test(data) && [/[A-Z]/, /[a-z]/, /\d/, /[+/]/].every((kind) => kind.test(data));
}

/** The text that a redaction looks for. With `loose`, case, Unicode form, spaces and dashes are ignored. */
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
    return this.spansIn(value, 1).length > 0;
  }

  /** In order, and without overlaps. */
  spansIn(value: string, limit = Infinity): Span[] {
    const isExact = this.#search === this.#exact || isBase64(value);
    return (isExact ? this.#exact : this.#search).spansIn(value, limit);
  }
}
