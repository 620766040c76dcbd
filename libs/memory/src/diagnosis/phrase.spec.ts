import { expect, it } from 'vitest';
import { Phrase } from './phrase.js';

it('finds a phrase in any case, spacing and quotation marks, and quotes it as the text has it', () => {
  expect(new Phrase(' it\'s "ΟΔΟΣ"  (a.b) ').findIn('So It’s\n“οδος” (A.B).')).toEqual({
    start: 3,
    end: 20,
    quote: 'It’s\n“οδος” (A.B)',
  });
  expect(new Phrase('a.b').findIn('axb')).toBeUndefined();
});

it.each(['слово ', 'word ', '漢字', '😀 ', '’'])(
  'finds 10,000 characters of "%s" after a near miss',
  (unit) => {
    const typed = `${unit.repeat(9999 / unit.length)}!`;
    const said = typed.toUpperCase().replaceAll(' ', ' \n');
    const before = `я ${unit}${unit}`;
    const phrase = new Phrase(typed);
    expect(phrase.findIn(`${before}${said} я`)).toEqual({
      start: before.length,
      end: before.length + said.length,
      quote: said,
    });
    expect(phrase.findIn(`${before}${said.slice(0, -1)}?`)).toBeUndefined();
  },
);

it('replaces every match', () => {
  expect(new Phrase('no refund').replaceIn('No refund, NO  REFUND. Refund.', '*')).toBe('*, *. Refund.');
});
