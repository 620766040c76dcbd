import { expect, test } from 'vitest';
import { bestStretchIn, marksIn, wordsPattern } from './marks.js';

test('words are marked whole and in any case, and inside a run of a script without spaces', () => {
  const text = 'Take care of the CAR (c++) in 北海道.';
  const marks = marksIn(text, wordsPattern(['car', '北海', 'c++', ' ']));
  expect(Array.from(marks, ({ start, end }) => text.slice(start, end))).toEqual(['CAR', 'c++', '北海']);
});

test('the best stretch is where different words meet, and not the first match', () => {
  const text = `${'The code, again. '.repeat(500)}${'Nothing. '.repeat(50)}The code of the lockers is 7.`;
  const best = bestStretchIn(text, wordsPattern(['code', 'lockers']))!;
  expect(text.slice(best.start, best.end)).toBe('code of the lockers');
});

test('marks a pasted phrase of thousands of words', () => {
  const phrase = Array.from({ length: 5000 }, (_, index) => `w${index % 7}’😀`).join(' ');
  const text = `Before. ${phrase} After.`;
  const whole = [{ start: 8, end: 8 + phrase.length }];
  expect([...marksIn(text, phrase.toUpperCase())]).toEqual(whole);
  expect([...marksIn(text, wordsPattern([phrase]))]).toEqual(whole);
  expect([...marksIn(text, `Other ${phrase}`)]).toEqual([]);
});
