import { Buffer } from 'node:buffer';

/** More than twice the size of the largest vocabulary, which keeps probe runs short. */
const slotCount = 2 ** 19;

function slotOf(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0x811c9dc5;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at]!, 0x01000193);
  return (hash ^ (hash >>> 15)) & (slotCount - 1);
}

/**
 * The rank of each token by its bytes. Three flat arrays take a quarter of the memory of a Map of
 * strings, give the garbage collector nothing to trace, and are searched without allocating.
 */
export class Vocabulary {
  readonly #bytes: Buffer;
  readonly #starts: Uint32Array;
  readonly #slots = new Int32Array(slotCount).fill(-1);

  /** `ranks` is js-tiktoken's list: two header words, then each token in base64, in rank order. */
  constructor(ranks: string) {
    const bytes = Buffer.alloc(Math.ceil(ranks.length * 0.75));
    const starts = [0];
    let from = ranks.indexOf(' ', ranks.indexOf(' ') + 1) + 1;
    for (let rank = 0, start = 0; from < ranks.length; rank++) {
      const space = ranks.indexOf(' ', from);
      const to = space < 0 ? ranks.length : space;
      const end = start + bytes.write(ranks.slice(from, to), start, 'base64');
      let slot = slotOf(bytes, start, end);
      while (this.#slots[slot]! >= 0) slot = (slot + 1) & (slotCount - 1);
      this.#slots[slot] = rank;
      starts.push(end);
      start = end;
      from = to + 1;
    }
    this.#bytes = bytes;
    this.#starts = Uint32Array.from(starts);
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
