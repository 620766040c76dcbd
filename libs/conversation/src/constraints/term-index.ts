import type { Constraint } from '../summaries/summary-content.js';

export function termsOf(constraint: Constraint): readonly string[] {
  return constraint.subject?.terms ?? [];
}

/** Finds the items that share terms with a constraint, without comparing every pair. */
export class TermIndex<Item> {
  private readonly items: Item[] = [];
  /** By term: places in `items`. */
  private readonly postings = new Map<string, number[]>();
  /** By place. All are 0 between searches, so that a search allocates no table. */
  private readonly counts: number[] = [];

  /** A term finds only the first `mostPerTerm` items that have it. */
  constructor(private readonly mostPerTerm = Infinity) {}

  add(item: Item, terms: readonly string[]): void {
    const place = this.items.push(item) - 1;
    this.counts.push(0);
    for (const term of terms) {
      if ((this.postings.get(term)?.length ?? 0) < this.mostPerTerm) addTo(this.postings, term, place);
    }
  }

  /** Visits each item that has any of `terms`, with how many it has. */
  overlaps(terms: readonly string[], visit: (item: Item, shared: number) => void): void {
    const { items, counts } = this;
    const found: number[] = [];
    for (const term of terms) {
      this.postings.get(term)?.forEach((place) => counts[place]!++ === 0 && found.push(place));
    }
    found.forEach((place) => {
      const shared = counts[place]!;
      counts[place] = 0;
      visit(items[place]!, shared);
    });
  }
}

export function addTo<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}
