import fc from 'fast-check';
import { expect, it } from 'vitest';
import { MergedSegments } from './merged-segments.js';
import { Segment } from './segment.js';

const term = 7;

/** Each message has the owner's number as its turn. */
function segmentOf(owner: number, size: number) {
  const facts = { traits: 0, speaker: 0, fingerprint: 0, wordCount: 1, counts: new Map([[term, 1]]) };
  return Segment.of(
    Array.from({ length: size }, (_, n) => ({ revision: n, holder: n, turn: owner, ...facts })),
  );
}

function mergeAll(merged: MergedSegments<number>) {
  while (merged.mergeStep());
  return merged.list(() => true);
}

it('holds each message of each owner once, after any additions and removals', () => {
  const change = fc.record({
    owner: fc.nat(60),
    sizes: fc.array(fc.constantFrom(0, 3, 40, 512), { maxLength: 2 }),
  });
  fc.assert(
    fc.property(fc.array(change, { minLength: 40, maxLength: 120 }), (changes) => {
      const merged = new MergedSegments<number>();
      const expected = new Map<number, number>();
      for (const [step, { owner, sizes }] of changes.entries()) {
        merged.remove(owner);
        if (sizes.length > 0)
          merged.add(
            owner,
            sizes.map((size) => segmentOf(owner, size)),
          );
        expected.set(
          owner,
          sizes.reduce((sum, size) => sum + size, 0),
        );
        if (step % 3 === 0) merged.mergeStep();
      }
      const found = new Map([...expected.keys()].map((owner) => [owner, 0]));
      for (const { segment, owners } of mergeAll(merged)) {
        expect(owners).toEqual([...segment.turns]);
        expect(segment.messagesWith(term)).toBe(segment.size);
        for (const owner of owners) found.set(owner, found.get(owner)! + 1);
      }
      expect(found).toEqual(expected);
    }),
    { seed: 15, numRuns: 15 },
  );
});

it('keeps few segments as small conversations come one by one', () => {
  const merged = new MergedSegments<number>();
  for (let owner = 0; owner < 1000; owner++) {
    merged.add(owner, [segmentOf(owner, 4)]);
    mergeAll(merged);
  }
  expect(mergeAll(merged).length).toBeLessThan(35);
});
