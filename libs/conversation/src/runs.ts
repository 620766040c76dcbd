import { z } from 'zod';

/** Ascending, disjoint, inclusive runs of whole numbers: `[[1, 3], [7, 7]]` is 1, 2, 3 and 7. */
export const runsSchema = z.array(z.tuple([z.int(), z.int()]));
export type Runs = z.infer<typeof runsSchema>;

export interface TurnRange {
  readonly firstTurn: number;
  readonly lastTurn: number;
}

export function ascending(numbers: Iterable<number>): number[] {
  return [...numbers].sort((a, b) => a - b);
}

export function mergeRuns(runs: Iterable<readonly [number, number]>): Runs {
  const merged: Runs = [];
  for (const [first, last] of [...runs].sort((a, b) => a[0] - b[0])) {
    const previous = merged.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else merged.push([first, last]);
  }
  return merged;
}

export function toRuns(numbers: Iterable<number>): Runs {
  return mergeRuns(Array.from(numbers, (n) => [n, n] as const));
}

export function fromRuns(runs: Runs): number[] {
  const numbers: number[] = [];
  for (const [first, last] of runs) for (let number = first; number <= last; number++) numbers.push(number);
  return numbers;
}

export function runOf(range: TurnRange): [number, number] {
  return [range.firstTurn, range.lastTurn];
}

/** The parts of `range` that `runs` leave out. */
export function gapsIn(range: TurnRange, runs: Runs): Runs {
  const gaps: Runs = [];
  let next = range.firstTurn;
  for (const [first, last] of runs) {
    if (first > range.lastTurn) break;
    if (first > next) gaps.push([next, first - 1]);
    next = Math.max(next, last + 1);
  }
  if (next <= range.lastTurn) gaps.push([next, range.lastTurn]);
  return gaps;
}

export function overlaps(runs: Runs, range: TurnRange): boolean {
  return runs.some(([first, last]) => first <= range.lastTurn && last >= range.firstTurn);
}

export function hasNumber(runs: Runs, number: number): boolean {
  return runs.some(([first, last]) => first <= number && number <= last);
}

export function covers(range: TurnRange, turn: number): boolean {
  return range.firstTurn <= turn && turn <= range.lastTurn;
}
