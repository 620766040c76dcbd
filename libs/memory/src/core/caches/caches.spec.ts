import { expect, it } from 'vitest';
import type { Stream } from '#store';
import { type MemoryOptions, Ports } from '../ports/ports.js';
import { Caches } from './caches.js';

const options = { share: 1 / 2, bytesOf: ({ bytes }: { bytes: number }) => bytes };
const newCaches = () => new Caches(new Ports({ cacheBytes: 2000 } as MemoryOptions));

it('evicts by bytes, and still holds an entry that is larger than its share', () => {
  const cache = newCaches().withText(options);
  for (const key of [1, 2, 3]) cache.set(key, { bytes: 400 });
  expect([...cache.keys()]).toEqual([3, 2]);
  cache.set(4, { bytes: 1_000_000 });
  expect([...cache.keys()]).toEqual([4, 3]);
});

it("drops what was made from one conversation's text on its erasure, and nothing else", () => {
  const caches = newCaches();
  const [text, structure] = [caches.withText(options), caches.withoutText(options)];
  for (const cache of [text, structure]) cache.set(1, { bytes: 1 }).set(2, { bytes: 1 });
  caches.dropErased({ id: 1 } as Stream, 5);
  expect([...text.keys()]).toEqual([2]);
  expect([...structure.keys()]).toEqual([2, 1]);
});

it('weighs an entry that has grown, but does not bring back one that was dropped', () => {
  const cache = newCaches().withText(options);
  const entry = { bytes: 1 };
  cache.set(1, entry);
  entry.bytes = 300;
  cache.weighAgain(1, entry);
  expect(cache.bytes).toBe(300);
  cache.delete(1);
  cache.weighAgain(1, entry);
  expect(cache.peek(1)).toBeUndefined();
});
