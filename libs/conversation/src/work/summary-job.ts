import { isDeepStrictEqual } from 'node:util';
import { TurnlogError } from '#contracts';
import type { Proposed, Span } from '../events.js';
import { type Check, checksOn } from '../repair/cases.js';
import { mayRebuild } from '../repair/end-repair.js';
import { repairsAwaiting } from '../repair/repairs.js';
import { overlaps } from '../runs.js';
import type { ConversationState } from '../state/state.js';
import { isValid, type SummaryTarget } from '../state/summary-tree.js';
import { type Authored, summaryPublished } from '../summaries/publish.js';
import { inputRevisions, type Sources, sourcesOf } from '../summaries/sources.js';
import { backoffMs, failureOf } from './failures.js';

/** All that a summary is made from and must satisfy, as of the moment that the work began. */
export interface SummaryJob {
  readonly target: SummaryTarget;
  /** The revision that it replaces, or 0. */
  readonly summaryRevision: number;
  readonly sources: Sources;
  readonly checks: readonly Check[];
  /** The events that hold the text of the checks. A redaction replaces them with masked copies. */
  readonly checkHolders: readonly (number | undefined)[];
}

export function describeJob(
  state: ConversationState,
  { summaryId, firstTurn, lastTurn, span, inputIds }: SummaryTarget,
): SummaryJob {
  const target = { summaryId, firstTurn, lastTurn, span, inputIds };
  const checks = checksOn(state, target);
  return {
    target,
    summaryRevision: (summaryId && state.summaries.get(summaryId)?.current.summaryRevision) ?? 0,
    sources: sourcesOf(state, target),
    checks,
    checkHolders: checks.map((check) => state.erasures.holderOf(check.repairId)),
  };
}

/** The conditional write: a summary is published only if nothing that it was made from has changed since. */
export function publishJob(state: ConversationState, job: SummaryJob, authored: Authored): Proposed[] {
  expectUnchanged(state, job);
  return [summaryPublished(job.target, job.sources, authored)];
}

/** Conditional like publishing, because the detail may quote a source that has been erased since. */
export function failJob(
  state: ConversationState,
  job: SummaryJob,
  { code, detail, now, retryAfterMs }: { code: string; detail: string; now: number; retryAfterMs?: number },
): Proposed[] {
  expectUnchanged(state, job);
  const { summaryId, firstTurn, lastTurn, span } = job.target;
  const attempts = failureOf(state, job.target)?.attempts ?? 0;
  const streak = repairsAwaiting(state, summaryId).length > 0 ? 0 : state.head.failureStreak;
  const waitMs = backoffMs(Math.max(attempts, streak), retryAfterMs);
  const data = { summaryId, firstTurn, lastTurn, span, code, retryAt: now + waitMs, backoffMs: waitMs };
  return [{ type: 'SummarizingFailed', data, content: JSON.stringify({ detail }) }];
}

function expectUnchanged(state: ConversationState, job: SummaryJob): void {
  const current = describeJob(state, job.target);
  if (isStillWanted(state, job.target) && current.sources.inputs.every(isValid)) {
    if (isDeepStrictEqual(conditionOf(current), conditionOf(job))) return;
  }
  throw new TurnlogError('source_changed', 'The sources of the summary changed while it was being made.');
}

function conditionOf({ summaryRevision, sources, checks, checkHolders }: SummaryJob): unknown {
  const { sourceHash, inputs } = sources;
  return { summaryRevision, sourceHash, inputs: inputRevisions(inputs), checks, checkHolders };
}

/** False where another worker, or a client, got there first, or a command has put the summary on hold. */
function isStillWanted(state: ConversationState, target: SummaryTarget): boolean {
  const { summaries } = state;
  const existing = target.summaryId === undefined ? undefined : summaries.get(target.summaryId);
  if (existing)
    return isValid(existing) ? state.head.upgrades.includes(existing.summaryId) : mayRebuild(state, existing);
  if (target.span) return isSpanStillWanted(state, target, target.span);
  if (summaries.rolledUpBy(target).length === 0) return !overlaps(summaries.covered, target);
  return target.inputIds.every((inputId) => summaries.dependentsOf(inputId).length === 0);
}

/** Span summaries must not overlap, so a new one may meet only the top ones that it rolls up. */
function isSpanStillWanted(
  { head, summaries }: ConversationState,
  target: SummaryTarget,
  span: Span,
): boolean {
  if (target.firstTurn !== head.latestTurn && overlaps(summaries.covered, target)) return false;
  const met = summaries
    .spansIn(target.firstTurn)
    .filter((top) => top.span.firstMessage <= span.lastMessage && top.span.lastMessage >= span.firstMessage);
  return isDeepStrictEqual(
    met.map((top) => top.summaryId),
    target.inputIds,
  );
}
