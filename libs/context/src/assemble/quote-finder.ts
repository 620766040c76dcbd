/** Each character shifts the hash by four bits, so 32 bits hold the last eight characters. */
const bitsPerCharacter = 4;
const windowChars = 32 / bitsPerCharacter;
const slotsPerCharacter = 4;
const mostSlotBits = 20;

/**
 * Tells which of thousands of quotes a text holds. Most are absent, and a table of the hashes of the text's runs of
 * eight characters rules those out without a search.
 */
export class QuoteFinder {
  private readonly shift: number;
  private readonly slots: Uint8Array;

  constructor(private readonly text: string) {
    const slotBits = Math.min(mostSlotBits, Math.ceil(Math.log2(2 + slotsPerCharacter * text.length)));
    this.shift = 32 - slotBits;
    this.slots = new Uint8Array(2 ** slotBits);
    for (let at = 0, hash = 0; at < text.length; at++) {
      hash = rolled(hash, text.charCodeAt(at));
      this.slots[this.slotOf(hash)] = 1;
    }
  }

  /** The same as `text.includes(quote)`. */
  has(quote: string): boolean {
    for (let at = 0, hash = 0; at < quote.length; at++) {
      hash = rolled(hash, quote.charCodeAt(at));
      if (at >= windowChars - 1 && this.slots[this.slotOf(hash)] === 0) return false;
    }
    return this.text.includes(quote);
  }

  /** Fibonacci hashing: the top bits of the product depend on all bits of the hash. */
  private slotOf(hash: number): number {
    return Math.imul(hash, 0x9e3779b1) >>> this.shift;
  }
}

function rolled(hash: number, code: number): number {
  return (hash << bitsPerCharacter) ^ code;
}
