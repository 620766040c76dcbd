import type { Proposed, Recorded } from '../events.js';
import { toRuns } from '../runs.js';
import type { ConversationState } from '../state/state.js';
import { erase } from './erase.js';

/**
 * Repeats a redaction on a backup from before it, knowing only which events it erased. The masked copies came
 * after the backup and the text is unknown, so a message that held it loses its whole turn.
 */
export function eraseAgain(
  state: ConversationState,
  erased: readonly Recorded[],
  receiptRevisions: readonly number[],
): Proposed[] {
  const { transcript, summaries, erasures, inputErasures } = state;
  const remaining = erased.filter(({ revision }) => !erasures.isErasedOrMasked(revision));
  const turns = new Set(remaining.flatMap(({ data }) => ('turn' in data ? (data.turn ?? []) : [])));
  const named = remaining.flatMap(({ type, data, revision }) =>
    type === 'SummaryPublished' ? (data.summaryId ?? revision) : [],
  );
  return erase(state, {
    cause: 'redaction',
    reason: 'Applied again after a restore.',
    turns: [...turns].flatMap((turn) => transcript.get(turn) ?? []),
    summaries: [...summaries.thatRead(toRuns(turns)), ...summaries.getAll(named)],
    // A masked copy names its original too, because a pin's id is the revision of the original.
    revisions: remaining.flatMap(({ type, data, revision }) =>
      type === 'ContentMasked' ? [revision, data.of] : revision,
    ),
    receiptRevisions: receiptRevisions.filter((revision) => !inputErasures.isErasedOrMasked(revision)),
  });
}
