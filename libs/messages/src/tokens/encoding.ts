import { Buffer } from 'node:buffer';
import cl100kRanks from 'js-tiktoken/ranks/cl100k_base';
import o200kRanks from 'js-tiktoken/ranks/o200k_base';
import { LRUCache } from 'lru-cache';
import { tokenEnds } from './merge.js';
import { performJob, stepLength, type Steps } from './pausing.js';
import { Vocabulary } from './vocabulary.js';

/** A longer unbroken run is counted in pieces: it would overflow the regular expression engine's stack. */
const longestRun = 2 ** 17;
export const longestTokenBytes = 128;
/** Merging a piece up to this length never pauses. */
const longPieceBytes = 1024;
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
    return performJob({ kind: this.name, text, start: () => this.counting(text) });
  }

  /** The same count, pausing each time that it has read about `pauseEvery` characters. */
  *counting(text: string, pauseEvery = stepLength): Steps<number> {
    return (yield* this.countingUpTo(text, Infinity, pauseEvery)).tokens;
  }

  /** The same, but it stops once it is over `maxTokens`. `end` is how far it has read. */
  *countingUpTo(
    text: string,
    maxTokens: number,
    pauseEvery = stepLength,
  ): Steps<{ tokens: number; end: number }> {
    let [tokens, end] = [0, 0];
    for (let at = 0, pauseAt = pauseEvery; at < text.length && tokens <= maxTokens; at = end) {
      end = this.#pieceEnd(text, at);
      const length = load(text, at, end);
      tokens += this.#knownCount(length) ?? (yield* this.#merging(length));
      if (end < pauseAt) continue;
      pauseAt = end + pauseEvery;
      yield;
    }
    return { tokens, end };
  }

  /** Runs `calculate` with pauses. One pass gathers its texts, and a second is given their counts. */
  *calculating<Result>(
    calculate: (encoding: Pick<Encoding, 'count'>) => Result,
    pauseEvery = stepLength,
  ): Steps<Result> {
    const texts: string[] = [];
    calculate({ count: (text) => texts.push(text) });
    const counts: number[] = [];
    let unpaused = 0;
    for (const text of texts) {
      counts.push(yield* this.counting(text, pauseEvery));
      if ((unpaused += text.length) < pauseEvery) continue;
      unpaused = 0;
      yield;
    }
    let next = 0;
    return calculate({ count: () => counts[next++]! });
  }

  /** A prefix of at most `maxTokens` tokens that ends between characters. Reads no further than it must. */
  cut(text: string, maxTokens: number): string {
    const length = performJob({
      kind: `${this.name} cut to ${maxTokens}`,
      text,
      start: () => this.#cutting(text, maxTokens),
      readLength: (kept) => kept,
    });
    return text.slice(0, length);
  }

  *#cutting(text: string, maxTokens: number): Steps<number> {
    // A prefix can split into other pieces than the whole did, so each candidate is measured again.
    for (let prefix = text; ;) {
      const end = yield* this.#fitting(prefix, maxTokens);
      if (end === prefix.length) return end;
      prefix = prefix.slice(0, graphemeStart(prefix, end));
    }
  }

  get #vocabulary(): Vocabulary {
    return (this.#loaded ??= new Vocabulary(this.#ranks));
  }

  /** The length of the first `maxTokens` tokens of the text. */
  *#fitting(whole: string, maxTokens: number): Steps<number> {
    let left = Math.max(0, Math.floor(maxTokens));
    const text = whole.slice(0, (left + 1) * longestTokenBytes);
    for (let start = 0, end = 0, pauseAt = stepLength; start < text.length; start = end) {
      end = this.#pieceEnd(text, start);
      const length = load(text, start, end);
      const tokens = this.#knownCount(length) ?? (yield* this.#merging(length));
      if (tokens > left) {
        const bytes = Buffer.from(text.slice(start, end));
        const kept = left === 0 ? 0 : (yield* tokenEnds(this.#vocabulary, bytes, length))[left - 1]!;
        return Math.min(end - 1, start + bytes.toString('utf8', 0, kept).length);
      }
      left -= tokens;
      if (end < pauseAt) continue;
      pauseAt = end + stepLength;
      yield;
    }
    return text.length;
  }

  #pieceEnd(text: string, start: number): number {
    this.#pattern.lastIndex = start;
    return this.#pattern.test(text) ? this.#pattern.lastIndex : start + 1;
  }

  /** The tokens of the piece in `scratch`, if it is one token or was merged before. */
  #knownCount(length: number): number | undefined {
    if (this.#vocabulary.rankOf(scratch, 0, length) >= 0) return 1;
    return this.mergeCache.get(scratch.toString('latin1', 0, length));
  }

  *#merging(length: number): Steps<number> {
    // The key is a copy: a slice would keep the whole of a large message alive.
    const piece = scratch.toString('latin1', 0, length);
    // Others use `scratch` while a long piece pauses. A short one has too few pairs to pause: see `pairsPerStep`.
    const bytes = length > longPieceBytes ? Buffer.from(piece, 'latin1') : scratch;
    const tokens = (yield* tokenEnds(this.#vocabulary, bytes, length)).length;
    this.mergeCache.set(piece, tokens);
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
