import { addTo } from '../multimap.js';
import type { SummaryLine } from './summary-lines.js';

export function termsOf(line: SummaryLine): readonly string[] {
  return line.subject?.terms ?? [];
}

/** An inverted index: finds the items that share terms with a constraint, without comparing every pair. */
export class TermIndex<Item> {
  private readonly items: Item[] = [];
  /** By term: indexes into `items`. */
  private readonly postings = new Map<string, number[]>();
  /** The shared terms of each item. All are 0 between searches, so that a search allocates no table. */
  private readonly counts: number[] = [];

  /** A term finds only the first `maxPerTerm` items that have it. */
  constructor(private readonly maxPerTerm = Infinity) {}

  add(item: Item, terms: readonly string[]): void {
    const index = this.items.push(item) - 1;
    this.counts.push(0);
    for (const term of terms) {
      if ((this.postings.get(term)?.length ?? 0) < this.maxPerTerm) addTo(this.postings, term, index);
    }
  }

  /** Visits each item that has any of `terms`, with how many it has. */
  overlaps(terms: readonly string[], visit: (item: Item, shared: number) => void): void {
    const { items, counts } = this;
    const found: number[] = [];
    for (const term of terms) {
      this.postings.get(term)?.forEach((index) => counts[index]!++ === 0 && found.push(index));
    }
    found.forEach((index) => {
      const shared = counts[index]!;
      counts[index] = 0;
      visit(items[index]!, shared);
    });
  }
}
