import type { Match } from './match.js';

export const vectorWeights = {
  /** Against 1 for the best match by keywords. */
  best: 0.8,
  /** A match stands out fully when it has closed this share of the gap between a typical match and an equal text. */
  fullContrast: 0.3,
};
/** With fewer matches there is no telling what a typical one is. */
const fewestForContrast = 16;
const leastStrength = 0.1;

/**
 * From 0 to 1: how far the best match by vectors stands out. Some text is always the nearest, and models differ
 * in how alike they find unrelated texts, so the similarity alone says little.
 */
export function vectorStrength(byVectors: readonly Match<unknown>[]): number {
  const best = byVectors[0]?.score ?? 0;
  const typical = byVectors.length < fewestForContrast ? 0 : byVectors[byVectors.length >> 1]!.score;
  return best > typical ? Math.min(1, (best - typical) / (1 - typical) / vectorWeights.fullContrast) : 0;
}

/**
 * One ranking from two, each given best first and cut to `limit`. Scores are scaled and added: fusing ranks would
 * forget that one rare word matched far better than all the rest.
 */
export function fuse<Source>(
  byKeywords: readonly Match<Source>[],
  byVectors: readonly Match<Source>[],
  limit: number,
): Match<Source>[] {
  const fused = new Map<Source, Map<number, Match<Source>>>();
  const add = (matches: readonly Match<Source>[], weight: number, floor: number): void => {
    for (const match of matches) {
      if (match.score <= floor) return;
      const ofSource = fused.get(match.source) ?? new Map<number, Match<Source>>();
      const share = (weight * (match.score - floor)) / (matches[0]!.score - floor);
      ofSource.set(match.revision, { ...match, score: share + (ofSource.get(match.revision)?.score ?? 0) });
      fused.set(match.source, ofSource);
    }
  };
  add(byKeywords, 1, 0);
  // Models differ in how alike they find unrelated texts, so the last of a full list stands for "unrelated".
  const last = byVectors[limit - 1];
  const weight = vectorWeights.best * Math.max(leastStrength, vectorStrength(byVectors));
  add(byVectors, weight, last && last.score < byVectors[0]!.score ? last.score : 0);
  return [...fused.values()].flatMap((matches) => [...matches.values()]).sort((a, b) => b.score - a.score);
}
