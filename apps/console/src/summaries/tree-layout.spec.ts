import fc from 'fast-check';
import { expect, test } from 'vitest';
import { barsOf, lanesOf, overlaps, ticksOf, viewAround, viewShowing } from './tree-layout.js';

const placed = (firstTurn: number, turns: number, level: number) => ({
  summaryId: `${level}/${firstTurn}/${turns}`,
  firstTurn,
  lastTurn: firstTurn + turns - 1,
  level,
});

const axis = { firstTurn: 1, lastTurn: 100_000 };
const tree = [0, 1, 2, 3, 4, 5, 6].flatMap((level) => {
  const turns = 16 * 4 ** level;
  return Array.from({ length: Math.floor(100_000 / turns) }, (_, index) =>
    placed(1 + index * turns, turns, level),
  );
});
const lanes = lanesOf(tree);

test('at any zoom, each summary in view is in one bar, and a lane has few bars', () => {
  fc.assert(
    fc.property(fc.integer({ min: -500, max: 101_000 }), fc.integer({ min: 0, max: 17 }), (middle, power) => {
      const view = viewAround(middle, 2 ** power, axis.lastTurn);
      expect(view.firstTurn >= 1 && view.lastTurn <= axis.lastTurn).toBe(true);
      expect(ticksOf(view, 1000).length).toBeLessThanOrEqual(10);
      for (const lane of lanes) {
        const bars = barsOf(lane, view, 1000);
        expect(bars.length).toBeLessThanOrEqual(36);
        expect(bars.flatMap(({ items }) => items)).toEqual(lane.items.filter((item) => overlaps(item, view)));
      }
    }),
    { seed: 7, numRuns: 60 },
  );
});

test('a summary that is chosen gets a bar of its own', () => {
  for (const lane of lanes) {
    const item = lane.items.at(-1)!;
    const bars = barsOf(lane, viewShowing(item, axis, axis.lastTurn, 1000), 1000);
    expect(bars.map(({ items }) => items)).toContainEqual([item]);
  }
});

test('summaries of one level that overlap take separate lanes, under the higher level', () => {
  const [a, b, c, top] = [placed(1, 10, 0), placed(5, 10, 0), placed(11, 5, 0), placed(1, 15, 1)];
  expect(lanesOf([c, b, a, top]).map(({ items }) => items)).toEqual([[top], [a, c], [b]]);
});
