import { TurnlogError } from '#contracts';
import type { InvalidationCause, Proposed, Recorded } from '../events.js';
import type { ConversationState } from '../state/state.js';
import type { Summary } from '../state/summary-tree.js';
import { findSummary } from './publish.js';

export function expectSummaryRevision({ current: { summaryRevision } }: Summary, expected?: number): void {
  if (expected === undefined || expected === summaryRevision) return;
  throw new TurnlogError(
    'revision_conflict',
    `The summary is at revision ${summaryRevision}, not ${expected}. Read it again, then retry.`,
    { path: 'expectedSummaryRevision' },
  );
}

export function invalidateByHand(
  state: ConversationState,
  command: { summaryId: string; reason: string; expectedSummaryRevision?: number },
): Proposed[] {
  const summary = findSummary(state, command.summaryId);
  const { summaryId, held } = summary;
  expectSummaryRevision(summary, command.expectedSummaryRevision);
  // Invalidating leaves the revision as it was, so that alone would let a stale caller act a second time.
  if (held && command.expectedSummaryRevision !== undefined) {
    const detail = 'A command or a repair has already invalidated this revision. Read the summary again.';
    throw new TurnlogError('revision_conflict', detail, { path: 'expectedSummaryRevision' });
  }
  return [invalidatedByCommand([summaryId], command.reason)];
}

/** Unlike an edit's invalidation, it has a reason, and holds the summaries until a command rebuilds them. */
export function invalidatedByCommand(summaryIds: number[], reason: string, sweepId?: string): Proposed {
  return {
    type: 'SummariesInvalidated',
    data: { summaryIds, cause: 'command', ...(sweepId !== undefined && { sweepId }) },
    content: JSON.stringify({ reason }),
  };
}

export function invalidateAll(summaries: readonly Summary[], cause: InvalidationCause): Proposed[] {
  const summaryIds = [...new Set(summaries.map((summary) => summary.summaryId))];
  return summaryIds.length > 0 ? [{ type: 'SummariesInvalidated', data: { summaryIds, cause } }] : [];
}

/** What the events of one command made invalid, dependents included. */
export function invalidatedBy(state: ConversationState, events: readonly Recorded[]): Summary[] {
  return events.flatMap((event) =>
    event.type === 'SummariesInvalidated'
      ? state.summaries.withDependents(event.data.summaryIds).filter((s) => s.summaryId < event.revision)
      : [],
  );
}
