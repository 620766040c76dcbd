import type { Turn } from '#conversation';
import type { SummaryAllowance } from '../caches/known-sizes.js';
import type { LongTurn } from './recent-turns.js';

/** Conversion can make turns smaller than they are stored, so more is fetched than seems to fit. */
export const overfetch = 1.25;

/** Shares of the room, which is the budget less the instructions, tools and pins. */
export const shares = {
  /** What hard rules may take, however little the summaries get. */
  rules: 0.6,
  /** The same beside recall, or before a turn that does not fit whole. */
  rulesBesideMore: 0.4,
  /** What stated preferences may take beside recall. */
  preferences: 0.2,
  /** What may go to the quotes that repairs require. */
  required: 0.9,
  /** The summaries before a turn that does not fit whole. */
  summariesBeforeLongTurn: 0.2,
  /** Old turns whose summary is invalid or missing. */
  uncovered: 0.25,
  recall: 0.9,
  /** The block of the user's memories. A query finds what it needs of them by itself, so recall leaves it less. */
  memories: 0.25,
  memoriesBesideRecall: 0.1,
  /** Beside recall, the turns that no summary covers yet. */
  unsummarized: 0.3,
} as const;

/** How far the cut moves at once, as a share of the room for turns. Each move misses the provider's cache once. */
export const stepShare = 0.7;

/** A turn as its opening message, a work log, older exchanges as stubs, and its newest exchanges whole. */
export interface TurnCut {
  readonly long: LongTurn;
  /** The id of the message from which the exchanges are whole. */
  readonly wholeFrom: number;
  readonly workLog: SummaryAllowance;
  readonly stubTokens: number;
  /** Where set, the turn gets this share of the room that the summaries leave, and its newest exchange is cut to fit. */
  readonly squeezedTo?: number;
}

/** One way to fill a prompt. Sizes are in the model's tokens. */
export interface Layout extends SummaryAllowance {
  /** The recent turns from this index on go verbatim, if they are within `recentTokens`. */
  readonly cut: number;
  readonly recentTokens: number;
  readonly uncovered: readonly Turn[];
  readonly uncoveredTokens: number;
  /** Where set, the tool results of the recent turns are cut to this many stored tokens a message. */
  readonly resultTokens?: number;
  /** The turn before the cut, or else the latest, where it goes in shortened. */
  readonly shortened?: TurnCut;
  /** The room that it must leave to recall. */
  readonly reservedTokens?: number;
  /** The room that it must leave to the turns after the shortened one, even before there are any. */
  readonly nextTurnTokens?: number;
}

export interface SpaceEstimate {
  readonly roomTokens: number;
  /** The model's tokens for each stored one. */
  readonly margin: number;
  readonly latestTokens: number;
  readonly documentTokens: number;
  /** The same for every query, so that no query moves the cut. 0 without one. */
  readonly recallTokens: number;
}

export const noAllowance: SummaryAllowance = {
  summaries: [],
  summaryTokens: 0,
  ruleTokens: 0,
  preferenceTokens: 0,
  requiredTokens: 0,
};

export function verbatimLayout(cut: number): Layout {
  return { ...noAllowance, cut, recentTokens: Infinity, uncovered: [], uncoveredTokens: 0 };
}

/** The same summaries in no more than `tokens`. */
export function withinTokens<Allowance extends SummaryAllowance>(
  allowance: Allowance,
  tokens: number,
): Allowance {
  const { summaryTokens, ruleTokens, preferenceTokens, requiredTokens } = allowance;
  return {
    ...allowance,
    newer: undefined,
    summaryTokens: Math.min(summaryTokens, tokens),
    ruleTokens: Math.min(ruleTokens, tokens),
    preferenceTokens: Math.min(preferenceTokens, tokens),
    requiredTokens: Math.min(requiredTokens, tokens),
  };
}
