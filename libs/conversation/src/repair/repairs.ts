import { z } from 'zod';
import type { Envelope, Recorded } from '../events.js';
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

/** The summaries that a repair's `mustNotInclude` binds. */
export function namedBy({ summaryId, alsoNamed = [] }: Pick<Repair, 'summaryId' | 'alsoNamed'>): number[] {
  return [summaryId, ...alsoNamed];
}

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
  const { revision } = event;
  const { plan, follows = [], ...started } = event.data;
  markInvalid(state, started.origins, 'repair', revision);
  const invalidated = summaries.withDependents(started.origins);
  addRepair(state, event, {
    ...started,
    status: 'running',
    invalidated: invalidated.map((summary) => summary.summaryId),
    replaced: invalidated.map((summary) => summary.current.revision),
    pending: plan,
    missingTurns: [],
  });
  head.runningRepairs = [...head.runningRepairs, revision];
  for (const failed of follows) update(state, failed, { followedBy: revision }, revision);
  // A command is a reason to try again at once, whatever the backoff was.
  head.failures = head.failures.filter(
    ({ summaryId }) => summaryId === undefined || !plan.includes(summaryId),
  );
}

export function onCaseCopied(state: ConversationState, event: Recorded<'CaseCopied'>): void {
  const { copyOf: _copyOf, ...copied } = event.data;
  addRepair(state, event, {
    ...copied,
    endedAt: event.recordedAt,
    invalidated: [],
    replaced: [],
    pending: [],
  });
}

function addRepair(
  { summaries, repairs }: ConversationState,
  { revision, recordedAt, actor }: Envelope,
  fields: Omit<Repair, 'repairId' | 'actor' | 'startedAt' | 'rebuilt' | 'attempts' | 'failedAttempts'>,
): void {
  for (const named of summaries.getAll(namedBy(fields)))
    summaries.put({ ...named, repairIds: [...(named.repairIds ?? []), revision] }, revision);
  const noProgress = { rebuilt: [], attempts: 0, failedAttempts: {} };
  repairs.set(
    revision,
    { ...fields, ...noProgress, repairId: revision, actor, startedAt: recordedAt },
    revision,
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
