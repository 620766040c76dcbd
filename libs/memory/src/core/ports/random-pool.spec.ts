import { expect, it } from 'vitest';
import { pooledRandomBytes } from './random-pool.js';

it('gives as many bytes as asked for, and none of them again', () => {
  const next = pooledRandomBytes();
  const lengths = [...Array(500).fill(44), 5000, 44];
  const given = lengths.map((length) => next(length));
  expect(given.map(({ length }) => length)).toEqual(lengths);
  given.forEach((bytes, index) => bytes.fill(index % 251));
  expect(given.every((bytes, index) => bytes.every((byte) => byte === index % 251))).toBe(true);
});
