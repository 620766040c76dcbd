import type { Match } from './match.js';

/** Against 1 for the best match by keywords. */
const vectorWeight = 0.8;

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
  add(byVectors, vectorWeight, last && last.score < byVectors[0]!.score ? last.score : 0);
  return [...fused.values()].flatMap((matches) => [...matches.values()]).sort((a, b) => b.score - a.score);
}
