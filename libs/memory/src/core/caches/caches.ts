import { Injectable } from '@nestjs/common';
import { PromptCaches } from '#context';
import type { Stream } from '#store';
import { Ports } from '../ports/ports.js';
import { BoundedCache, type BoundedCacheOptions } from './bounded-cache.js';
import { ContentCache } from './content-cache.js';

interface CacheOptions<Value> extends Omit<BoundedCacheOptions<Value>, 'maxBytes'> {
  /** Its bound, as a fraction of `cacheBytes`. */
  readonly share: number;
}

/** Owns the caches of one instance. Each is bounded, and an erasure reaches them through here alone. */
@Injectable()
export class Caches {
  readonly contents: ContentCache;
  readonly prompts = new PromptCaches();
  private readonly drops: ((streamId: number) => void)[] = [];

  constructor(private readonly ports: Ports) {
    this.contents = new ContentCache(ports.textCacheBytes);
  }

  /** A cache of structure, such as revisions and token counts, which an erasure leaves alone. */
  withoutText<Key extends {}, Value extends {}>({
    share,
    bytesOf,
    ...options
  }: CacheOptions<Value>): BoundedCache<Key, Value> {
    const maxBytes = Math.max(2, Math.ceil(share * this.ports.cacheBytes));
    // An entry counts as half the cache at most. A huge one must still fit, or each request would load it again.
    const mostBytes = Math.floor(maxBytes / 2);
    return new BoundedCache({
      ...options,
      maxBytes,
      bytesOf: (value) => Math.min(bytesOf(value), mostBytes),
    });
  }

  /** A cache of anything made from a conversation's text or keys, by the id of its stream of events. */
  withText<Value extends {}>(options: CacheOptions<Value>): BoundedCache<number, Value> {
    const cache = this.withoutText<number, Value>(options);
    this.onErasure((streamId) => cache.delete(streamId));
    return cache;
  }

  /** The same for the decrypted text itself. Its share is of `textCacheBytes`, and an entry over that is not cached. */
  withPlainText<Value extends {}>({ share, ...options }: CacheOptions<Value>): BoundedCache<number, Value> {
    const maxBytes = Math.max(1, Math.floor(share * this.ports.textCacheBytes));
    const cache = new BoundedCache<number, Value>({ ...options, maxBytes });
    this.onErasure((streamId) => cache.delete(streamId));
    return cache;
  }

  /** For a cache whose entries hold text of several conversations. `drop` must take out that one's. */
  onErasure(drop: (streamId: number) => void): void {
    this.drops.push(drop);
  }

  /** Called as a state takes in an erasure, whichever instance logged it. */
  dropErased(stream: Stream, throughRevision: number): void {
    this.contents.drop(stream, throughRevision);
    this.prompts.clear();
    for (const drop of this.drops) drop(stream.id);
  }
}
