import { addTo } from '#conversation';

/** Of the later items with a key, only so many are offered from each end: the nearest and the newest. */
const maxPerEnd = 24;

/** An inverted index over a list, which finds the later items that share a key with one, at a bounded cost. */
export class KeyIndex<Item> {
  private readonly positions = new Map<Item, number>();
  private readonly postings = new Map<string, number[]>();

  constructor(
    private readonly items: readonly Item[],
    private readonly keysOf: (item: Item) => readonly string[],
  ) {
    items.forEach((item, position) => {
      this.positions.set(item, position);
      for (const key of keysOf(item)) addTo(this.postings, key, position);
    });
  }

  /** In the order of the list. An item that is not in the list has none. */
  after(item: Item): Item[] {
    const own = this.positions.get(item);
    if (own === undefined) return [];
    const found = new Set<number>();
    for (const key of this.keysOf(item)) {
      const all = this.postings.get(key)!;
      const first = all.lastIndexOf(own) + 1;
      const nearest = all.slice(first, first + maxPerEnd);
      const newest = all.slice(Math.max(first, all.length - maxPerEnd));
      for (const position of [...nearest, ...newest]) found.add(position);
    }
    return Array.from(Int32Array.from(found).sort(), (position) => this.items[position]!);
  }

  /** The sum of the keys' inverse frequencies: a key that few items have weighs more. */
  weightOf(keys: readonly string[]): number {
    let weight = 0;
    for (const key of keys) weight += Math.log(1 + this.items.length / this.postings.get(key)!.length);
    return weight;
  }
}
