import { z } from 'zod';

/** Ascending, disjoint, inclusive runs of whole numbers: `[[1, 3], [7, 7]]` is 1, 2, 3 and 7. */
export const runsSchema = z.array(z.tuple([z.int(), z.int()]));
export type Run = [first: number, last: number];
export type Runs = Run[];

export interface TurnRange {
  readonly firstTurn: number;
  readonly lastTurn: number;
}

export function ascending(numbers: Iterable<number>): number[] {
  return [...numbers].sort((a, b) => a - b);
}

/** Sorts runs, and joins those that overlap or touch. */
export function mergeRuns(runs: Iterable<Readonly<Run>>): Runs {
  const merged: { first: number; last: number }[] = [];
  for (const [first, last] of [...runs].sort(([a], [b]) => a - b)) {
    const previous = merged.at(-1);
    if (previous && first <= previous.last + 1) previous.last = Math.max(previous.last, last);
    else merged.push({ first, last });
  }
  return merged.map(({ first, last }) => [first, last]);
}

export function toRuns(numbers: Iterable<number>): Runs {
  return mergeRuns(Array.from(numbers, (n) => [n, n] as const));
}

export function fromRuns(runs: Runs): number[] {
  const numbers: number[] = [];
  for (const [first, last] of runs) for (let number = first; number <= last; number++) numbers.push(number);
  return numbers;
}

export function runOf(range: TurnRange): Run {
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

export function runsOverlap(a: Runs, b: Runs): boolean {
  return a.some(([firstTurn, lastTurn]) => overlaps(b, { firstTurn, lastTurn }));
}

/** The highest number in the runs, or 0. */
export function lastOf(runs: Runs): number {
  const [, last = 0] = runs.at(-1) ?? [];
  return last;
}

export function hasNumber(runs: Runs, number: number): boolean {
  return runs.some(([first, last]) => first <= number && number <= last);
}

export function covers(range: TurnRange, turn: number): boolean {
  return range.firstTurn <= turn && turn <= range.lastTurn;
}
