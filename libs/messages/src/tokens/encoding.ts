import { Buffer } from 'node:buffer';
import cl100kRanks from 'js-tiktoken/ranks/cl100k_base';
import o200kRanks from 'js-tiktoken/ranks/o200k_base';
import { LRUCache } from 'lru-cache';
import { tokenEnds } from './merge.js';
import { Vocabulary } from './vocabulary.js';

/** A longer unbroken run is counted in pieces: it would overflow the regular expression engine's stack. */
const longestRun = 2 ** 17;
const longestTokenBytes = 128;
const longestGrapheme = 64;

/** Holds one piece: at most two runs and a few characters, of four bytes each. */
const scratch = Buffer.allocUnsafeSlow(8 * longestRun + 64);
const graphemes = new Intl.Segmenter('en', { granularity: 'grapheme' });

/**
 * js-tiktoken's pattern, bounded and brought in line with the reference tokenizer, whose `\s` is
 * Unicode's White_Space and whose contractions match by case folding.
 */
function piecePattern(source: string): RegExp {
  const pattern = source
    .replaceAll('\\s', '\\p{White_Space}')
    .replaceAll('\\S', '\\P{White_Space}')
    .replaceAll("'s|", "'s|'\u017f|")
    .replaceAll('+', `{1,${longestRun}}`)
    .replaceAll('*', `{0,${longestRun}}`);
  return new RegExp(pattern, 'uy');
}

/** Puts a piece into `scratch` as UTF-8 and gives its length. Most are short ASCII, where a native call costs more. */
function load(text: string, start: number, end: number): number {
  for (let at = start; at < end; at++) {
    const code = text.charCodeAt(at);
    if (code > 0x7f) return scratch.write(text.slice(start, end));
    scratch[at - start] = code;
  }
  return end - start;
}

function graphemeStart(text: string, index: number): number {
  const from = Math.max(0, index - longestGrapheme);
  const start = graphemes.segment(text.slice(from, index + 2)).containing(index - from)?.index ?? 0;
  if (start > 0 || from === 0) return from + start;
  // Inside an endless pile of combining marks, a boundary between code points has to do.
  return text.codePointAt(index - 1)! > 0xffff ? index - 1 : index;
}

/** A byte-pair encoding that only counts. Special tokens such as `<|endoftext|>` are plain text to it. */
export class Encoding {
  readonly #ranks: string;
  readonly #pattern: RegExp;
  readonly #merged = new LRUCache<string, number>({
    max: 20_000,
    maxSize: 2 ** 21,
    sizeCalculation: (_count, piece) => piece.length,
  });
  #loaded: Vocabulary | undefined;

  constructor(source: { readonly pat_str: string; readonly bpe_ranks: string }) {
    this.#ranks = source.bpe_ranks;
    this.#pattern = piecePattern(source.pat_str);
  }

  count(text: string): number {
    let tokens = 0;
    for (let start = 0, end = 0; start < text.length; start = end) {
      end = this.#pieceEnd(text, start);
      tokens += this.#countScratch(load(text, start, end));
    }
    return tokens;
  }

  /** The same count, pausing each time that it has read about `stepLength` characters. */
  *counting(text: string, stepLength: number): Generator<void, number> {
    let tokens = 0;
    for (let start = 0, end = 0, pauseAt = stepLength; start < text.length; start = end) {
      end = this.#pieceEnd(text, start);
      tokens += this.#countScratch(load(text, start, end));
      if (end < pauseAt) continue;
      pauseAt = end + stepLength;
      yield;
    }
    return tokens;
  }

  /** A prefix of at most `maxTokens` tokens that ends between characters. Reads no further than it must. */
  cut(text: string, maxTokens: number): string {
    // A prefix can split into other pieces than the whole did, so each candidate is measured again.
    let prefix = text;
    for (let end = this.#fit(prefix, maxTokens); end < prefix.length; end = this.#fit(prefix, maxTokens)) {
      prefix = prefix.slice(0, graphemeStart(prefix, end));
    }
    return prefix;
  }

  get #vocabulary(): Vocabulary {
    return (this.#loaded ??= new Vocabulary(this.#ranks));
  }

  /** The length of the first `maxTokens` tokens of the text. */
  #fit(whole: string, maxTokens: number): number {
    let left = Math.max(0, Math.floor(maxTokens));
    const text = whole.slice(0, (left + 1) * longestTokenBytes);
    for (let start = 0, end = 0; start < text.length; start = end) {
      end = this.#pieceEnd(text, start);
      const length = load(text, start, end);
      const tokens = this.#countScratch(length);
      if (tokens > left) {
        const kept = left === 0 ? 0 : tokenEnds(this.#vocabulary, scratch, length)[left - 1]!;
        return Math.min(end - 1, start + scratch.toString('utf8', 0, kept).length);
      }
      left -= tokens;
    }
    return text.length;
  }

  #pieceEnd(text: string, start: number): number {
    this.#pattern.lastIndex = start;
    return this.#pattern.test(text) ? this.#pattern.lastIndex : start + 1;
  }

  #countScratch(length: number): number {
    if (this.#vocabulary.rankOf(scratch, 0, length) >= 0) return 1;
    // The key is a copy: a slice would keep the whole of a large message alive.
    const piece = scratch.toString('latin1', 0, length);
    let tokens = this.#merged.get(piece);
    if (tokens === undefined) {
      tokens = tokenEnds(this.#vocabulary, scratch, length).length;
      this.#merged.set(piece, tokens);
    }
    return tokens;
  }
}

export const o200k = new Encoding(o200kRanks);
export const cl100k = new Encoding(cl100kRanks);

/** The o200k tokens of a text. */
export function countTokens(text: string): number {
  return o200k.count(text);
}

/** A prefix of the text within `maxTokens` o200k tokens, cut between characters. */
export function cutToTokens(text: string, maxTokens: number): string {
  return o200k.cut(text, maxTokens);
}
