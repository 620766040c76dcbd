import { Buffer } from 'node:buffer';
import cl100k from 'js-tiktoken/ranks/cl100k_base';
import o200k from 'js-tiktoken/ranks/o200k_base';
import { expect, it } from 'vitest';
import { Vocabulary } from './vocabulary.js';

it.each(Object.entries({ o200k, cl100k }))('finds every token of %s at its rank', (_, { bpe_ranks }) => {
  const vocabulary = new Vocabulary(bpe_ranks);
  const rankOf = (bytes: Buffer) => vocabulary.rankOf(bytes, 0, bytes.length);
  const tokens = bpe_ranks.split(' ').slice(2);
  expect(tokens.length).toBeGreaterThan(100_000);
  expect(tokens.filter((token, rank) => rankOf(Buffer.from(token, 'base64')) !== rank)).toEqual([]);
  expect(rankOf(Buffer.from('not one token'))).toBe(-1);
  expect(rankOf(Buffer.alloc(0))).toBe(-1);
});
