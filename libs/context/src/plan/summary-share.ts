import type { Transcript } from '#conversation';
import { stepShare } from './layouts.js';

/** A line of a summary tells more than a turn of its size, so summaries get most of a small room. */
const mostShare = 2 / 3;
const leastShare = 0.4;

/** Past their first tokens, summaries get only a quarter of further room: recent turns then matter more. */
const firstTokens = 3300;
const furtherShare = 0.25;

/** So many turns should pass between two moves of the cut. Nine tenths of all tokens then come from the provider's cache. */
const turnsPerStep = 13;

/** The share changes in these steps, because each change misses that cache once. */
const shareSteps = 24;

/** The mean size of the earlier turns. It is taken anew only when their number has doubled. */
export function typicalTurnTokens(transcript: Transcript, latestTurn: number): number {
  const turns = 2 ** Math.floor(Math.log2(Math.max(1, latestTurn - 1)));
  return transcript.tokensThrough(turns) / turns;
}

/** What summaries get of the room for history, where a turn has about `turnTokens`. */
export function summaryTokensOf(historyTokens: number, turnTokens: number): number {
  const besideTurns = 1 - (turnsPerStep * turnTokens) / stepShare / Math.max(1, historyTokens);
  const share = Math.min(mostShare, Math.max(leastShare, Math.round(shareSteps * besideTurns) / shareSteps));
  return Math.floor(Math.min(share * historyTokens, firstTokens + furtherShare * historyTokens));
}
