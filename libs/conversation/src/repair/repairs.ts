import { z } from 'zod';
import type { Recorded } from '../events.js';
import type { Failure, Repair } from '../state/records.js';
import type { ConversationState } from '../state/state.js';
import { markInvalid } from '../summaries/evolve-summaries.js';

/** The sealed part of a repair. `mustInclude` is in the order of the event's `quotes`. */
export const repairContentSchema = z.object({
  reason: z.string(),
  mustInclude: z.array(z.string()),
  mustNotInclude: z.array(z.string()),
});

export type RepairContent = z.infer<typeof repairContentSchema>;

export function runningRepairs(state: ConversationState): Repair[] {
  return state.head.runningRepairs.flatMap((repairId) => state.repairs.get(repairId) ?? []);
}

export function repairsAwaiting(state: ConversationState, summaryId: number | undefined): Repair[] {
  return runningRepairs(state).filter(
    (repair) => summaryId !== undefined && repair.pending.includes(summaryId),
  );
}

export function onRepairStarted(state: ConversationState, event: Recorded<'RepairStarted'>): void {
  const { head, summaries } = state;
  const { revision, recordedAt, actor } = event;
  const { plan, ...started } = event.data;
  markInvalid(state, started.origins, 'repair', revision);
  for (const named of summaries.getAll([started.summaryId]))
    summaries.put({ ...named, repairIds: [...(named.repairIds ?? []), revision] }, revision);
  const invalidated = summaries.withDependents(started.origins);
  const repair: Repair = {
    ...started,
    repairId: revision,
    status: 'running',
    actor,
    startedAt: recordedAt,
    invalidated: invalidated.map((summary) => summary.summaryId),
    replaced: invalidated.map((summary) => summary.current.revision),
    pending: plan,
    rebuilt: [],
    attempts: 0,
    failedAttempts: {},
    missingTurns: [],
  };
  state.repairs.set(revision, repair, revision);
  head.runningRepairs = [...head.runningRepairs, revision];
  // A command is a reason to try again at once, whatever the backoff was.
  head.failures = head.failures.filter(
    ({ summaryId }) => summaryId === undefined || !plan.includes(summaryId),
  );
}

/** A summary that two repairs await is rebuilt once, for both. */
export function noteRebuilt(
  state: ConversationState,
  { revision, data }: Recorded<'SummaryPublished'>,
): void {
  const { summaryId = revision } = data;
  for (const repair of repairsAwaiting(state, summaryId)) {
    const { summaryRevision } = state.summaries.get(summaryId)!.current;
    const progress = {
      pending: repair.pending.filter((waiting) => waiting !== summaryId),
      rebuilt: [...repair.rebuilt, { summaryId, summaryRevision }],
      attempts: Math.max(repair.attempts, (repair.failedAttempts[summaryId] ?? 0) + 1),
    };
    update(state, repair.repairId, progress, revision);
  }
}

export function noteFailedAttempt(state: ConversationState, failure: Failure): void {
  const { summaryId = 0 } = failure;
  for (const repair of repairsAwaiting(state, summaryId)) {
    const failed = (repair.failedAttempts[summaryId] ?? 0) + 1;
    const progress = {
      failedAttempts: { ...repair.failedAttempts, [summaryId]: failed },
      attempts: Math.max(repair.attempts, failed),
      lastFailure: failure,
    };
    update(state, repair.repairId, progress, failure.revision);
  }
}

export function onRepairEnded(state: ConversationState, event: Recorded<'RepairEnded'>): void {
  const { repairId, status, missingTurns } = event.data;
  update(state, repairId, { status, missingTurns, endedAt: event.recordedAt }, event.revision);
  state.head.runningRepairs = state.head.runningRepairs.filter((running) => running !== repairId);
}

export function onCaseRetired(state: ConversationState, event: Recorded<'CaseRetired'>): void {
  update(state, event.data.repairId, { caseRetired: true }, event.revision);
}

function update(state: ConversationState, repairId: number, fields: Partial<Repair>, revision: number): void {
  const repair = state.repairs.get(repairId);
  if (repair) state.repairs.set(repairId, { ...repair, ...fields }, revision);
}
