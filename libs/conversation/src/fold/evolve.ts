import { onContentErased, onContentMasked } from '../erasure/evolve-erasure.js';
import type { EventType, Recorded } from '../events.js';
import { onConversationForked, releaseSummariesAhead } from '../forks/evolve-fork.js';
import { onPinAdded, onPinRemoved } from '../pins/pins.js';
import { lastMessageTimeOf } from '../profile/last-message.js';
import {
  noteRebuilt,
  onCaseCopied,
  onCaseRetired,
  onRepairEnded,
  onRepairStarted,
} from '../repair/repairs.js';
import type { ConversationState } from '../state/state.js';
import { onSummariesInvalidated, onSummaryPublished } from '../summaries/evolve-summaries.js';
import { onSweepEvent } from '../sweeps/sweep.js';
import { onHistoryRewound, onMessageRecorded, onTurnShortened } from '../turns/evolve-turns.js';
import { onUiCopySaved } from '../ui/ui-copies.js';
import { clearFailures, onSummarizingFailed } from '../work/failures.js';

/** The events that change or withdraw something that an earlier prompt may have held. */
const amendments = new Set<EventType>([
  'MessageEdited',
  'TurnShortened',
  'PinRemoved',
  'SummariesInvalidated',
  'RepairStarted',
  'ContentErased',
  'ContentMasked',
]);

/** Applies the next event of the stream. It works in place: a copy would cost as much as the history is long. */
export function evolve(state: ConversationState, event: Recorded): void {
  const { head } = state;
  head.revision = event.revision;
  head.updatedAt = event.recordedAt;
  const lastMessageAt = lastMessageTimeOf(event);
  if (lastMessageAt !== undefined) head.lastMessageAt = lastMessageAt;
  if ('historyRevision' in event.data) head.historyRevision = event.data.historyRevision;
  const joinsEarlierTurn = event.type === 'MessageAppended' && event.data.turn < head.latestTurn;
  if (joinsEarlierTurn || amendments.has(event.type)) head.amendedRevision = event.revision;
  if ((event.type === 'SummariesInvalidated' || event.type === 'RepairStarted') && event.data.sweepId)
    head.lastSweep = { sweepId: event.data.sweepId, revision: event.revision };
  if (event.request) state.requests.add(event.request, event);
  if ('copyOf' in event.data && event.data.copyOf)
    state.origins.set(event.revision, event.data.copyOf, event.revision);
  if (event.type !== 'ContentMasked') state.transcript.endMasking();

  switch (event.type) {
    case 'ConversationStarted':
      head.tag = event.data.tag;
      head.createdAt = event.recordedAt;
      if (event.data.isUserLog) head.isUserLog = true;
      return;
    case 'UserAssigned':
      head.userRevision = event.revision;
      return;
    case 'MetadataChanged':
      head.metadataRevision = event.revision;
      return;
    case 'SettingsChanged':
      head.settings = event.data.settings;
      return;
    case 'ConversationDeleted':
      head.deleted = true;
      return;
    case 'ConversationForked':
      return onConversationForked(state, event);
    case 'EventSkipped':
      return;
    case 'MessageAppended':
      releaseSummariesAhead(state, event.revision);
      return onMessageRecorded(state, event);
    case 'MessageEdited':
      return onMessageRecorded(state, event);
    case 'UiCopySaved':
      return onUiCopySaved(state, event);
    case 'TurnShortened':
      return onTurnShortened(state, event);
    case 'HistoryRewound':
      return onHistoryRewound(state, event);
    case 'PinAdded':
      return onPinAdded(state, event);
    case 'PinRemoved':
      return onPinRemoved(state, event);
    case 'MemoryAsserted':
    case 'MemoryForgotten':
    case 'MemoryMarked':
      return state.memoryEvents.set(event.revision, event, event.revision);
    case 'SummaryPublished':
      onSummaryPublished(state, event);
      clearFailures(state, event);
      return noteRebuilt(state, event);
    case 'SummariesInvalidated':
      return onSummariesInvalidated(state, event);
    case 'SummarizingFailed':
      return onSummarizingFailed(state, event);
    case 'CompactionRequested':
      head.compactThrough = event.data.throughTurn;
      head.compactRevision = event.revision;
      head.awaitsUse = false;
      return;
    case 'UpgradeRequested':
      head.upgrades = event.data.summaryIds;
      return;
    case 'RepairStarted':
      return onRepairStarted(state, event);
    case 'RepairEnded':
      return onRepairEnded(state, event);
    case 'CaseCopied':
      return onCaseCopied(state, event);
    case 'CaseRetired':
      return onCaseRetired(state, event);
    case 'ContentErased':
      return onContentErased(state, event);
    case 'ContentMasked':
      return onContentMasked(state, event);
    case 'SweepStarted':
    case 'SweepTextGiven':
    case 'SweepSized':
    case 'SweepAdvanced':
    case 'SweepCancelled':
    case 'SweepEnded':
      return onSweepEvent(state, event);
  }
}
