import { indexOfMessage, type Transcript } from '#conversation';
import type { RecalledMessage } from '../request.js';
import { sum } from '../sum.js';
import { overfetch } from './layouts.js';
import type { RecentTurns } from './recent-turns.js';

const charactersPerToken = 4;

/** The best hits that could fit in `roomTokens` of stored tokens, and spares for those that turn out not to. */
export function recallCandidates(
  transcript: Transcript,
  recent: RecentTurns,
  hits: readonly RecalledMessage[],
  roomTokens: number,
): RecalledMessage[] {
  const candidates: RecalledMessage[] = [];
  let left = overfetch * roomTokens;
  for (const hit of hits) {
    if (left <= 0) break;
    const { turn, messageId, revision, passages } = hit;
    const messages = turn >= 1 && turn < recent.latest.turn ? (transcript.get(turn)?.messages ?? []) : [];
    const entry = messages[indexOfMessage(messageId, messages)];
    // It may have been edited or erased since the search.
    if (entry?.revision !== revision || entry.erased) continue;
    const tokens = passages
      ? sum(passages, ([start, end]) => end - start) / charactersPerToken
      : entry.tokens;
    if (tokens > overfetch * roomTokens) continue;
    candidates.push(hit);
    // A recent hit may be in the prompt anyway, and a large one may not fit after all.
    if (turn < recent.turnAt(0)) left -= Math.min(tokens, roomTokens / 8);
  }
  return candidates;
}
