import { z } from 'zod';
import type { Retention, Settings } from '#contracts';
import { isInFuture } from '../clock-skew.js';
import { expiredTurns, expiryDueAt, expiryIntervalMs, firstSeenFor } from '../erasure/retention.js';
import type { ExpiryTime } from '../erasure/retention.js';
import { lastOf } from '../runs.js';
import type { ConversationState } from '../state/state.js';
import { dueSummaries } from './due-summaries.js';
import { nextSummary } from './next-summary.js';

const minGraceMs = 3000;

/** What expiry has observed and no event records. Losing it only starts a wait again. */
export const expiryMemoSchema = z.object({
  /** The `FirstSeen` of turns whose recorded time lies in the future. Stored memos have it under this name. */
  sighting: z.object({ historyRevision: z.int(), at: z.number() }).optional(),
  /** Since when expiry has been waiting for the summary that reads this turn, and the `Progress` then. */
  grace: z.object({ turn: z.int(), message: z.int().optional(), since: z.number() }).optional(),
});

/** How far the summarizer has come. */
interface Progress {
  /** The first turn that it has yet to read. */
  readonly turn: number;
  /** Where the next span starts, while span summaries are due ahead of that turn's leaf. */
  readonly message?: number;
}

export interface NextExpiry {
  /** Absent if no turn will expire unless the conversation changes. */
  readonly dueAt?: number;
  /** This turn and those after it are spared. */
  readonly beforeTurn?: number;
  /** For the next call. */
  readonly memo: z.infer<typeof expiryMemoSchema>;
}

/** When turns next expire. It waits a short while for a summary that is to outlive them, but never for a model that hangs. */
export function nextExpiry(
  state: ConversationState,
  settings: Settings,
  now: number,
  last: NextExpiry['memo'],
): NextExpiry {
  const { retention } = settings;
  const firstSeen = retention && firstSeenFor(state, { now, firstSeen: last.sighting });
  const memo = { sighting: firstSeen, grace: undefined };
  const dueAt = expiryDueAt(state, retention, { now, firstSeen });
  if (dueAt === undefined || dueAt > now || !retention?.keepSummaries) return { dueAt, memo };

  const unread = firstAwaitingSummary(state, settings, { now, firstSeen });
  if (unread === undefined) return { dueAt, memo };
  const grace = last.grace && !isInFuture(last.grace.since, now) ? last.grace : { ...unread, since: now };
  const graceEndsAt = grace.since + graceMs(retention);
  if (now < graceEndsAt) return { dueAt: graceEndsAt, memo: { ...memo, grace } };
  // If the summarizer made progress during the wait, spare the turns that it has yet to read. If not, expire them.
  return { dueAt, beforeTurn: isBefore(grace, unread) ? unread.turn : undefined, memo };
}

/** The same, for a worker who could also summarize now. It makes a summary that is to outlive its turns first. */
export function nextExpiryBesideSummaries(
  state: ConversationState,
  settings: Settings,
  now: number,
): NextExpiry {
  const { retention } = settings;
  const summaryGoesFirst =
    retention?.keepSummaries && (nextSummary(state, settings, now)?.dueAt ?? Infinity) <= now;
  return { dueAt: summaryGoesFirst ? undefined : expiryDueAt(state, retention, { now }), memo: {} };
}

/** How long expiry waits for a summary that is meant to outlive its turns. */
function graceMs(retention: Retention): number {
  return Math.max(minGraceMs, expiryIntervalMs(retention));
}

/** The start of the earliest summary that could be made now, and would read a turn that is due to expire. */
function firstAwaitingSummary(
  state: ConversationState,
  settings: Settings,
  time: ExpiryTime,
): Progress | undefined {
  if ((nextSummary(state, settings, time.now)?.dueAt ?? Infinity) > time.now) return undefined;
  let turn = Infinity;
  let message: number | undefined;
  for (const target of dueSummaries(state, settings)) {
    const isNew = target.summaryId === undefined;
    // A new roll-up reads only summaries.
    if (isNew && state.summaries.rolledUpBy(target).length > 0) continue;
    turn = Math.min(turn, target.firstTurn);
    message ??= target.span?.firstMessage;
    // New leaves come in the order of their turns, each after the spans in it.
    if (isNew && !target.span) break;
  }
  const lastExpired = lastOf(expiredTurns(state, settings.retention, time));
  return turn <= lastExpired ? { turn, ...(message && { message }) } : undefined;
}

function isBefore(a: Progress, b: Progress): boolean {
  return a.turn === b.turn ? (a.message ?? Infinity) < (b.message ?? Infinity) : a.turn < b.turn;
}
