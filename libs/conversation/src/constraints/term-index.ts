import type { Constraint } from '../summaries/summary-content.js';

export function termsOf(constraint: Constraint): readonly string[] {
  return constraint.subject?.terms ?? [];
}

/** Finds the items that share terms with a constraint, without comparing every pair. */
export class TermIndex<Item> {
  private readonly postings = new Map<string, Item[]>();

  /** A term finds only the first `mostPerTerm` items that have it. */
  constructor(private readonly mostPerTerm = Infinity) {}

  add(item: Item, terms: readonly string[]): void {
    for (const term of terms) {
      if ((this.postings.get(term)?.length ?? 0) < this.mostPerTerm) addTo(this.postings, term, item);
    }
  }

  /** How many of `terms` each item has. Items with none are absent. */
  overlaps(terms: readonly string[]): Map<Item, number> {
    const shared = new Map<Item, number>();
    for (const term of terms) {
      for (const item of this.postings.get(term) ?? []) shared.set(item, (shared.get(item) ?? 0) + 1);
    }
    return shared;
  }
}

export function addTo<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}
