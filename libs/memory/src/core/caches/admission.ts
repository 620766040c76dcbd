import { LRUCache } from 'lru-cache';

/** Each takes about 60 bytes. A longer cycle goes unnoticed, and is cached as by a plain LRU cache. */
const maxRememberedKeys = 20_000;

/**
 * Decides what is worth caching. An LRU cache hits nothing when requests cycle over more than it holds, since each
 * entry is evicted just before its next use. So a full cache keeps what it has against a key that has been away for
 * longer than any of that. A new key is always admitted, and so is one that comes back soon.
 */
export class Admission<Key extends {}> {
  private uses = 0;
  private readonly lastUses = new LRUCache<Key, number>({
    maxSize: maxRememberedKeys,
    sizeCalculation: () => 1,
  });

  /** A count of uses, which stands for time. */
  now(): number {
    return ++this.uses;
  }

  noteUse(key: Key): void {
    this.lastUses.set(key, this.now());
  }

  lastUseOf(key: Key): number | undefined {
    return this.lastUses.get(key);
  }

  /** For a full cache. `oldestUse` is the last use of the entry that it would evict next. */
  admits(key: Key, oldestUse = 0): boolean {
    return (this.lastUseOf(key) ?? Infinity) >= oldestUse;
  }
}
