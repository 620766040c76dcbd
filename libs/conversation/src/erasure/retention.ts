import type { Retention } from '#contracts';
import { isInFuture } from '../clock-skew.js';
import { type Runs, toRuns } from '../runs.js';
import type { ConversationState } from '../state/state.js';
import type { Turn } from '../state/transcript.js';
import { holdsText } from './erase-turns.js';

/** An expiry erases the expired turns and causes their summaries to be rebuilt, so a busy chat batches them. */
const maxExpiryIntervalMs = 60_000;

/**
 * A time at which every turn up to this history revision existed. A turn that a wrong clock dated in the future
 * would expire late, so its age counts from here instead. Once its recorded time has passed, that counts again,
 * because the wrong clock may have been this one.
 */
export interface FirstSeen {
  readonly historyRevision: number;
  readonly at: number;
}

export interface ExpiryTime {
  readonly now: number;
  readonly firstSeen?: FirstSeen;
}

/** Undefined unless the oldest turn with text is dated in the future. Keeps the earlier answer while it applies. */
export function firstSeenFor(state: ConversationState, time: ExpiryTime): FirstSeen | undefined {
  const { now, firstSeen: seen } = time;
  const [oldest] = unexpired(state);
  if (!oldest || !isInFuture(oldest.recordedAt, now)) return undefined;
  if (seen && oldest.historyRevision <= seen.historyRevision && !isInFuture(seen.at, now)) return seen;
  return { historyRevision: state.head.historyRevision, at: now };
}

/** The least time between two expiries in one conversation. */
export function expiryIntervalMs(retention: Retention): number {
  return Math.min(maxExpiryIntervalMs, maxAgeMs(retention));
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
  return isInFuture(expiredAt, time.now) ? dueAt : Math.max(dueAt, expiredAt + expiryIntervalMs(retention));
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

/** A function that gives the time at which a turn expires: 0 for one beyond `maxTurns`. */
function expiryOf(state: ConversationState, retention: Retention, time: ExpiryTime): (turn: Turn) => number {
  const { maxTurns } = retention;
  const oldestKept = (maxTurns && state.transcript.nthNewest(maxTurns)?.turn) ?? 0;
  return (turn) => (turn.turn < oldestKept ? 0 : startOfAge(turn, time) + maxAgeMs(retention));
}

function startOfAge({ recordedAt, historyRevision }: Turn, { now, firstSeen: seen }: ExpiryTime): number {
  const wasSeen = seen !== undefined && historyRevision <= seen.historyRevision;
  return wasSeen && isInFuture(recordedAt, now) ? seen.at : recordedAt;
}

function maxAgeMs({ maxAgeSeconds = Infinity }: Retention): number {
  return maxAgeSeconds * 1000;
}
