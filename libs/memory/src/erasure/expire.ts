import { erase, fromRuns, type Proposed, type Runs, turnExpiry } from '#conversation';
import type { EventLog } from '#store';
import type { Conversation } from '../conversations/conversation.js';
import { messageIdsOf, withQuotes } from './erase-quotes.js';
import { expiredInputs } from './input-scan.js';
import { QuoteIndex } from './quote-index.js';
import { repairsAbout } from './repairs-about.js';

/** Does the long reading while others can still write, and gives the decision that expires what is due. */
export async function prepareExpiry(
  log: EventLog,
  conversation: Conversation,
  { expiredTurns, keepSummaries }: { expiredTurns: () => Runs; keepSummaries?: boolean },
): Promise<() => Promise<Proposed[]>> {
  const { state } = conversation;
  await QuoteIndex.of(log, conversation, 'tools');
  return async () => {
    const turns = expiredTurns();
    const lastTurn = turns.at(-1)?.[1];
    if (lastTurn === undefined) return [];
    const expiry = {
      ...turnExpiry(state, { turns, keepSummaries }, await repairsAbout(conversation, turns)),
      ...(await expiredInputs(log, conversation, lastTurn)),
    };
    const index = await QuoteIndex.of(log, conversation, 'tools');
    const ids = messageIdsOf(state, fromRuns(turns));
    const erasure = await withQuotes(conversation, expiry, { index, ids, keepSummaries });
    // A wrong clock may have been corrected during those reads, and an erasure cannot be undone.
    const isStillDue = (expiredTurns().at(-1)?.[1] ?? 0) >= lastTurn;
    return isStillDue ? erase(state, erasure) : [];
  };
}
