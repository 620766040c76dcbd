import type { Match } from './match.js';

/** Against 1 for the best match by keywords, so that likeness alone never beats an exact code or name. */
const vectorWeight = 0.95;
/** The contrasts from which vectors get their full weight in a ranking, and make a strong match by themselves. */
const fullContrast = { weight: 0.25, strength: 0.5 };
const leastWeightShare = 0.1;
/** With fewer matches there is no telling what a typical one is. */
const fewestForContrast = 16;

/**
 * How much of the gap between a typical match and an equal text the best match closes. Some text is always the
 * nearest, and models differ in how alike they find unrelated texts, so the similarity alone says little.
 */
function contrastOf(byVectors: readonly Match<unknown>[]): number {
  const best = byVectors[0]?.score ?? 0;
  const typical = byVectors.length < fewestForContrast ? 0 : byVectors[byVectors.length >> 1]!.score;
  return best > typical ? (best - typical) / (1 - typical) : 0;
}

/** From 0 to 1: how far the best match by vectors stands out. */
export function vectorStrength(byVectors: readonly Match<unknown>[]): number {
  return Math.min(1, contrastOf(byVectors) / fullContrast.strength);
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
  const weight =
    vectorWeight * Math.max(leastWeightShare, Math.min(1, contrastOf(byVectors) / fullContrast.weight));
  add(byVectors, weight, last && last.score < byVectors[0]!.score ? last.score : 0);
  return [...fused.values()].flatMap((matches) => [...matches.values()]).sort((a, b) => b.score - a.score);
}
