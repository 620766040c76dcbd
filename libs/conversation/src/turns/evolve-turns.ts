import type { Recorded } from '../events.js';
import type { ConversationState } from '../state/state.js';
import { entryOf, instructionsTurn } from '../state/transcript.js';

export function onMessageRecorded(
  state: ConversationState,
  event: Recorded<'MessageAppended' | 'MessageEdited'>,
): void {
  const { head, transcript } = state;
  const { revision } = event;
  const { turn, historyRevision, calls, receipt, turnRecordedAt = event.recordedAt } = event.data;
  const entry = entryOf(event);
  const change = { revision, historyRevision, recordedAt: turnRecordedAt };

  if (event.type === 'MessageAppended') transcript.append(turn, entry, change);
  else transcript.replace(turn, entry, change);
  if (entry.erased) state.erasures.erase(revision, revision);

  head.awaitsUse = event.data.sourceIndex !== undefined && (head.awaitsUse || head.issuedTurn === 0);
  head.latestTurn = Math.max(head.latestTurn, turn);
  head.issuedTurn = Math.max(head.issuedTurn, turn);
  if (turn !== instructionsTurn) head.unexpiredFrom = Math.min(head.unexpiredFrom, turn);
  if (calls) state.calls.add({ turn, calls }, revision);
  if (entry.changesSetup && turn !== instructionsTurn) state.setupTurns.set(turn, turn, revision);
  if (receipt) state.replies.set(receipt, [...(state.replies.get(receipt) ?? []), revision], revision);
}

export function onTurnShortened(state: ConversationState, event: Recorded<'TurnShortened'>): void {
  shorten(state, event, event.data.turn, event.data.keptMessages);
  state.head.latestTurn = state.transcript.standingAtOrBefore(state.head.latestTurn);
}

export function onHistoryRewound(state: ConversationState, event: Recorded<'HistoryRewound'>): void {
  const { turn, keptMessages } = event.data;
  shorten(state, event, turn, keptMessages);
  for (const later of state.transcript.standing(turn + 1)) shorten(state, event, later.turn, 0);
  state.head.latestTurn = state.transcript.standingAtOrBefore(turn);
}

function shorten(
  { transcript }: ConversationState,
  { revision, data }: Recorded<'TurnShortened' | 'HistoryRewound'>,
  turn: number,
  keptMessages: number,
): void {
  const messages = transcript.get(turn)?.messages ?? [];
  if (messages.length <= keptMessages) return;
  transcript.revise(turn, messages.slice(0, keptMessages), {
    revision,
    historyRevision: data.historyRevision,
    replaced: messages.slice(keptMessages),
  });
}
