import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sentencesOf } from './sentences.js';

describe('sentencesOf', () => {
  it.each([
    ['Es muss vor dem 3. Oktober fertig sein.', 'Danke.'],
    ['Ask Dr. X. Li first.', 'Then book.'],
    ['It costs $1.50 at example.com today.', 'That is fine.'],
    ['Use a cheap one, e.g. Ibis.', 'Thanks!'],
    ['Be there by 5 p.m. on Friday.', 'Bring it.'],
    ['The limit is 3.', 'Never go over.'],
    ['I said no.', 'Never ask again.'],
    ['never push to main.', 'thanks'],
    ['She said "Stop." and left.', 'Why?'],
    ['削除しないで。', '予算は5万円です！'],
  ])('parts %j from %j', (...sentences) => {
    expect([...sentencesOf(sentences.join(' '))].map(({ text }) => text)).toEqual(sentences);
  });

  it('gives each sentence verbatim at its offsets', () => {
    const piece = fc.constantFrom(
      'Ab',
      ' ',
      '.',
      '?',
      '\n',
      '\r\n',
      '- ',
      '```',
      '。',
      '3',
      '😀',
      '> ',
      '\t',
    );
    const property = fc.property(fc.array(piece, { maxLength: 60 }), (pieces) => {
      const source = pieces.join('');
      for (const { text, start, end } of sentencesOf(source)) expect(source.slice(start, end)).toBe(text);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
