import type { Retention } from '#contracts';
import { isInFuture } from '../clock-skew.js';
import { type Runs, toRuns } from '../runs.js';
import type { ConversationState } from '../state/state.js';
import type { Turn } from '../state/transcript.js';
import { holdsText } from './erase-turns.js';

/** Each sweep rebuilds the summaries over the oldest turns, so a busy chat is not swept at every turn. */
const maxSweepIntervalMs = 60_000;

/**
 * Every turn up to this history revision was seen to exist at this time. The age of a turn counts from here for as
 * long as its recorded time lies in the future. Once that has passed, the recorded time counts again: the clock
 * that made the sighting may have been the wrong one.
 */
export interface Sighting {
  readonly historyRevision: number;
  readonly at: number;
}

export interface ExpiryTime {
  readonly now: number;
  readonly sighting?: Sighting;
}

/** The sighting that the next turn to expire needs, if its recorded time lies in the future. */
export function sightingFor(state: ConversationState, { now, sighting }: ExpiryTime): Sighting | undefined {
  const [oldest] = unexpired(state);
  if (!oldest || !isInFuture(oldest.recordedAt, now)) return undefined;
  if (sighting && oldest.historyRevision <= sighting.historyRevision && !isInFuture(sighting.at, now))
    return sighting;
  return { historyRevision: state.head.historyRevision, at: now };
}

/** The least time between two sweeps of one conversation. */
export function sweepIntervalMs(retention: Retention): number {
  return Math.min(maxSweepIntervalMs, maxAgeMs(retention));
}

/** When the next turn expires, or undefined if none will unless the conversation changes. */
export function expiryDueAt(
  state: ConversationState,
  retention: Retention | undefined,
  time: ExpiryTime,
): number | undefined {
  if (!retention) return undefined;
  const [oldest] = unexpired(state);
  const dueAt = oldest && expiryOf(state, retention, time)(oldest);
  if (dueAt === undefined || dueAt === Infinity) return undefined;
  const { expiredAt } = state.head;
  return isInFuture(expiredAt, time.now) ? dueAt : Math.max(dueAt, expiredAt + sweepIntervalMs(retention));
}

/** Turns expire oldest first. */
export function expiredTurns(
  state: ConversationState,
  retention: Retention | undefined,
  time: ExpiryTime,
  beforeTurn = Infinity,
): Runs {
  if (!retention) return [];
  const expiresAt = expiryOf(state, retention, time);
  const expired: number[] = [];
  for (const turn of unexpired(state)) {
    if (turn.turn >= beforeTurn || expiresAt(turn) > time.now) break;
    expired.push(turn.turn);
  }
  return toRuns(expired);
}

function* unexpired(state: ConversationState): Generator<Turn> {
  for (const turn of state.transcript.numbered(state.head.unexpiredFrom))
    if (holdsText(state, turn)) yield turn;
}

function expiryOf(state: ConversationState, retention: Retention, time: ExpiryTime): (turn: Turn) => number {
  const { maxTurns } = retention;
  const oldestKept = (maxTurns && state.transcript.nthNewest(maxTurns)?.turn) ?? 0;
  return (turn) => (turn.turn < oldestKept ? 0 : startOfAge(turn, time) + maxAgeMs(retention));
}

function startOfAge({ recordedAt, historyRevision }: Turn, { now, sighting }: ExpiryTime): number {
  const wasSighted = sighting !== undefined && historyRevision <= sighting.historyRevision;
  return wasSighted && isInFuture(recordedAt, now) ? sighting.at : recordedAt;
}

function maxAgeMs({ maxAgeSeconds = Infinity }: Retention): number {
  return maxAgeSeconds * 1000;
}
