import fc from 'fast-check';
import { expect, it } from 'vitest';
import { BoundedCache } from './bounded-cache.js';

const newCache = () => new BoundedCache<number, number>({ maxBytes: 800, bytesOf: (bytes) => bytes });
const range = (from: number, count: number) => Array.from({ length: count }, (_, index) => from + index);

/** Uses each key in a cache that has room for 80, and counts the hits. */
function hitsOf(cache: BoundedCache<number, number>, keys: readonly number[]): number {
  return keys.filter((key) => {
    const isHit = cache.get(key) !== undefined;
    if (!isHit) cache.set(key, 10);
    return isHit;
  }).length;
}

function afterCycling(keys: readonly number[], cache = newCache()) {
  for (let round = 0; round < 4; round++) hitsOf(cache, keys);
  return cache;
}

it.each([81, 100, 400])('keeps hitting most of what it holds in a cycle over %i keys', (count) => {
  const keys = range(0, count);
  expect(hitsOf(afterCycling(keys), keys)).toBeGreaterThanOrEqual(60);
});

it('holds a key that it does not admit for the calls that follow at once', () => {
  const cache = afterCycling(range(0, 400));
  hitsOf(cache, range(0, 5));
  expect(hitsOf(cache, range(0, 5))).toBe(5);
});

it('learns to hold a key for a second use that lags behind the first', () => {
  const keys = range(0, 400).flatMap((key) => [key, (key + 385) % 400]);
  // A plain LRU cache hits each second use, and no first one.
  expect(hitsOf(afterCycling(keys), keys)).toBeGreaterThan(400);
});

it('makes room for keys that become busy', () => {
  const busy = range(0, 70);
  expect(hitsOf(afterCycling(busy, afterCycling(range(0, 400))), busy)).toBe(70);
});

it('replaces what is no longer used, also while it thrashes', () => {
  const others = range(0, 300);
  expect(hitsOf(afterCycling(others, afterCycling(range(0, 400))), others)).toBeGreaterThanOrEqual(60);
});

it('keeps new keys as a plain LRU cache does', () => {
  const cache = newCache();
  hitsOf(cache, range(0, 400));
  expect([...cache.keys()]).toEqual(range(320, 80).reverse());
});

it('stays within its bound, and gives only the last value of a key that was not deleted', () => {
  const call = fc.tuple(
    fc.constantFrom('get', 'set', 'set', 'delete'),
    fc.nat(30),
    fc.integer({ min: 1, max: 850 }),
  );
  const property = fc.property(fc.array(call, { minLength: 200 }), (calls) => {
    const [cache, model] = [newCache(), new Map<number, number>()];
    for (const [kind, key, bytes] of calls) {
      expect([undefined, model.get(key)]).toContain(kind === 'get' ? cache.get(key) : cache.peek(key));
      for (const each of [cache, model]) {
        if (kind === 'set') each.set(key, bytes);
        if (kind === 'delete') each.delete(key);
      }
      const allowed = kind === 'set' ? [bytes > 800 ? undefined : bytes] : [undefined, model.get(key)];
      expect(allowed).toContain(cache.peek(key));
      expect([...cache.values()].reduce((sum, each) => sum + each, 0)).toBeLessThanOrEqual(800);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});
