import { LRUCache } from 'lru-cache';
import { clearTokenizerCache, TextCache, type TokenCounter } from '#messages';
import type { SummaryRevisionContent } from '../request.js';
import type { CoverAnalysis } from './cover-analysis.js';
import { KnownCovers } from './known-covers.js';
import { KnownSizes } from './known-sizes.js';

/**
 * All that one prompt keeps for later ones. It makes them faster, and never changes them. `maxBytes` bounds `texts`.
 * The rest is held weakly by the contents and state rows that it was derived from, so their owner's bounds cover it.
 */
export class PromptCaches {
  readonly texts: TextCache;
  /** Each summary's last note. The same string is cheap to look up in `texts`. */
  summaryNotes = new WeakMap<SummaryRevisionContent, { key: string; note: string }>();
  /** By the first summary of a cover, so that a longer cover displaces it. Every query looks in it for corrections. */
  covers = new WeakMap<SummaryRevisionContent, readonly CoverAnalysis[]>();
  readonly plannedCovers = new KnownCovers();
  private readonly sizes = new LRUCache<string, KnownSizes>({ max: 256 });

  constructor(maxBytes = 16 * 1024 * 1024) {
    this.texts = new TextCache(maxBytes);
  }

  sizesFor({ key }: TokenCounter): KnownSizes {
    if (!this.sizes.has(key)) this.sizes.set(key, new KnownSizes());
    return this.sizes.get(key)!;
  }

  /** For an erasure: forgets the text of all conversations, in the tokenizer too. Sizes hold none, and stay. */
  clear(): void {
    this.texts.clear();
    this.summaryNotes = new WeakMap();
    this.covers = new WeakMap();
    clearTokenizerCache();
  }
}
