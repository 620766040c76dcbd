import type { Turn } from '#conversation';
import type { SummaryAllowance } from '../caches/known-sizes.js';
import { cutsToTry, steppedCuts } from './cuts.js';
import type { RecentTurns } from './recent-turns.js';

/** Shares of the room, which is the budget less the instructions, tools and pins. */
export const shares = {
  summaries: 0.4,
  /** Old turns whose summary is invalid or missing. */
  uncovered: 0.25,
  recall: 0.9,
  /** Beside recall, the turns that no summary covers yet. */
  unsummarized: 0.3,
  /** The turn before the latest, where it has to be shortened. */
  previous: 0.3,
} as const;

/** How far the cut moves at once, as a share of the room for turns. Each move misses the provider's cache once. */
export const stepShare = 0.7;

/** One way to fill a prompt up to its latest turn. Sizes are in the model's tokens. */
export interface Layout extends SummaryAllowance {
  /** The recent turns from this index on go verbatim, if they are within `recentTokens`. */
  readonly cut: number;
  readonly recentTokens: number;
  readonly uncovered: readonly Turn[];
  readonly uncoveredTokens: number;
  /** Where set, the tool results of the recent turns are cut to this many stored tokens a message. */
  readonly resultTokens?: number;
  /** Whether the turn before the latest goes in shortened. */
  readonly shortensPrevious?: boolean;
}

export interface SpaceEstimate {
  readonly roomTokens: number;
  /** The model's tokens for each stored one. */
  readonly margin: number;
  readonly latestTokens: number;
  readonly documentTokens: number;
  readonly recallTokens: number;
}

export function verbatimLayout(cut: number): Layout {
  const none = { summaries: [], summaryTokens: 0, ruleTokens: 0, uncovered: [], uncoveredTokens: 0 };
  return { cut, recentTokens: Infinity, ...none };
}

/** The whole history, where it could fit. */
export function wholeLayouts(recent: RecentTurns): Layout[] {
  return recent.isAll ? [verbatimLayout(0)] : [];
}

export function trimLayouts(recent: RecentTurns, { roomTokens, margin }: SpaceEstimate): Layout[] {
  const cuts = cutsToTry(recent, steppedCuts(recent, (stepShare * roomTokens) / margin));
  return [...wholeLayouts(recent), ...[...cuts, recent.count].map(verbatimLayout)];
}

export function windowLayouts(recent: RecentTurns): Layout[] {
  return recent.offsets.map((_, cut) => verbatimLayout(cut));
}
