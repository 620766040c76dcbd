import type { Covers } from './cover.js';
import type { RecentTurns } from './recent-turns.js';

// A cut is the index of the first recent turn that is sent verbatim. Each function lists cuts from the earliest, and
// a prompt takes the first that fits. Turns only grow, so a cut that has failed keeps failing, and one that fits stays
// until it overflows. That keeps the provider's prompt cache valid, on any instance and with nothing stored.

/** The multiples of `stepTokens` in the cumulative count, from the oldest recent turn to just past the newest. */
function stepOffsets(recent: RecentTurns, stepTokens: number): number[] {
  const step = Math.max(1, Math.floor(stepTokens));
  const first = Math.ceil(recent.offsets[0]! / step);
  const last = Math.ceil(recent.offsets.at(-1)! / step);
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}

export function steppedCuts(recent: RecentTurns, stepTokens: number): number[] {
  return stepOffsets(recent, stepTokens).map((offset) => recent.indexAt(offset));
}

/** Stepped cuts, each moved back to where the summaries end. Only a summary wider than `lookBackTokens` is cut into. */
export function boundaryCuts(
  recent: RecentTurns,
  covers: Covers,
  { stepTokens, lookBackTokens }: { stepTokens: number; lookBackTokens: number },
): number[] {
  return stepOffsets(recent, stepTokens).flatMap((offset) => {
    const cut = recent.indexAt(offset);
    const boundary = covers.boundaryAt(recent.turnAt(cut));
    if (boundary.isCovered && offset - recent.offsetOf(boundary.turn) > lookBackTokens) return cut;
    const boundaryCut = recent.cutAt(boundary.turn);
    return boundaryCut < 0 ? [] : boundaryCut;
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

/** The cuts, distinct and ascending. Cuts that keep three turns or one follow in case a step would leave none. */
export function cutsToTry(recent: RecentTurns, cuts: readonly number[]): number[] {
  const steps = [...new Set(cuts)].filter((cut) => cut < recent.count).sort((a, b) => a - b);
  return [...steps, ...shrinkingCuts(recent, 3, 0.5).filter((cut) => cut > (steps.at(-1) ?? -1))];
}
