import { addTo } from '#conversation';
import { mainStemsOf } from '../language/words.js';
import { endsOf } from '../text.js';
import { maxQueryChars } from './query.js';

/** A match must score this share of the best. */
const minShare = 0.5;

/** Finds short texts that are no messages, such as asserted memories, by the rare words that they share with a query. */
export class TextMatcher<Item> {
  private readonly byStem = new Map<string, Item[]>();

  constructor(
    private readonly items: readonly Item[],
    textOf: (item: Item) => string,
  ) {
    for (const item of items) {
      for (const stem of new Set(mainStemsOf(textOf(item)))) addTo(this.byStem, stem, item);
    }
  }

  bestFirst(query: string, limit: number): Item[] {
    if (this.items.length === 0) return [];
    const scores = new Map<Item, number>();
    for (const stem of new Set(mainStemsOf(endsOf(query, maxQueryChars)))) {
      const holding = this.byStem.get(stem) ?? [];
      const rarity = Math.log(1 + this.items.length / holding.length);
      for (const item of holding) scores.set(item, (scores.get(item) ?? 0) + rarity);
    }
    const best = [...scores].sort(([, a], [, b]) => b - a).slice(0, limit);
    return best.flatMap(([item, score]) => (score >= minShare * best[0]![1] ? [item] : []));
  }
}
