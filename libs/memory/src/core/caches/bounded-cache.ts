import { LRUCache } from 'lru-cache';
import { Admission } from './admission.js';

/** The share of the bound that entries on probation may take from the others. */
const probationShare = { least: 1 / 8, most: 3 / 4 };
/** So many entries on probation that are not missed undo the room that a missed one has won. */
const entriesPerMiss = 64;
/** With this share of its bound to spare, the cache admits any entry. */
const spareShare = 1 / 8;

export interface BoundedCacheOptions<Value> {
  readonly maxBytes: number;
  readonly bytesOf: (value: Value) => number;
  readonly ttl?: number;
  /** Called for a value that leaves the cache, and for one that is set or weighed again. */
  readonly dispose?: (value: Value) => void;
}

/**
 * An LRU cache, bounded in bytes, that still hits when requests cycle over more than it holds. An entry that is not
 * admitted is held on probation, for the calls that follow at once, and makes room for others of its kind first.
 */
export class BoundedCache<Key extends {}, Value extends {}> {
  private readonly entries: LRUCache<Key, Value>;
  private readonly admission = new Admission<Key>();
  private readonly bytesOf: (value: Value) => number;
  /** The bytes of each entry on probation, the least recently used first. */
  private readonly probation = new Map<Key, number>();
  private probationBytes = 0;
  /** The last keys to have left probation, as many as a plain LRU cache might still hold. */
  private readonly dismissed: LRUCache<Key, true>;
  private probationShare = probationShare.least;

  constructor({ maxBytes, bytesOf, ttl, dispose }: BoundedCacheOptions<Value>) {
    this.bytesOf = bytesOf;
    this.dismissed = new LRUCache({ maxSize: maxBytes });
    this.entries = new LRUCache({
      maxSize: maxBytes,
      ttl,
      dispose: (value, key) => {
        this.probationBytes -= this.probation.get(key) ?? 0;
        this.probation.delete(key);
        dispose?.(value);
      },
    });
  }

  get bytes(): number {
    return this.entries.calculatedSize;
  }

  get(key: Key): Value | undefined {
    const value = this.entries.get(key);
    if (value === undefined) return undefined;
    this.admission.noteUse(key);
    const bytes = this.probation.get(key);
    if (bytes !== undefined && this.probation.delete(key)) this.probation.set(key, bytes);
    return value;
  }

  /** Like `get`, but it does not count as a use. */
  peek(key: Key): Value | undefined {
    return this.entries.peek(key);
  }

  /** An entry over the bound is not cached. */
  set(key: Key, value: Value): this {
    const { entries, admission, probation } = this;
    const size = this.bytesOf(value);
    const isOnProbation = entries.has(key) ? probation.has(key) : !this.admit(key, size);
    admission.noteUse(key);
    entries.delete(key);
    if (size > entries.maxSize) return this;

    for (const [oldest, bytes] of probation) {
      const isWithinShare = this.probationBytes + size <= this.probationShare * entries.maxSize;
      if (this.bytes + size <= entries.maxSize || isWithinShare) break;
      entries.delete(oldest);
      this.dismissed.set(oldest, true, { size: bytes });
    }
    entries.set(key, value, { size });
    if (isOnProbation) {
      probation.set(key, size);
      this.probationBytes += size;
    }
    return this;
  }

  /** An entry is weighed as it is set. This weighs one that has grown, unless it was dropped meanwhile. */
  weighAgain(key: Key, value: Value): void {
    if (this.peek(key) === value) this.set(key, value);
  }

  delete(key: Key): void {
    this.entries.delete(key);
  }

  /** The most recently used first. */
  keys(): Iterable<Key> {
    return this.entries.keys();
  }

  values(): Iterable<Value> {
    return this.entries.values();
  }

  /**
   * A key that is admitted soon after it left probation has left too early, as when background work follows a request after a
   * while. Probation then grows, and the cache becomes more like a plain LRU cache, which would have hit.
   */
  private admit(key: Key, size: number): boolean {
    const { maxSize } = this.entries;
    const keptBytes = this.bytes - this.probationBytes;
    const hasRoom = keptBytes < (1 - this.probationShare - spareShare) * maxSize;
    if (hasRoom || this.admission.lastUseOf(key) === undefined) return true;
    const isAdmitted = this.admission.admits(key, this.oldestUse());
    const leftTooEarly = this.dismissed.delete(key) && isAdmitted;
    const share = this.probationShare + (leftTooEarly ? size : -size / entriesPerMiss) / maxSize;
    this.probationShare = Math.min(probationShare.most, Math.max(probationShare.least, share));
    return isAdmitted;
  }

  private oldestUse(): number | undefined {
    for (const key of this.entries.rkeys())
      if (!this.probation.has(key)) return this.admission.lastUseOf(key);
    return undefined;
  }
}
