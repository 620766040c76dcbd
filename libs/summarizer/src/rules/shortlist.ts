/** Each further item that differs from an earlier one only in its numbers ranks this much lower. */
const variantPenalty = 0.5;

/** Keeps the best `size` of any number of items, in bounded memory and in the order in which they came. */
export class Shortlist<Item> {
  private entries: { item: Item; rank: number; position: number }[] = [];
  private readonly variants = new Map<string, number>();
  private added = 0;

  constructor(private readonly size: number) {}

  add(item: Item, text: string, rank: number): void {
    const template = text.replace(/\d+/g, '');
    const seen = this.variants.get(template) ?? 0;
    if (seen > 0 || this.variants.size < this.size * 4) this.variants.set(template, seen + 1);
    this.entries.push({ item, rank: rank - Math.min(seen * variantPenalty, 60), position: this.added++ });
    if (this.entries.length >= this.size * 2) this.prune();
  }

  items(): Item[] {
    this.prune();
    return this.entries.map(({ item }) => item);
  }

  private prune(): void {
    if (this.entries.length <= this.size) return;
    this.entries = this.entries
      .sort((a, b) => b.rank - a.rank)
      .slice(0, this.size)
      .sort((a, b) => a.position - b.position);
  }
}
