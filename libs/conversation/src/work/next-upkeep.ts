import { z } from 'zod';
import type { Retention, Settings } from '#contracts';
import { isInFuture } from '../clock-skew.js';
import {
  expiredTurns,
  expiryDueAt,
  type ExpiryTime,
  firstSeenFor,
  sweepIntervalMs,
} from '../erasure/retention.js';
import { endRepairs } from '../repair/end-repair.js';
import { lastOf } from '../runs.js';
import type { ConversationState } from '../state/state.js';
import { dueSummaries } from './due-summaries.js';
import { nextSummary, type Work } from './next-work.js';

const minGraceMs = 3000;

/** What expiry has observed and no event records. Losing it only starts a wait again. */
export const upkeepMemoSchema = z.object({
  sighting: z.object({ historyRevision: z.int(), at: z.number() }).optional(),
  /** Since when expiry has been waiting for the summary that reads this turn. */
  grace: z.object({ turn: z.int(), since: z.number() }).optional(),
});

export type UpkeepMemo = z.infer<typeof upkeepMemoSchema>;

export interface Upkeep {
  /** What to do now. */
  readonly work?: Exclude<Work, { kind: 'summarize' }>;
  /** With nothing to do now, when to look again. */
  readonly dueAt?: number;
  /** For the next call. */
  readonly memo: UpkeepMemo;
}

/** The next piece of the work that needs no model, and so must go on while a model hangs. */
export function nextUpkeep(
  state: ConversationState,
  settings: Settings,
  now: number,
  memo: UpkeepMemo,
): Upkeep {
  const { retention } = settings;
  if (endRepairs(state).length > 0) return { work: { kind: 'endRepairs' }, memo };
  if (!retention) return { memo: {} };

  const sighting = firstSeenFor(state, { now, sighting: memo.sighting });
  const dueAt = expiryDueAt(state, retention, { now, sighting });
  if (dueAt === undefined || dueAt > now) return { dueAt, memo: { sighting } };

  const turn = retention.keepSummaries ? firstAwaitingSummary(state, settings, { now, sighting }) : undefined;
  if (turn === undefined) return { work: { kind: 'expire', sighting }, memo: { sighting } };

  const grace = memo.grace && !isInFuture(memo.grace.since, now) ? memo.grace : { turn, since: now };
  const graceEndsAt = grace.since + graceMs(retention);
  if (now < graceEndsAt) return { dueAt: graceEndsAt, memo: { sighting, grace } };
  // If the summarizer made progress during the wait, spare the turns that it has yet to read. If not, expire them.
  const beforeTurn = turn > grace.turn ? turn : undefined;
  return { work: { kind: 'expire', sighting, beforeTurn }, memo: { sighting } };
}

/** How long expiry waits for a summary that is meant to outlive its turns. */
function graceMs(retention: Retention): number {
  return Math.max(minGraceMs, sweepIntervalMs(retention));
}

/** The first turn of the earliest summary that could be made now, and would read a turn that is due to expire. */
function firstAwaitingSummary(
  state: ConversationState,
  settings: Settings,
  time: ExpiryTime,
): number | undefined {
  if ((nextSummary(state, settings, time.now)?.dueAt ?? Infinity) > time.now) return undefined;
  let first = Infinity;
  for (const { summaryId, inputIds, firstTurn } of dueSummaries(state, settings)) {
    const isNew = summaryId === undefined;
    // A new roll-up reads only summaries.
    if (isNew && inputIds.length > 0) continue;
    first = Math.min(first, firstTurn);
    // New leaves come in the order of their turns.
    if (isNew) break;
  }
  const lastExpired = lastOf(expiredTurns(state, settings.retention, time));
  return first <= lastExpired ? first : undefined;
}
