import fc from 'fast-check';
import { countTokens as cl100kOracle } from 'gpt-tokenizer/encoding/cl100k_base';
import { countTokens as o200kOracle } from 'gpt-tokenizer/encoding/o200k_base';
import { describe, expect, it } from 'vitest';
import { cl100k, countTokens, cutToTokens } from './encoding.js';

const plain = { disallowedSpecial: new Set<string>() };
const spacing = [
  ' ',
  '  ',
  '\n',
  '\r\n',
  '\t',
  "'s",
  "'LL",
  "'\u017f",
  '\u0085',
  '\u0000',
  '\ud83d',
  '/',
  '12345',
];
const words = [
  '<|endoftext|>',
  'Hello',
  'camelCase',
  '請求書',
  'naïve',
  'e\u0301',
  '👨‍👩‍👧',
  '{"a":',
  '====',
  'привет',
];
const awkward = fc.constantFrom(...spacing, ...words);
const texts = fc
  .array(fc.oneof(awkward, fc.string(), fc.string({ unit: 'grapheme', maxLength: 4 })), { maxLength: 20 })
  .map((pieces) => pieces.join(''));

describe('counting tokens', () => {
  it('agrees with an independent tokenizer in both encodings', () => {
    fc.assert(
      fc.property(texts, (text) => {
        expect(countTokens(text)).toBe(o200kOracle(text, plain));
        expect(cl100k.count(text)).toBe(cl100kOracle(text, plain));
      }),
      { seed: 1, numRuns: 1500 },
    );
  });

  it.each(['a', 'Z', ' ', '\n', '=', '請求書を確認', 'aB3+/'])('is exact on a long run of %j', (unit) => {
    const text = unit.repeat(3000 / unit.length);
    expect(countTokens(text)).toBe(o200kOracle(text, plain));
  });

  it('counts an unbroken run of ten million characters', () => {
    expect(countTokens('a'.repeat(10_000_000))).toBe(1_250_000);
    expect(countTokens('語'.repeat(10_000_000))).toBe(10_000_000);
  });
});

describe('cutting to a number of tokens', () => {
  it('gives a prefix that fits, and the whole text when that fits', () => {
    fc.assert(
      fc.property(texts, fc.nat(60), (text, maxTokens) => {
        const cut = cutToTokens(text, maxTokens);
        expect(text.startsWith(cut)).toBe(true);
        expect(o200kOracle(cut, plain)).toBeLessThanOrEqual(maxTokens);
        expect(cut === text).toBe(countTokens(text) <= maxTokens);
      }),
      { seed: 2, numRuns: 500 },
    );
  });

  it('never splits a character', () => {
    const family = '👨‍👩‍👧';
    for (let maxTokens = 0; maxTokens < 40; maxTokens++) {
      expect(cutToTokens(family.repeat(20), maxTokens).replaceAll(family, '')).toBe('');
    }
  });

  it('uses the allowance inside a run without spaces', () => {
    expect(countTokens(cutToTokens('請求書を確認'.repeat(1_000_000), 500))).toBeGreaterThan(495);
  });
});
