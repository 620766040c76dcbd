import { Folder } from './folding.js';
import { type Span, Substring } from './substring.js';

const shortestBase64 = 512;

/** Case is data in base64, where a loose match would be mere chance and would cost an image. */
function isBase64(value: string): boolean {
  if (value.length < shortestBase64) return false;
  const data = value.replace(/^data:[^,]{0,200};base64,/, '');
  return !/[^A-Za-z\d+/=]/.test(data) && [/[A-Z]/, /[a-z]/, /\d/, /[+/]/].every((kind) => kind.test(data));
}

/** The text that a redaction looks for. With `loose`, case, Unicode form, spaces and dashes are ignored. */
export class Pattern {
  readonly #exact: Substring;
  readonly #folded: Substring | undefined;
  readonly #folder = new Folder();

  constructor(
    readonly text: string,
    { loose = false } = {},
  ) {
    this.#exact = new Substring(text);
    this.#folded = loose ? new Substring(this.#folder.fold(text)) : undefined;
  }

  /** A plain text stands for its exact pattern. */
  static of(sought: Pattern | string): Pattern {
    return typeof sought === 'string' ? new Pattern(sought) : sought;
  }

  /** Whether there is nothing to look for, as in a loose pattern of only dashes. */
  get isEmpty(): boolean {
    return (this.#folded ?? this.#exact).text === '';
  }

  occursIn(value: string): boolean {
    if (!this.#folded || isBase64(value)) return this.#exact.indexIn(value) >= 0;
    return this.#folded.indexIn(this.#folder.fold(value)) >= 0;
  }

  /** In order, and without overlaps. */
  spansIn(value: string): Span[] {
    if (!this.#folded || isBase64(value)) return this.#exact.spansIn(value);
    return this.#folder.unfold(value, this.#folded.spansIn(this.#folder.fold(value)));
  }
}
