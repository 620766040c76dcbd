import { z } from 'zod';
import type { EventData, Recorded, SummaryInput } from '../events.js';
import type { Runs } from '../runs.js';
import type { ConversationState } from '../state.js';
import { markInvalid } from '../summaries/mark-invalid.js';
import type { Failure } from '../work/failures.js';

/** The sealed part of a repair. `mustInclude` runs parallel to the event's `quotes`. */
export const repairContentSchema = z.object({
  reason: z.string(),
  mustInclude: z.array(z.string()),
  mustNotInclude: z.array(z.string()),
});

export type RepairContent = z.infer<typeof repairContentSchema>;

export interface Repair extends Omit<EventData<'RepairStarted'>, 'plan'> {
  /** Also the event whose content is its `RepairContent`. */
  readonly repairId: number;
  readonly status: 'running' | EventData<'RepairEnded'>['status'];
  readonly actor: string;
  readonly startedAt: number;
  readonly endedAt?: number;
  readonly invalidated: readonly number[];
  /** The events that published the summary revisions that it invalidated. */
  readonly replaced: readonly number[];
  /** Planned and not yet rebuilt, in lineage order. */
  readonly pending: readonly number[];
  readonly rebuilt: readonly SummaryInput[];
  /** The most that any one summary took. */
  readonly attempts: number;
  /** By summary id. */
  readonly failedAttempts: Readonly<Record<number, number>>;
  readonly lastFailure?: Failure;
  readonly missingTurns: Runs;
  readonly caseRetired?: true;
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
  const { revision, recordedAt, actor } = event;
  const { plan, ...started } = event.data;
  markInvalid(state, started.origins, 'repair', revision);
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
export function noteRebuilt(state: ConversationState, rebuilt: SummaryInput, revision: number): void {
  const { summaryId } = rebuilt;
  for (const repair of repairsAwaiting(state, summaryId)) {
    const progress = {
      pending: repair.pending.filter((waiting) => waiting !== summaryId),
      rebuilt: [...repair.rebuilt, rebuilt],
      attempts: Math.max(repair.attempts, (repair.failedAttempts[summaryId] ?? 0) + 1),
    };
    state.repairs.set(repair.repairId, { ...repair, ...progress }, revision);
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
    state.repairs.set(repair.repairId, { ...repair, ...progress }, failure.revision);
  }
}

export function onRepairEnded(state: ConversationState, event: Recorded<'RepairEnded'>): void {
  const { repairId, status, missingTurns } = event.data;
  change(state, repairId, { status, missingTurns, endedAt: event.recordedAt }, event.revision);
  state.head.runningRepairs = state.head.runningRepairs.filter((running) => running !== repairId);
}

export function onCaseRetired(state: ConversationState, event: Recorded<'CaseRetired'>): void {
  change(state, event.data.repairId, { caseRetired: true }, event.revision);
}

function change(
  state: ConversationState,
  repairId: number,
  changed: Partial<Repair>,
  revision: number,
): void {
  const repair = state.repairs.get(repairId);
  if (repair) state.repairs.set(repairId, { ...repair, ...changed }, revision);
}
