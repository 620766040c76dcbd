import { hash, randomBytes, timingSafeEqual } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { keySchema, timeOf } from '#contracts';
import type { Records } from '#store';

export type Key = z.infer<typeof keySchema>;

const storedKeySchema = z.object({ key: keySchema, secretHash: z.string() });
type StoredKey = z.infer<typeof storedKeySchema>;

const recordKind = 'api-key';
const secretPattern = /^tl_([0-9a-f]{16})_[0-9a-f]{48}$/;

/** How long an instance may go on without seeing a key that another has made or revoked. */
const staleMs = 2000;
const cacheBytes = 16 << 20;
/** An upper bound, since an entry is cached before it is read. With the longest name and tenant it takes 1.3 kB. */
const entryBytes = 1536;

/** A revoked key keeps its record, so a store that ever had a key never looks keyless again. */
export class ApiKeys {
  /** Saves a read of the store for each call, and for each item of a stream. It remembers unknown ids too. */
  private readonly cache = new LRUCache<string, Promise<StoredKey | undefined>>({
    maxSize: cacheBytes,
    sizeCalculation: () => entryBytes,
    ttl: staleMs,
  });
  private hasHadKey = false;
  private keylessUntil = 0;

  constructor(private readonly records: Records) {}

  async isKeyless(): Promise<boolean> {
    const now = performance.now();
    if (!this.hasHadKey && now >= this.keylessUntil) {
      if ((await this.records.list(recordKind)).length > 0) this.hasHadKey = true;
      this.keylessUntil = now + staleMs;
    }
    return !this.hasHadKey;
  }

  /** The key that a secret belongs to, revoked or not. */
  async identify(secret: string): Promise<Key | undefined> {
    const [, digits] = secretPattern.exec(secret) ?? [];
    const stored = digits === undefined ? undefined : await this.readCached(`key_${digits}`);
    if (!stored) return undefined;
    this.hasHadKey = true;
    const isMatch = timingSafeEqual(Buffer.from(hashOf(secret)), Buffer.from(stored.secretHash));
    return isMatch ? stored.key : undefined;
  }

  async create(grant: Omit<Key, 'keyId' | 'createdAt' | 'revokedAt'>): Promise<Key & { key: string }> {
    const digits = randomBytes(8).toString('hex');
    const secret = `tl_${digits}_${randomBytes(24).toString('hex')}`;
    const key = { keyId: `key_${digits}`, ...grant, createdAt: timeOf(Date.now()) };
    await this.write({ key, secretHash: hashOf(secret) });
    this.hasHadKey = true;
    return { ...key, key: secret };
  }

  /** In order of id. */
  async list(): Promise<Key[]> {
    return (await this.records.list(recordKind)).map(({ value }) => storedKeySchema.parse(value).key);
  }

  /** Undefined if there is no such key, or it is not the caller's to revoke. */
  async revoke(keyId: string, mayRevoke: (key: Key) => boolean): Promise<Key | undefined> {
    const stored = await this.read(keyId);
    if (!stored || !mayRevoke(stored.key)) return undefined;
    const key = { ...stored.key, revokedAt: stored.key.revokedAt ?? timeOf(Date.now()) };
    await this.write({ ...stored, key });
    return key;
  }

  private readCached(keyId: string): Promise<StoredKey | undefined> {
    let reading = this.cache.get(keyId);
    if (!reading) {
      reading = this.read(keyId);
      this.cache.set(keyId, reading);
      reading.catch(() => this.cache.delete(keyId));
    }
    return reading;
  }

  private async read(keyId: string): Promise<StoredKey | undefined> {
    return storedKeySchema.optional().parse(await this.records.get(recordKind, keyId));
  }

  private async write(stored: StoredKey): Promise<void> {
    await this.records.put(recordKind, stored.key.keyId, stored);
    this.cache.delete(stored.key.keyId);
  }
}

/** A secret is 192 random bits, which no search can find, so a slow hash would add nothing. */
function hashOf(secret: string): string {
  return hash('sha256', secret);
}
