import { Buffer } from 'node:buffer';

/** More than twice the size of the largest vocabulary, which keeps probe runs short. */
const slotCount = 2 ** 19;

const space = ' '.charCodeAt(0);
const padding = '='.charCodeAt(0);
const digits = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
/** The value of each digit of base64 by its character code. */
const digitValues = Uint8Array.from({ length: 128 }, (_, code) =>
  Math.max(0, digits.indexOf(String.fromCharCode(code))),
);

function slotOf(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0x811c9dc5;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at]!, 0x01000193);
  return (hash ^ (hash >>> 15)) & (slotCount - 1);
}

/**
 * Decodes tokens in base64, parted by spaces. `starts` ends with the end of the last token.
 * One loop over the whole list is twice as fast as a call of Buffer's decoder for each token.
 */
function decodeTokens(list: Uint8Array): { bytes: Uint8Array; starts: Uint32Array } {
  const bytes = new Uint8Array(list.length);
  const starts = new Uint32Array(slotCount);
  let count = 0;
  let end = 0;
  for (let at = 0; at < list.length; at += 4) {
    const group =
      (digitValues[list[at]!]! << 18) |
      (digitValues[list[at + 1]!]! << 12) |
      (digitValues[list[at + 2]!]! << 6) |
      digitValues[list[at + 3]!]!;
    bytes[end++] = group >> 16;
    if (list[at + 2] !== padding) bytes[end++] = group >> 8;
    if (list[at + 3] !== padding) bytes[end++] = group;
    if (at + 4 < list.length && list[at + 4] !== space) continue;
    starts[++count] = end;
    at++;
  }
  return { bytes: bytes.slice(0, end), starts: starts.slice(0, count + 1) };
}

/** A hash table of ranks, with linear probing. An empty slot holds -1. */
function hashTokens(bytes: Uint8Array, starts: Uint32Array): Int32Array {
  const slots = new Int32Array(slotCount).fill(-1);
  for (let rank = 0; rank < starts.length - 1; rank++) {
    let slot = slotOf(bytes, starts[rank]!, starts[rank + 1]!);
    while (slots[slot]! >= 0) slot = (slot + 1) & (slotCount - 1);
    slots[slot] = rank;
  }
  return slots;
}

/**
 * The rank of each token by its bytes. Three flat arrays take a quarter of the memory of a Map of
 * strings, give the garbage collector nothing to trace, and are searched without allocating.
 */
export class Vocabulary {
  readonly #bytes: Uint8Array;
  readonly #starts: Uint32Array;
  readonly #slots: Int32Array;

  /** `ranks` is js-tiktoken's list: two header words, then each token in base64, in rank order. */
  constructor(ranks: string) {
    const text = Buffer.from(ranks, 'latin1');
    ({ bytes: this.#bytes, starts: this.#starts } = decodeTokens(
      text.subarray(ranks.indexOf(' ', ranks.indexOf(' ') + 1) + 1),
    ));
    this.#slots = hashTokens(this.#bytes, this.#starts);
  }

  /** The rank of `bytes[start, end)`, or -1 when those bytes are not a token. */
  rankOf(bytes: Uint8Array, start: number, end: number): number {
    const length = end - start;
    for (let slot = slotOf(bytes, start, end); ; slot = (slot + 1) & (slotCount - 1)) {
      const rank = this.#slots[slot]!;
      if (rank < 0) return -1;
      const own = this.#starts[rank]!;
      if (this.#starts[rank + 1]! - own !== length) continue;
      let same = 0;
      while (same < length && this.#bytes[own + same] === bytes[start + same]) same++;
      if (same === length) return rank;
    }
  }
}
