import type { Recorded } from '../events.js';
import type { ConversationState } from '../state/state.js';
import { markInvalid } from './mark-invalid.js';

export function onSummaryPublished(state: ConversationState, event: Recorded<'SummaryPublished'>): void {
  const { head, summaries } = state;
  const { revision, recordedAt } = event;
  const { summaryId = revision, firstTurn, lastTurn, ...provenance } = event.data;
  const before = summaries.get(summaryId);
  const inputIds = before?.inputIds ?? provenance.inputs.map((input) => input.summaryId);
  const summaryRevision = (before?.current.summaryRevision ?? 0) + 1;

  if (before?.sourceless) {
    // An operator's text gives its dependents a source again.
    for (const dependent of summaries.withDependents([summaryId])) {
      summaries.put({ ...dependent, sourceless: false }, revision);
    }
  }
  summaries.put(
    {
      summaryId,
      firstTurn,
      lastTurn,
      inputIds,
      level: summaries.inputsOf({ inputIds }).reduce((level, input) => Math.max(level, input.level + 1), 0),
      current: { summaryRevision, revision, publishedAt: recordedAt, ...provenance },
      earlier: before ? [...before.earlier, before.current] : [],
    },
    revision,
  );

  head.upgrades = head.upgrades.filter((waiting) => waiting !== summaryId);
}

export function onSummariesInvalidated(
  state: ConversationState,
  event: Recorded<'SummariesInvalidated'>,
): void {
  const { revision, data } = event;
  markInvalid(state, data.summaryIds, data.cause, revision);
  if (data.cause !== 'command') return;
  for (const { firstTurn, lastTurn } of state.summaries.each(data.summaryIds)) {
    state.remarks.set(revision, { revision, firstTurn, lastTurn }, revision);
  }
}
