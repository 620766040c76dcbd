import { isInFuture } from '../clock-skew.js';
import type { Recorded } from '../events.js';
import { noteFailedAttempt } from '../repair/repairs.js';
import type { Failure } from '../state/records.js';
import { addRemark, type ConversationState } from '../state/state.js';
import type { SummaryTarget } from '../state/summary-tree.js';

const maxRemembered = 64;
const firstBackoffMs = 500;
const maxBackoffMs = 5 * 60_000;
const maxRetryAfterMs = 60 * 60_000;

type Attempted = Omit<SummaryTarget, 'inputIds'>;

export function failureOf(state: ConversationState, target: Attempted): Failure | undefined {
  return state.head.failures.find((failure) => isSameTarget(failure, target));
}

/** Doubles with each failure, and never undercuts what the provider asked for. */
export function backoffMs(earlierFailures: number, retryAfterMs = 0): number {
  const doubled = Math.min(firstBackoffMs * 2 ** earlierFailures, maxBackoffMs);
  return Math.max(doubled, Math.min(retryAfterMs, maxRetryAfterMs));
}

/** When to try again. If the failure was recorded by a clock that ran ahead, that is at once. */
export function retryTimeOf(failure: Failure | undefined, now: number): number {
  if (!failure) return 0;
  const decidedAt = failure.retryAt - (failure.backoffMs ?? maxRetryAfterMs);
  return isInFuture(decidedAt, now) ? 0 : failure.retryAt;
}

export function onSummarizingFailed(state: ConversationState, event: Recorded<'SummarizingFailed'>): void {
  const { head } = state;
  const { revision, recordedAt, data } = event;
  const attempts = (failureOf(state, data)?.attempts ?? 0) + 1;
  const failure = { ...data, revision, failedAt: recordedAt, attempts };
  const others = head.failures.filter((other) => !isSameTarget(other, data));
  head.failures = [...others, failure].slice(-maxRemembered);
  head.failureStreak += 1;
  addRemark(state, data, revision);
  noteFailedAttempt(state, failure);
}

export function clearFailures({ head }: ConversationState, { data }: Recorded<'SummaryPublished'>): void {
  head.failures = head.failures.filter((failure) => !isSameTarget(failure, data));
  if (data.author === 'summarizer' || head.failures.length === 0) head.failureStreak = 0;
}

/** Equal for all attempts at one summary. */
export function targetKeyOf({ summaryId, firstTurn, lastTurn, span }: Attempted): string {
  return [summaryId, firstTurn, lastTurn, span?.firstMessage, span?.lastMessage].join(':');
}

function isSameTarget(a: Attempted, b: Attempted): boolean {
  return targetKeyOf(a) === targetKeyOf(b);
}
