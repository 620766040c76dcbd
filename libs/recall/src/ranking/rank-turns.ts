import type { Match } from './match.js';

/** Each further match in a turn counts this share of the one before, so that a long tool loop cannot win by length. */
const furtherMessageShare = 0.5;

/** An answer often repeats no word of its question, so each turn passes a share of its score to those nearby. */
const shareByDistance = [
  { distance: -2, share: 0.14 },
  { distance: -1, share: 0.35 },
  { distance: 0, share: 1 },
  { distance: 1, share: 0.45 },
  { distance: 2, share: 0.18 },
];

/** The turns in and around the matches, which come best first. Of equal turns the newer comes first. */
export function rankTurns(matches: readonly Match<unknown>[]): number[] {
  const weights = new Map<number, number>();
  const scores = new Map<number, number>();
  for (const { turn, score } of matches) {
    const weight = weights.get(turn) ?? 1;
    weights.set(turn, weight * furtherMessageShare);
    for (const { distance, share } of shareByDistance) {
      scores.set(turn + distance, (scores.get(turn + distance) ?? 0) + share * weight * score);
    }
  }
  return [...scores]
    .filter(([turn]) => turn >= 1)
    .sort(([turnA, a], [turnB, b]) => b - a || turnB - turnA)
    .map(([turn]) => turn);
}
