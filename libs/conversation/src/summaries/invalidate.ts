import type { InvalidationCause, Proposed, Recorded } from '../events.js';
import type { ConversationState } from '../state/state.js';
import type { Summary } from '../state/summary-tree.js';
import { findSummary } from './publish.js';

export function invalidateByHand(
  state: ConversationState,
  command: { summaryId: string; reason: string },
): Proposed[] {
  const { summaryId } = findSummary(state, command.summaryId);
  return [
    {
      type: 'SummariesInvalidated',
      data: { summaryIds: [summaryId], cause: 'command' },
      content: JSON.stringify({ reason: command.reason }),
    },
  ];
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
