import { hasErrorCode } from '#contracts';
import {
  invalidateSwept,
  type Proposed,
  rebuildSwept,
  repairsToRetry,
  type Runs,
  type Sweep,
  type SweepFilter,
  toRuns,
} from '#conversation';
import { type Change, type Conversation, settingsOf } from '../core/index.js';
import { findStanding, patternOf } from '../diagnosis/find-phrase.js';
import { retryEvents } from '../repair/repair-events.js';
import type { SweepWords } from './sweep-log.js';

// The rules are in libs/conversation. These functions read the text that they need.

/** Reads what it can before the conversation's lock is taken, and answers the decision. */
export async function decisionFor(
  conversation: Conversation,
  sweep: Sweep & SweepFilter,
  { reason, text }: SweepWords,
): Promise<Change['decide']> {
  const { state } = conversation;
  if (sweep.action === 'invalidate') return () => invalidateSwept(state, sweep, reason);
  const phrase =
    text === undefined ? undefined : { text: text.trim(), saidIn: await turnsSaying(conversation, text) };
  return async () => {
    const repair = rebuildSwept(state, sweep, { reason, phrase });
    return repair.length === 0 ? [] : [...repair, ...(await retries(conversation, sweep))];
  };
}

async function turnsSaying(conversation: Conversation, text: string): Promise<Runs> {
  return toRuns((await findStanding(conversation, patternOf(text))).turns);
}

async function retries(conversation: Conversation, filter: SweepFilter): Promise<Proposed[]> {
  const events: Proposed[] = [];
  for (const failed of repairsToRetry(conversation.state, filter)) {
    try {
      events.push(...(await retryEvents(conversation, failed, await settingsOf(conversation))));
    } catch (error) {
      // Its checks can no longer be met. It stays failed, and a retry by hand says why.
      if (!hasErrorCode(error, 'invalid_request') && !hasErrorCode(error, 'source_changed')) throw error;
    }
  }
  return events;
}
