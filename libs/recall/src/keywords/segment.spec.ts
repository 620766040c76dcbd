import fc from 'fast-check';
import { expect, it } from 'vitest';
import { countBits, maxCount, Segment } from './segment.js';

const term = fc.constantFrom(0, 1, 7, 2 ** 31, 2 ** 32 - 1);
const message = fc.record({
  revision: fc.nat(),
  holder: fc.nat(),
  turn: fc.nat(),
  traits: fc.nat(),
  speaker: fc.nat(),
  fingerprint: fc.nat(),
  wordCount: fc.nat(100_000),
  counts: fc.array(fc.tuple(term, fc.integer({ min: 1, max: 200 }))).map((pairs) => new Map(pairs)),
});

it('has the same bytes whether it was built at once or grew', () => {
  const property = fc.property(fc.array(fc.array(message)), (batches) => {
    const grown = batches.reduce((segment, batch) => segment.concat(Segment.of(batch)), Segment.empty);
    expect(grown.bytes).toEqual(Segment.of(batches.flat()).bytes);
  });
  fc.assert(property, { seed: 1 });
});

it('finds every term, however unevenly they spread', () => {
  const terms = fc.uniqueArray(fc.oneof(fc.nat(500), fc.nat(2 ** 32 - 2)), {
    minLength: 200,
    maxLength: 400,
  });
  const property = fc.property(terms, (held) => {
    const counts = new Map(held.map((each) => [each, 1]));
    const segment = Segment.of([{ ...fc.sample(message, { seed: 1, numRuns: 1 })[0]!, counts }]);
    const sought = held.flatMap((each) => [each, each + 1]);
    expect(sought.filter((each) => segment.messagesWith(each) !== (counts.get(each) ?? 0))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

it('reads from its bytes which messages have a term, and how often', () => {
  const property = fc.property(fc.array(message), term, (messages, sought) => {
    const postings = new Segment(Segment.of(messages).bytes.slice()).postingsOf(sought);
    expect(Array.from(postings, (posting) => [posting >> countBits, posting & maxCount])).toEqual(
      messages.flatMap(({ counts }, place) =>
        counts.has(sought) ? [[place, Math.min(counts.get(sought)!, maxCount)]] : [],
      ),
    );
  });
  fc.assert(property, { seed: 1 });
});
