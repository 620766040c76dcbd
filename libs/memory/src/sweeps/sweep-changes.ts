import { hasErrorCode } from '#contracts';
import {
  failedRepairsIn,
  invalidateSwept,
  type Proposed,
  rebuildSwept,
  type Repair,
  type Runs,
  type Sweep,
  type SweepFilter,
  toRuns,
} from '#conversation';
import { type Change, type Conversation, settingsOf } from '../core/index.js';
import { findStanding } from '../diagnosis/find-phrase.js';
import { Phrase } from '../diagnosis/phrase.js';
import { retryEvents } from '../repair/repair-events.js';
import { repairContentOf } from '../repair/repair-view.js';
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
    const failed = failedRepairsIn(state, sweep);
    const repeats: Repair[] = [];
    for (const repair of failed)
      if (await requiresOnly(conversation, repair, phrase?.text)) repeats.push(repair);
    const events = rebuildSwept(state, sweep, { reason, phrase, repeats });
    const others = failed.filter((repair) => !repeats.includes(repair));
    return events.length === 0 ? [] : [...events, ...(await retries(conversation, others))];
  };
}

/** Whether the repair's checks ask for nothing, or only that `text` be left out. */
async function requiresOnly(
  conversation: Conversation,
  repair: Repair,
  text: string | undefined,
): Promise<boolean> {
  const { mustInclude, mustNotInclude } = await repairContentOf(conversation, repair);
  return (
    repair.caseRetired ?? (mustInclude.length === 0 && mustNotInclude.every((phrase) => phrase === text))
  );
}

async function turnsSaying(conversation: Conversation, text: string): Promise<Runs> {
  return toRuns((await findStanding(conversation, new Phrase(text))).turns);
}

async function retries(conversation: Conversation, repairs: readonly Repair[]): Promise<Proposed[]> {
  const events: Proposed[] = [];
  for (const failed of repairs) {
    try {
      events.push(...(await retryEvents(conversation, failed, await settingsOf(conversation))));
    } catch (error) {
      // Its checks can no longer be met. It stays failed, and a retry by hand says why.
      if (!hasErrorCode(error, 'invalid_request', 'source_changed')) throw error;
    }
  }
  return events;
}
