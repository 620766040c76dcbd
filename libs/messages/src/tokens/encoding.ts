import { Buffer } from 'node:buffer';
import cl100kRanks from 'js-tiktoken/ranks/cl100k_base';
import o200kRanks from 'js-tiktoken/ranks/o200k_base';
import { LRUCache } from 'lru-cache';
import { tokenEnds } from './merge.js';
import { isWithin, performJob } from './token-counts.js';
import { Vocabulary } from './vocabulary.js';

/** A longer unbroken run is counted in pieces: it would overflow the regular expression engine's stack. */
const longestRun = 2 ** 17;
export const longestTokenBytes = 128;
const longestGrapheme = 64;
const cacheEntryBytes = 96;

/** Holds one piece (a match of the encoding's pattern): at most two runs and a few characters, of four bytes each. */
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

/** The start of the character, as a reader sees it, that holds `index`. */
export function graphemeStart(text: string, index: number): number {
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
  /** The counts of pieces that are not one token. */
  readonly mergeCache = new LRUCache<string, number>({
    maxSize: 2 ** 21,
    sizeCalculation: (_count, piece) => cacheEntryBytes + piece.length,
  });
  #loaded: Vocabulary | undefined;

  constructor(
    readonly name: string,
    source: { readonly pat_str: string; readonly bpe_ranks: string },
  ) {
    this.#ranks = source.bpe_ranks;
    this.#pattern = piecePattern(source.pat_str);
  }

  /** The rank of a short text that is a single token, or else -1. */
  rankOf(text: string): number {
    const bytes = Buffer.from(text);
    return this.#vocabulary.rankOf(bytes, 0, bytes.length);
  }

  count(text: string): number {
    return performJob({ kind: 'text', encoding: this.name, text }, (maxBytes) =>
      isWithin(text, maxBytes) ? this.#count(text) : undefined,
    );
  }

  /** A prefix of at most `maxTokens` tokens that ends between characters. Reads no further than it must. */
  cut(whole: string, limit: number): string {
    const maxTokens = Math.max(0, Math.floor(limit));
    const text = whole.slice(0, (maxTokens + 1) * longestTokenBytes);
    const length = performJob({ kind: 'cut', encoding: this.name, text, maxTokens }, (maxBytes) => {
      // A prefix can split into other pieces than the whole did, so each candidate is measured again.
      for (let prefix = text; ;) {
        const end = this.#fittingLength(prefix, maxTokens, maxBytes);
        if (end === undefined || end === prefix.length) return end;
        prefix = prefix.slice(0, graphemeStart(prefix, end));
      }
    });
    return whole.slice(0, length);
  }

  get #vocabulary(): Vocabulary {
    return (this.#loaded ??= new Vocabulary(this.#ranks));
  }

  #count(text: string): number {
    let tokens = 0;
    for (let start = 0, end = 0; start < text.length; start = end) {
      end = this.#pieceEnd(text, start);
      tokens += this.#pieceTokens(load(text, start, end));
    }
    return tokens;
  }

  /** The length of the first `maxTokens` tokens of the text. Undefined where they lie past `maxBytes`. */
  #fittingLength(text: string, maxTokens: number, maxBytes: number): number | undefined {
    for (let start = 0, end = 0, left = maxTokens, bytesRead = 0; start < text.length; start = end) {
      end = this.#pieceEnd(text, start);
      const length = load(text, start, end);
      if ((bytesRead += length) > maxBytes) return undefined;
      const tokens = this.#pieceTokens(length);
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

  /** The tokens of the piece in `scratch`. */
  #pieceTokens(length: number): number {
    if (this.#vocabulary.rankOf(scratch, 0, length) >= 0) return 1;
    // The key is a copy: a slice would keep the whole of a large message alive.
    const piece = scratch.toString('latin1', 0, length);
    let tokens = this.mergeCache.get(piece);
    if (tokens === undefined) {
      tokens = tokenEnds(this.#vocabulary, scratch, length).length;
      this.mergeCache.set(piece, tokens);
    }
    return tokens;
  }
}

export const o200k = new Encoding('o200k', o200kRanks);
export const cl100k = new Encoding('cl100k', cl100kRanks);

/** Forgets all text that the tokenizer has seen. Counting is called from everywhere, so its cache is not passed in. */
export function clearTokenizerCache(): void {
  scratch.fill(0);
  for (const { mergeCache } of [o200k, cl100k]) mergeCache.clear();
}

/** The o200k tokens of a text. */
export function countTokens(text: string): number {
  return o200k.count(text);
}

/** A prefix of the text within `maxTokens` o200k tokens, cut between characters. */
export function cutToTokens(text: string, maxTokens: number): string {
  return o200k.cut(text, maxTokens);
}

/** Whether the text has at most `maxTokens` o200k tokens. A huge text is not counted to its end. */
export function fitsTokens(text: string, maxTokens: number): boolean {
  return cutToTokens(text, maxTokens).length === text.length;
}

/** A word's place in o200k, which lists common words first. Infinity for a word too rare to be one token. */
export function frequencyRankOf(word: string): number {
  const rank = o200k.rankOf(` ${word}`);
  return rank < 0 ? Infinity : rank;
}
