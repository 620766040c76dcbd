import type { Retention } from '#contracts';
import type { Proposed } from '../events.js';
import { type Runs, toRuns } from '../runs.js';
import type { ConversationState } from '../state.js';
import type { Turn } from '../turns/transcript.js';
import { erase } from './erase.js';
import { derivedFrom, holdsText, type RepairContents } from './erase-turns.js';

/** Each sweep rebuilds the summaries over the oldest turns, so a busy chat is not swept at every turn. */
const sweepIntervalMs = 60_000;

/** When the next turn expires, or undefined if none will unless the conversation changes. */
export function expiryDueAt(state: ConversationState, retention: Retention | undefined): number | undefined {
  if (!retention) return undefined;
  const [oldest] = unexpired(state);
  const dueAt = oldest && expiryTime(retention, oldestKept(state, retention))(oldest);
  if (dueAt === undefined || dueAt === Infinity) return undefined;
  return Math.max(dueAt, state.head.expiredAt + Math.min(sweepIntervalMs, maxAgeMs(retention)));
}

/** Turns expire oldest first. */
export function expiredTurns(state: ConversationState, retention: Retention | undefined, now: number): Runs {
  if (!retention) return [];
  const expiresAt = expiryTime(retention, oldestKept(state, retention));
  const expired: number[] = [];
  for (const turn of unexpired(state)) {
    if (expiresAt(turn) > now) break;
    expired.push(turn.turn);
  }
  return toRuns(expired);
}

export function expireTurns(
  state: ConversationState,
  expiry: { turns: Runs; keepSummaries?: boolean },
  repairs: RepairContents,
): Proposed[] {
  const turns = expiry.turns.flatMap(([first, last]) => [...state.transcript.numbered(first, last)]);
  if (turns.length === 0) return [];
  if (expiry.keepSummaries) return erase(state, { cause: 'retention', turns, summaries: [] });
  const { summaries, revisions, copies } = derivedFrom(state, expiry.turns, repairs);
  // A pin was made to outlast its turn.
  const unpinned = revisions.filter((revision) => !state.head.pins.some((pin) => pin.pinId === revision));
  return erase(state, { cause: 'retention', turns, summaries, revisions: unpinned, copies });
}

function* unexpired(state: ConversationState): Generator<Turn> {
  for (const turn of state.transcript.numbered(state.head.unexpiredFrom))
    if (holdsText(state, turn)) yield turn;
}

function oldestKept(state: ConversationState, { maxTurns }: Retention): number {
  return (maxTurns && state.transcript.nthNewest(maxTurns)?.turn) ?? 0;
}

function expiryTime(retention: Retention, oldestKeptTurn: number): (turn: Turn) => number {
  return (turn) => (turn.turn < oldestKeptTurn ? 0 : turn.recordedAt + maxAgeMs(retention));
}

function maxAgeMs({ maxAgeSeconds = Infinity }: Retention): number {
  return maxAgeSeconds * 1000;
}
