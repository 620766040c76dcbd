import { describe, expect, it } from 'vitest';
import { redactionMark } from '#contracts';
import { isSameStatement, masksAround, rangeAfterMasking } from './statement-places.js';

const sentences = [
  'Call 555-0101-0202-0303.',
  'I am vegan.',
  'My pin is 7 and I love jazz.',
  'I live in Lisbon.',
  'Ask 555-0101-0202-0303!',
];

function placesOf(parts: readonly string[]) {
  const text = parts.join(' ');
  return parts.map((part, index) => {
    const start = parts.slice(0, index).join(' ').length + Math.sign(index);
    const ref = { tag: '1', revision: 2, start, end: start + part.length, textLength: text.length };
    return { ref, text, masks: masksAround(text, ref) };
  });
}

const masked = (secrets: readonly string[]) =>
  sentences.map((sentence) =>
    secrets.reduce((text, secret) => text.replaceAll(secret, redactionMark), sentence),
  );

describe.each([
  [['Call 555-0101-0202-0303']],
  [['Ask 555']],
  [['555-0101-0202-0303']],
  [['7']],
  [['555-0101-0202-0303', 'jazz']],
  [['Lisbon', 'Call']],
])('after %j is redacted', (secrets) => {
  it('a decision names the statement that it named, and no other', () => {
    const now = placesOf(masked(secrets));
    const matches = placesOf(sentences).map((named) =>
      now.flatMap(({ ref, masks }, index) => (isSameStatement(named.ref, ref, masks) ? index : [])),
    );
    expect(matches).toEqual([[0], [1], [2], [3], [4]]);
  });

  it('a marked range is found again, or not at all', () => {
    const now = placesOf(masked(secrets));
    const found = placesOf(sentences).map(({ ref }) => rangeAfterMasking(now[0].text, ref));
    const expected = now.map(({ ref: { start, end } }, index) => found[index] && { start, end });
    expect(found).toEqual(expected);
    expect(now[0].text.split(redactionMark).length > 2 || !found.includes(undefined)).toBe(true);
  });
});
