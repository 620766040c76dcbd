import type { Match } from './match.js';

/** What a turn's other messages add to its best one, which keeps a long tool loop from winning by its length. */
const furtherMessageShare = 0.5;

/** An answer often repeats no word of its question, so each turn passes a share of its score to those nearby. */
const shareByDistance = [
  [-2, 0.14],
  [-1, 0.35],
  [0, 1],
  [1, 0.45],
  [2, 0.18],
] as const;

/** The turns in and around the matches, which come best first. Of equal turns the newer comes first. */
export function rankTurns(matches: readonly Match<unknown>[]): number[] {
  const weights = new Map<number, number>();
  const scores = new Map<number, number>();
  for (const { turn, score } of matches) {
    const weight = weights.get(turn) ?? 1;
    weights.set(turn, weight * furtherMessageShare);
    for (const [distance, share] of shareByDistance) {
      scores.set(turn + distance, (scores.get(turn + distance) ?? 0) + share * weight * score);
    }
  }
  return [...scores]
    .filter(([turn]) => turn >= 1)
    .sort(([turnA, a], [turnB, b]) => b - a || turnB - turnA)
    .map(([turn]) => turn);
}
