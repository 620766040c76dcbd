import type { Proposed } from '../events.js';
import type { ConversationState } from '../state/state.js';
import { isValid, type Summary } from '../state/summary-tree.js';
import { ownTurnsOf } from '../summaries/coverage.js';
import { sourcesOf } from '../summaries/sources.js';

/**
 * Asks for the summaries of other summarizer versions to be written again, with those built on them. Each
 * stays in prompts until its replacement is published. Clients' and operators' texts are theirs, and stay.
 */
export function requestUpgrade(state: ConversationState, summarizerVersion: string): Proposed[] {
  const { summaries } = state;
  // A turn changes with each message that joins it, so a span summary is judged by its own messages.
  const hasAllSources = (summary: Summary): boolean =>
    summary.span
      ? sourcesOf(state, summary).sourceHash === summary.current.sourceHash
      : ownTurnsOf(state, summary).every(
          (turn) => turn.historyRevision <= summary.current.sourceHistoryRevision,
        );
  // One whose sources have expired is all that is left of them.
  const isReplaceable = (summary: Summary): boolean =>
    isValid(summary) && summary.current.author === 'summarizer' && hasAllSources(summary);

  const outdated = summaries
    .all()
    .filter((summary) => summary.current.summarizerVersion !== summarizerVersion && isReplaceable(summary));
  const summaryIds = summaries
    .withDependents(outdated.map((summary) => summary.summaryId))
    .filter(isReplaceable)
    .map((summary) => summary.summaryId);
  return summaryIds.length > 0 ? [{ type: 'UpgradeRequested', data: { summaryIds } }] : [];
}
