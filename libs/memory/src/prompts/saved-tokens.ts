import type { Selection } from '#context';
import type { ConversationState } from '#conversation';
import { counterFor } from '#messages';

/**
 * The tokens of the history that a prompt leaves out, less those of the summaries and recalled messages that it
 * holds in their place. Instructions, tools, pins, memories and documents would go with the whole history too, so
 * they count on neither side. No turn is read: the transcript's cumulative counts are scaled to the model's tokenizer.
 */
export function savedTokensOf({ transcript }: ConversationState, selection: Selection): number {
  const { latestTurn, turns = [], summaries = [], recalled = [], corrections = [] } = selection;
  const inPlace: { tokens: number }[] = [...summaries, ...recalled, ...corrections];
  let replacedTokens = transcript.tokensThrough(latestTurn);
  // Whole turns cancel out exactly, whatever the format adds to them. A shortened one stands in for its original.
  if (selection.stubs || selection.leftOut) inPlace.push(...turns);
  else
    for (const { firstTurn, lastTurn } of turns) replacedTokens -= transcript.tokensIn(firstTurn, lastTurn);
  if (replacedTokens <= 0) return 0;
  const inPlaceTokens = inPlace.reduce((sum, { tokens }) => sum + tokens, 0);
  return Math.max(0, Math.round(replacedTokens * counterFor(selection).margin) - inPlaceTokens);
}
