import type { Settings } from '#contracts';
import type { Proposed } from '../events.js';
import { mayRebuild } from '../repair/end-repair.js';
import { repairsAwaiting } from '../repair/repairs.js';
import type { Failure } from '../state/records.js';
import type { ConversationState } from '../state/state.js';
import type { SummaryTarget } from '../state/summary-tree.js';
import { dueSummaries } from './due-summaries.js';
import { failureOf, retryTimeOf } from './failures.js';

/** After so many failures a summary steps aside, so that one that can never be made does not block the rest. */
export const attemptsBeforeOthers = 3;
const maxSetAside = 32;

/** The summary to make next, and when. Without `now`, every backoff counts as it was recorded. */
export function nextSummary(
  state: ConversationState,
  settings: Settings,
  now = Infinity,
): { target: SummaryTarget; dueAt: number; failure?: Failure } | undefined {
  const setAside: { target: SummaryTarget; dueAt: number; failure: Failure }[] = [];
  for (const target of dueSummaries(state, settings)) {
    const failure = failureOf(state, target);
    const dueAt = dueTimeOf(state, target, now);
    if (repairsAwaiting(state, target.summaryId).length > 0) return { target, dueAt, failure };
    if (!failure || failure.attempts < attemptsBeforeOthers) return { target, dueAt, failure };
    if (setAside.push({ target, dueAt, failure }) === maxSetAside) break;
  }
  return setAside.sort((a, b) => retryTimeOf(a.failure, now) - retryTimeOf(b.failure, now))[0];
}

/** While the summarizer keeps failing, every summary but a repair's waits with the last one that failed. */
function dueTimeOf(state: ConversationState, target: SummaryTarget, now: number): number {
  const { failures, failureStreak } = state.head;
  const isPaused = failureStreak > 0 && repairsAwaiting(state, target.summaryId).length === 0;
  return Math.max(
    retryTimeOf(failureOf(state, target), now),
    isPaused ? retryTimeOf(failures.at(-1), now) : 0,
  );
}

export interface StandingFailure extends Failure {
  /** False where only a command brings another attempt, as after a failed repair. */
  readonly willRetry: boolean;
}

/** The failures that still stand between the conversation and a summary. */
export function standingFailures(state: ConversationState, settings: Settings): StandingFailure[] {
  if (state.head.failures.length === 0) return [];
  const due = new Map(
    Array.from(dueSummaries(state, settings), (target) => [failureOf(state, target), target]),
  );
  return state.head.failures.flatMap((failure): StandingFailure[] => {
    const target = due.get(failure);
    if (target) return [{ ...failure, retryAt: dueTimeOf(state, target, Infinity), willRetry: true }];
    const summary = failure.summaryId === undefined ? undefined : state.summaries.get(failure.summaryId);
    return summary?.held ? [{ ...failure, willRetry: mayRebuild(state, summary) }] : [];
  });
}

/** Makes summaries due in a conversation that does not make them unasked. Records nothing where none would be. */
export function requestCompaction(state: ConversationState, settings: Settings): Proposed[] {
  const { latestTurn, compactThrough, compactRevision, awaitsUse } = state.head;
  const request: Proposed = { type: 'CompactionRequested', data: { throughTurn: latestTurn } };
  if (awaitsUse) return [request];
  const lastMessageId = state.transcript.get(latestTurn)?.messages.at(-1)?.messageId ?? 0;
  const isRequested = compactThrough >= latestTurn && compactRevision > lastMessageId;
  if (settings.autoSummarize || isRequested) return [];
  for (const target of dueSummaries(state, { ...settings, autoSummarize: true })) {
    if (target.summaryId === undefined) return [request];
  }
  return [];
}
