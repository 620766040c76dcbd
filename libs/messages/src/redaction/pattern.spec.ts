import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { maskJson, maskMessage, maskText, Pattern } from '../index.js';
import { assistant, imageBlock, messageOf, text, user } from '../testing/samples.js';

const loose = (sought: string) => new Pattern(sought, { loose: true });

describe('a loose pattern', () => {
  it.each([
    ['4111 1111 1111 1111', '4111111111111111'],
    ['4111111111111111', '4111-1111\u20131111\u22121111'],
    ['4111-1111', '4111\u00a0\n\t1111'],
    ['4111 1111', '４１１１\u3000１１１１'],
    ['password', 'pass\u00adwo\u200brd'],
    ['josé', 'JOSE\u0301'],
    ['Vie\u0302\u0323t', 'VIỆT'],
    ['straße', 'STRASSE'],
    ['οδυσσευς', 'ΟΔΥΣΣΕΥΣ'],
    ['istanbul', 'İSTANBUL'],
    ['한국', '한국'.normalize('NFD')],
    ['ガス', 'ｶﾞｽ'],
    ['office', 'oﬃce'],
    ['ann', '𝐀𝐧𝐧'],
  ])('finds %s in %s, and masks no more than that', (sought, written) => {
    expect(maskText(`É - ${written} - é`, loose(sought))).toBe('É - [redacted] - é');
    expect(maskText(written, sought)).toBeUndefined();
  });

  it('does not ignore accents or other punctuation', () => {
    expect(maskText('José, Jose\u0301, 41.11', loose('jose'))).toBeUndefined();
    expect(maskText('41.11', loose('4111'))).toBeUndefined();
  });

  it('has nothing to look for in spaces and dashes', () => {
    expect(loose(' - ').isEmpty).toBe(true);
    expect(maskText('a - b', loose(' - '))).toBeUndefined();
  });

  it('reaches escaped JSON, numbers and text that is split over parts', () => {
    const nested = (card: unknown, number: unknown) => JSON.stringify([JSON.stringify({ card, number })]);
    expect(maskJson(nested('4111\n1111', 41111111), loose('4111-1111'))).toBe(
      nested('[redacted]', '[redacted]'),
    );
    const split = messageOf('anthropic', assistant([text('Ann-'), text(' SMITH called.')]));
    expect(JSON.parse(maskMessage(split, loose('ann smith'))!.json)).toEqual(
      assistant([text('[redacted]'), text(' called.')]),
    );
  });

  it('matches base64 exactly, so that chance costs no image', () => {
    const image = messageOf('anthropic', user([imageBlock(`aNnA${'Ab1/'.repeat(200)}`)]));
    expect(maskMessage(image, loose('anna'))).toBeUndefined();
    expect(maskMessage(image, loose('aNnA'))?.json).toContain('[redacted]');
  });

  it('never leaves the text behind', () => {
    const unit = fc.constantFrom(...Array.from('aAeEsß -\u0301é[]\\"█ﬃf😀'));
    fc.assert(
      fc.property(fc.string({ unit }), fc.string({ unit, minLength: 1, maxLength: 3 }), (value, sought) => {
        const pattern = loose(sought);
        expect(pattern.occursIn(maskText(value, pattern) ?? value)).toBe(false);
      }),
      { seed: 5, numRuns: 5000 },
    );
  });
});

describe('a long pattern', () => {
  it('is found wherever the built-in search finds it', () => {
    const piece = fc.constantFrom('a'.repeat(33), 'a', 'b', 'ab'.repeat(17));
    const joined = (minLength: number, maxLength: number) =>
      fc.array(piece, { minLength, maxLength }).map((pieces) => pieces.join(''));
    fc.assert(
      fc.property(joined(8, 30), joined(2, 4), (value, sought) => {
        expect(new Pattern(sought).spansIn(value).map(({ start }) => start)).toEqual(
          Array.from(value.matchAll(new RegExp(sought, 'g')), ({ index }) => index),
        );
      }),
      { seed: 6, numRuns: 2000 },
    );
  });

  it.each([false, true])('reads each character a few times, however it repeats (loose: %s)', (isLoose) => {
    const pattern = new Pattern(`${'a'.repeat(500)}b${'a'.repeat(500)}`, { loose: isLoose });
    const value = 'a'.repeat(10_000);
    const reads = vi.spyOn(String.prototype, 'charCodeAt');
    const spans = pattern.spansIn(value);
    const count = reads.mock.calls.length;
    reads.mockRestore();
    expect(spans).toEqual([]);
    expect(count).toBeGreaterThan(value.length);
    expect(count).toBeLessThan(8 * value.length);
  });
});
