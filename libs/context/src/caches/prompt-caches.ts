import { LRUCache } from 'lru-cache';
import { linesOf, type SummaryLine } from '#conversation';
import { clearTokenizerCache, TextCache, type TokenCounter } from '#messages';
import type { SummaryRevisionContent } from '../request.js';
import type { CoverAnalysis } from './cover-analysis.js';
import { KnownCovers } from './known-covers.js';
import { KnownSizes } from './known-sizes.js';

/** What prompts made of one revision of a summary. */
class KnownSummary {
  /** Its last note. The same string is cheap to look up in `texts`. */
  note?: { readonly key: string; readonly text: string };
  /** The covers that start with it, so that a longer cover displaces one. Every query looks in them for corrections. */
  covers: readonly CoverAnalysis[] = [];
  #lines?: readonly SummaryLine[];

  constructor(private readonly summary: SummaryRevisionContent) {}

  /** The same objects in every cover, so that each line is counted once. */
  get lines(): readonly SummaryLine[] {
    return (this.#lines ??= linesOf(this.summary.content));
  }
}

/**
 * What the prompts of all conversations share. It makes them faster, and never changes them. `maxBytes` bounds `texts`.
 * The rest is held weakly by the contents and state rows that it was derived from, so their owner's bounds cover it.
 */
export class PromptCaches {
  readonly texts: TextCache;
  summaries = new WeakMap<SummaryRevisionContent, KnownSummary>();
  readonly plannedCovers = new KnownCovers();
  private readonly sizes = new LRUCache<string, KnownSizes>({ max: 256 });

  constructor(maxBytes = 16 * 1024 * 1024) {
    this.texts = new TextCache(maxBytes);
  }

  of(summary: SummaryRevisionContent): KnownSummary {
    let known = this.summaries.get(summary);
    if (!known) this.summaries.set(summary, (known = new KnownSummary(summary)));
    return known;
  }

  sizesFor({ key }: TokenCounter): KnownSizes {
    if (!this.sizes.has(key)) this.sizes.set(key, new KnownSizes());
    return this.sizes.get(key)!;
  }

  /** For an erasure: forgets the text of all conversations, in the tokenizer too. Sizes hold none, and stay. */
  clear(): void {
    this.texts.clear();
    this.summaries = new WeakMap();
    clearTokenizerCache();
  }
}
