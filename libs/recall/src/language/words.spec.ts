import { expect, it } from 'vitest';
import { piecesOf } from '../text.js';
import { datesIn, termsOfTime } from './dates.js';
import { mainStemsOf } from './words.js';

it.each([
  ['The children were running', 'child runs'],
  ["I won't go, and she didn’t", 'went'],
  ['Straße naïve ＡＢＣ１２ ﬁsh', 'STRASSE naive abc12 fish'],
  ['İstanbul', 'istanbul'],
  ['DİYARBAKIR', 'Diyarbakır'],
  ['ΟΔΟΣ ΟΔΟΣ.Α ᾠδή', 'οδός οδοσ α ὨΙΔΉ'],
  ['STRAẞE', 'straße'],
  ['ｶﾞｲﾄﾞ', 'ガイド'],
  ['שָׁלוֹם', 'שלום'],
  ['order_id=A7', 'order id a7'],
  ['"one\\nTwo\\n\\u6771\\u4eac"', 'one two 東京'],
])('reads "%s" as "%s"', (written, plain) => {
  expect(mainStemsOf(written)).toEqual(mainStemsOf(plain));
  expect(mainStemsOf(plain)).not.toEqual([]);
});

it('keeps the word after a backslash in a Windows path', () => {
  expect(mainStemsOf('C:\\reports\\taxes')).toEqual(expect.arrayContaining(mainStemsOf('reports taxes')));
});

it('reads unspaced text as pairs, and ideographs alone too', () => {
  expect(mainStemsOf('東京タワー。A1')).toEqual(['東', '京', '東京', '京タ', 'タワ', 'ワー', 'a1']);
});

it.each([
  '2023-05-08',
  '8 May 2023',
  'May 8th, 2023',
  'the 8th of may, 2023',
  '2023年5月8日',
  '2023-05-08T10:00',
])('reads the date %s', (query) => {
  const { years, inYear } = datesIn(query);
  expect([...years, ...inYear]).toEqual(termsOfTime(Date.UTC(2023, 4, 8)));
});

it('takes no verb for a month', () => {
  expect(datesIn('May I march on?').inYear.size).toBe(0);
});

it('cuts a text between words, or else between characters', () => {
  const words = [...piecesOf('seventeen '.repeat(100), 205)];
  expect(words).toEqual(Array(5).fill('seventeen '.repeat(20)));
  expect([...piecesOf('😀'.repeat(300), 201)]).toEqual(Array(3).fill('😀'.repeat(100)));
});
