import fc from 'fast-check';
import { expect, it } from 'vitest';
import { QuoteFinder } from './quote-finder.js';

const texts = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 200, size: 'max' }),
  fc.string({ unit: fc.constantFrom('a', 'b', '\uffff'), maxLength: 200, size: 'max' }),
);

it('finds every part of a text, and another quote only if the text includes it', () => {
  const property = fc.property(texts, fc.nat(200), fc.nat(30), texts, (text, start, length, other) => {
    const finder = new QuoteFinder(text);
    const part = text.slice(start, start + length);
    expect(finder.has(part)).toBe(true);
    for (const quote of [other.slice(0, length), `${part}a`])
      expect(finder.has(quote)).toBe(text.includes(quote));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
