import type { InvalidationCause, Recorded } from '../events.js';
import { addRemark, type ConversationState } from '../state/state.js';
import type { Summary } from '../state/summary-tree.js';
import { ownTurnsOf } from './coverage.js';

export function onSummaryPublished(state: ConversationState, event: Recorded<'SummaryPublished'>): void {
  const { head, summaries } = state;
  const { revision, recordedAt } = event;
  const { summaryId = revision, firstTurn, lastTurn, span, lostTo, ...provenance } = event.data;
  const before = summaries.get(summaryId);
  const inputIds = before?.inputIds ?? provenance.inputs.map((input) => input.summaryId);
  const summaryRevision = (before?.current.summaryRevision ?? 0) + 1;

  if (before?.sourceless) {
    // An operator's text gives its dependents a source again.
    for (const dependent of summaries.withDependents([summaryId])) {
      summaries.put({ ...dependent, sourceless: false }, revision);
    }
  }
  const rolledUp = summaries.rolledUpBy({ firstTurn, lastTurn, span, inputIds });
  summaries.put(
    {
      summaryId,
      firstTurn,
      lastTurn,
      ...(span && { span }),
      inputIds,
      level: rolledUp.reduce((level, input) => Math.max(level, input.level + 1), 0),
      current: { summaryRevision, revision, publishedAt: recordedAt, ...provenance },
      earlier: before ? [...before.earlier, before.current] : [],
      ...(before?.repairIds && { repairIds: before.repairIds }),
    },
    revision,
  );

  head.upgrades = head.upgrades.filter((waiting) => waiting !== summaryId);
  if (!lostTo) return;
  state.erasures.erase(revision, revision);
  markInvalid(state, [summaryId], lostTo, revision);
}

export function onSummariesInvalidated(
  state: ConversationState,
  event: Recorded<'SummariesInvalidated'>,
): void {
  const { revision, data } = event;
  markInvalid(state, data.summaryIds, data.cause, revision);
  if (data.cause !== 'command') return;
  for (const summary of state.summaries.getAll(data.summaryIds)) addRemark(state, summary, revision);
}

/** Marks the summaries and all that is built on them. One that is invalid already keeps its first cause. */
export function markInvalid(
  state: ConversationState,
  origins: readonly number[],
  cause: InvalidationCause,
  revision: number,
): void {
  const { summaries } = state;
  const isHeld = cause === 'command' || cause === 'repair';
  const causes = new Map(origins.map((summaryId) => [summaryId, summaryId]));
  for (const summary of summaries.withDependents(origins)) {
    const { summaryId, current } = summary;
    const inherited = summary.inputIds.map((inputId) => causes.get(inputId)).find((id) => id !== undefined);
    const causedBy = causes.get(summaryId) ?? inherited ?? summaryId;
    causes.set(summaryId, causedBy);
    summaries.put(
      {
        ...summary,
        current: { ...current, invalidation: current.invalidation ?? { cause, causedBy, revision } },
        held: isHeld || summary.held === true,
        sourceless: !hasSource(state, summary),
      },
      revision,
    );
  }
  state.head.upgrades = state.head.upgrades.filter((summaryId) => !causes.has(summaryId));
}

function hasSource(state: ConversationState, summary: Summary): boolean {
  const { summaries, transcript } = state;
  // Newer span summaries may have taken its place, and span summaries must not overlap.
  if (summary.span && summary.sourceless) return false;
  if (summaries.inputsOf(summary).some((input) => !input.sourceless)) return true;
  return summary.span
    ? ownTurnsOf(state, summary).some((turn) => turn.tokens > 0)
    : summaries.ownTurns(summary).some(([first, last]) => transcript.hasReadable(first, last));
}
