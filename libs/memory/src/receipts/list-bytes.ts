/** The texts of a list's items, end to end. Each call encodes only the items from the first that has changed. */
export class ListBytes<Item> {
  private items: readonly Item[] = [];
  /** The offset of each item's text, and last, the length of all. */
  private readonly offsets = [0];
  private buffer = Buffer.alloc(0);

  constructor(
    private readonly encoding: 'utf8' | 'latin1',
    /** One byte that goes after each text. */
    private readonly terminator?: number,
  ) {}

  /** The bytes are valid until the next call. `textOf` must always give an item the same text. */
  of(items: readonly Item[], textOf: (item: Item) => string): Buffer {
    const { offsets } = this;
    let index = 0;
    while (index < items.length && items[index] === this.items[index]) index++;
    offsets.length = index + 1;
    for (; index < items.length; index++) offsets.push(this.write(textOf(items[index]!), offsets[index]!));
    this.items = items;
    return this.buffer.subarray(0, offsets.at(-1));
  }

  /** Gives the offset after the text. */
  private write(text: string, start: number): number {
    // A UTF-16 code unit takes at most three bytes. Only where that many would not fit is the text measured.
    if (start + 3 * text.length >= this.buffer.length)
      this.reserve(start + Buffer.byteLength(text, this.encoding) + 1);
    const end = start + this.buffer.write(text, start, this.encoding);
    return this.terminator === undefined ? end : this.buffer.writeUInt8(this.terminator, end);
  }

  private reserve(bytes: number): void {
    if (bytes <= this.buffer.length) return;
    const larger = Buffer.allocUnsafeSlow(Math.max(bytes, 2 * this.buffer.length, 4096));
    this.buffer.copy(larger);
    this.buffer = larger;
  }
}
