import type { EventData, Proposed } from '../events.js';
import { mergeRuns } from '../runs.js';
import type { Repair } from '../state/records.js';
import type { ConversationState } from '../state/state.js';
import { awaitsRebuild, type Summary } from '../state/summary-tree.js';
import { missingTurnsOf } from '../summaries/sources.js';
import { repairsAwaiting, runningRepairs } from './repairs.js';

const maxRepairAttempts = 4;

/** Whether a worker may rebuild this invalid summary, once its inputs are ready. */
export function mayRebuild(state: ConversationState, summary: Summary): boolean {
  const repairs = repairsAwaiting(state, summary.summaryId);
  return repairs.length > 0 ? repairs.some((repair) => !isExhausted(repair)) : !summary.held;
}

/** Ends the repairs that are done, have used up their attempts, or can get no further without a command. */
export function endRepairs(state: ConversationState): Proposed[] {
  const running = runningRepairs(state);
  if (running.length === 0) return [];
  const coming = comingRebuilds(state);
  return running
    .filter((repair) => isExhausted(repair) || !repair.pending.some((summaryId) => coming.has(summaryId)))
    .map((repair) => ({
      type: 'RepairEnded',
      data: { repairId: repair.repairId, ...outcomeOf(state, repair) },
    }));
}

/** The invalid summaries outside a repair's plan that keep some of that plan from being rebuilt, as things are now. */
export function blockersOf({ summaries }: ConversationState, { pending, repairId }: Repair): Summary[] {
  const unbuilt = summaries
    .getAll(pending)
    .filter((summary) => awaitsRebuild(summary) && summary.current.revision < repairId)
    .map(({ summaryId }) => summaryId);
  return summaries
    .withInputs(unbuilt, awaitsRebuild)
    .filter(
      (summary) => !unbuilt.includes(summary.summaryId) && !summaries.inputsOf(summary).some(awaitsRebuild),
    );
}

function outcomeOf(state: ConversationState, repair: Repair): Omit<EventData<'RepairEnded'>, 'repairId'> {
  const origins = state.summaries.getAll(repair.origins);
  const missingTurns = mergeRuns(origins.flatMap((origin) => missingTurnsOf(state, origin)));
  const unbuilt = origins.filter((origin) => repair.pending.includes(origin.summaryId));
  if (isExhausted(repair) || unbuilt.some((origin) => !origin.sourceless))
    return { status: 'failed', missingTurns };
  return { status: missingTurns.length > 0 || unbuilt.length > 0 ? 'incomplete' : 'succeeded', missingTurns };
}

function isExhausted(repair: Repair): boolean {
  return repair.pending.some((summaryId) => (repair.failedAttempts[summaryId] ?? 0) >= maxRepairAttempts);
}

/** The invalid summaries that workers will rebuild without a further command. */
function comingRebuilds(state: ConversationState): Set<number> {
  const coming = new Set<number>();
  for (const summary of state.summaries.rebuildable()) {
    const inputsWillBeReady = state.summaries
      .inputsOf(summary)
      .every((input) => !awaitsRebuild(input) || coming.has(input.summaryId));
    if (inputsWillBeReady && mayRebuild(state, summary)) coming.add(summary.summaryId);
  }
  return coming;
}
