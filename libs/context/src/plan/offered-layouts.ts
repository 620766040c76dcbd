import type { KnownLayouts } from '../caches/known-layouts.js';
import type { KnownSizes } from '../caches/known-sizes.js';
import { type Layout, overfetch, type SpaceEstimate } from './layouts.js';
import type { RecentTurns } from './recent-turns.js';

/** The layouts that assembly may choose from. */
export interface OfferedLayouts {
  /** The best first. */
  readonly layouts: readonly Layout[];
  /** Whether they go on to the layout that holds the least. If not, and none fits, the prompt is planned again. */
  readonly isComplete: boolean;
}

interface Sizes {
  readonly known: KnownSizes;
  readonly knownLayouts?: KnownLayouts;
  readonly counterKey: string;
  readonly amendedRevision: number;
  readonly recent: RecentTurns;
  readonly space: SpaceEstimate;
  /** The budget, less what is already counted exactly. */
  readonly mostTokens: number;
}

/** At index n, the tokens of the last n recent turns. The lists end once even the least is over the budget. */
function tokensOfLastTurns(sizes: Sizes): { least: number[]; likely: number[] } {
  const { known, space, mostTokens } = sizes;
  const { turns } = sizes.recent;
  const [least, likely] = [[0], [0]];
  for (let count = 0; count < turns.length && least[count]! <= mostTokens; count++) {
    const turn = turns[turns.length - 1 - count]!;
    const measured = known.earlierTurns.get(turn);
    least.push(least[count]! + (measured ?? 0));
    likely.push(likely[count]! + (measured ?? turn.tokens * space.margin));
  }
  return { least, likely };
}

/** The size of the layout's summaries, if they were fitted before. Assembly will then find their block too. */
function fittedTokensOf(
  layout: Layout,
  { known, knownLayouts, counterKey, amendedRevision }: Sizes,
): number | undefined {
  if (layout.summaries.length === 0) return 0;
  const cached = known.block(layout, amendedRevision);
  if (cached) return cached.tokens;
  const block = knownLayouts?.blockOf({ layout, amendedRevision, counterKey });
  if (block) known.keepBlock(layout, amendedRevision, block);
  return block?.tokens;
}

function hasOverflowed(
  layout: Layout,
  { knownLayouts, counterKey, amendedRevision, recent, mostTokens }: Sizes,
): boolean {
  const turns = recent.turns.slice(layout.cut);
  return (knownLayouts?.leastTokensOf({ layout, amendedRevision, counterKey }, turns) ?? 0) > mostTokens;
}

/**
 * Leaves out the layouts that need not be tried, so that their text is not fetched: the leading ones that cached sizes
 * show to be too large and, with `stopsEarly`, all after the first that is likely to fit.
 */
export function offeredLayouts(all: Iterable<Layout>, sizes: Sizes, stopsEarly: boolean): OfferedLayouts {
  const { recent, space, mostTokens } = sizes;
  const { least, likely } = tokensOfLastTurns(sizes);
  const spareTokens = space.roomTokens - space.documentTokens - space.latestTokens;
  const layouts: Layout[] = [];
  let last: Layout | undefined;
  for (const layout of all) {
    const { cut, recentTokens, resultTokens, shortened, uncovered, reservedTokens = 0 } = layout;
    if (recent.tokensFrom(cut) * space.margin > overfetch * recentTokens) continue;
    last = layout;
    const fittedTokens = fittedTokensOf(layout, sizes);
    const leastTokens = least[recent.count - cut] ?? Infinity;
    const maySkip = resultTokens === undefined && layouts.length === 0;
    if (maySkip && (leastTokens + (fittedTokens ?? 0) > mostTokens || hasOverflowed(layout, sizes))) continue;
    layouts.push(layout);
    if (!stopsEarly || shortened) continue;
    const turnTokens = likely[recent.count - cut] ?? Infinity;
    const olderTokens =
      (fittedTokens ?? layout.summaryTokens) + (uncovered.length > 0 ? layout.uncoveredTokens : 0);
    if (turnTokens <= recentTokens && turnTokens + olderTokens + reservedTokens <= spareTokens)
      return { layouts, isComplete: false };
  }
  return { layouts: layouts.length > 0 ? layouts : [last!], isComplete: true };
}
