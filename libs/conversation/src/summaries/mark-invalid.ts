import type { InvalidationCause } from '../events.js';
import type { ConversationState } from '../state/state.js';
import type { Summary } from '../state/summary-tree.js';

/** Marks the summaries and all that is built on them. One that is invalid already keeps its first cause. */
export function markInvalid(
  state: ConversationState,
  origins: readonly number[],
  cause: InvalidationCause,
  revision: number,
): void {
  const { summaries } = state;
  const byHand = cause === 'command' || cause === 'repair';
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
        held: byHand || summary.held === true,
        sourceless: !hasSource(state, summary),
      },
      revision,
    );
  }
  state.head.upgrades = state.head.upgrades.filter((summaryId) => !causes.has(summaryId));
}

function hasSource({ summaries, transcript }: ConversationState, summary: Summary): boolean {
  return (
    summaries.inputsOf(summary).some((input) => !input.sourceless) ||
    summaries.ownTurns(summary).some(([first, last]) => transcript.hasReadable(first, last))
  );
}
