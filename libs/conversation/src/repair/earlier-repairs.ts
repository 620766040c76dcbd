import { TurnlogError } from '#contracts';
import type { Proposed } from '../events.js';
import { publicId } from '../ids.js';
import type { Repair } from '../state/records.js';
import type { ConversationState } from '../state/state.js';
import { isValid, type Summary } from '../state/summary-tree.js';
import { casesOf } from './cases.js';
import { namedBy } from './repairs.js';

/**
 * The failed repairs whose checks a new repair of the summary inherits: those that named it, and those that left it
 * invalid. One that another repair has followed has handed its checks on already.
 */
export function failedRepairsOf(state: ConversationState, summary: Summary): Repair[] {
  const leftInvalid = ({ pending, repairId }: Repair): boolean =>
    pending.includes(summary.summaryId) && summary.current.revision < repairId;
  return [...state.repairs.ascending()].filter(
    (repair) =>
      repair.status === 'failed' &&
      repair.followedBy === undefined &&
      (namedBy(repair).includes(summary.summaryId) || leftInvalid(repair)),
  );
}

/** A sweep's repair may name several summaries, and a repair of one of them does not speak for the others. */
export function namesOnly(repair: Repair, { summaryId }: Summary): boolean {
  return namedBy(repair).every((named) => named === summaryId);
}

/** For a repair that is told not to keep the earlier checks. The cases of other summaries stand. */
export function retireCasesOf(
  state: ConversationState,
  summary: Summary,
): Extract<Proposed, { type: 'CaseRetired' }>[] {
  return casesOf(state)
    .filter((repair) => namesOnly(repair, summary))
    .map(({ repairId }) => ({ type: 'CaseRetired', data: { repairId } }));
}

export function expectRetryable(state: ConversationState, { status, followedBy }: Repair): void {
  if (status !== 'failed') {
    const detail = `Only a failed repair can be retried, and the status of this one is ${status}.`;
    throw new TurnlogError('revision_conflict', detail, { path: 'repairId' });
  }
  if (followedBy === undefined) return;
  const detail = `Repair ${publicId(state, 'repair', followedBy)} has taken its place. Read that one, and retry it if it failed too.`;
  throw new TurnlogError('revision_conflict', detail, { path: 'repairId' });
}

/** What a failed repair planned and has not made, inputs first. What it did make, such as an operator's text, stays. */
export function unfinishedBy({ summaries }: ConversationState, { pending, rebuilt }: Repair): Summary[] {
  const replacedSince = rebuilt.filter(({ summaryId, summaryRevision }) => {
    const summary = summaries.get(summaryId)!;
    return !isValid(summary) || summary.current.summaryRevision !== summaryRevision;
  });
  return summaries.getAll([...replacedSince.map(({ summaryId }) => summaryId), ...pending]);
}
