import type { Covers } from './cover.js';
import type { RecentTurns } from './recent-turns.js';

// A cut is an index into the recent turns. Each function lists cuts from the earliest, and a prompt takes the
// first that fits. Turns only grow, so a cut that has failed keeps failing, and one that fits stays until it
// overflows, on any instance and with nothing remembered.

/** The multiples of `stepTokens` in the cumulative count, from the oldest recent turn to just past the newest. */
function marks(recent: RecentTurns, stepTokens: number): number[] {
  const step = Math.max(1, Math.floor(stepTokens));
  const first = Math.ceil(recent.offsets[0]! / step);
  const last = Math.ceil(recent.offsets.at(-1)! / step);
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}

export function steppedCuts(recent: RecentTurns, stepTokens: number): number[] {
  return marks(recent, stepTokens).map((offset) => recent.indexAt(offset));
}

/** Stepped cuts, each moved back to where the summaries end. Only a summary wider than `reachTokens` is cut into. */
export function seamCuts(
  recent: RecentTurns,
  covers: Covers,
  { stepTokens, reachTokens }: { stepTokens: number; reachTokens: number },
): number[] {
  return marks(recent, stepTokens).flatMap((offset) => {
    const cut = recent.indexAt(offset);
    const seam = covers.seamAt(recent.turnAt(cut));
    if (seam.isCovered && offset - recent.offsetOf(seam.turn) > reachTokens) return cut;
    const seamCut = recent.cutAt(seam.turn);
    return seamCut < 0 ? [] : seamCut;
  });
}

/** Cuts that keep `turns` turns before the latest, and then a share of that each time, down to one. */
export function shrinkingCuts(recent: RecentTurns, turns: number, share: number): number[] {
  const cuts: number[] = [];
  for (let kept = Math.min(turns, recent.count); kept > 0; kept = Math.floor(kept * share)) {
    cuts.push(recent.count - kept);
  }
  return cuts;
}

/** Distinct and ascending, then ever fewer turns for when the next step would leave only the latest. */
export function ladder(recent: RecentTurns, cuts: readonly number[]): number[] {
  const steps = [...new Set(cuts)].filter((cut) => cut < recent.count).sort((a, b) => a - b);
  return [...steps, ...shrinkingCuts(recent, 3, 0.5).filter((cut) => cut > (steps.at(-1) ?? -1))];
}
