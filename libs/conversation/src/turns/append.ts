import { formatTraits } from '#messages';
import type { Proposed } from '../events.js';
import type { ConversationState } from '../state/state.js';
import { callNotFound, expectHistoryRevision, HistoryChange, type NewMessage } from './history-change.js';

export interface MessagesCommand {
  readonly messages: readonly NewMessage[];
  readonly expectedHistoryRevision?: number;
}

export function appendMessages(state: ConversationState, command: MessagesCommand): Proposed[] {
  expectHistoryRevision(state, command.expectedHistoryRevision);
  const change = new HistoryChange(state);
  appendAfter(change, state.head.latestTurn, command.messages);
  return change.finish();
}

/** A user message opens a turn, a result joins the turn of its call, and all else continues the latest turn. */
export function appendAfter(
  change: HistoryChange,
  latestTurn: number,
  messages: readonly NewMessage[],
): void {
  let current = latestTurn;
  let { issuedTurn } = change.state.head;
  for (const added of messages) {
    const { role, results, format } = added.message;
    const callTurns = results.map((callId) => change.turnOfCall(callId));
    if (callTurns.includes(undefined)) throw callNotFound(added, 'nowhere in the conversation');
    const [callTurn] = callTurns;
    // A name does not tell one call of a tool from another, so it cannot replace the result of an earlier turn.
    const isEarlier = callTurn !== undefined && callTurn !== current;
    if (
      isEarlier &&
      formatTraits[format].resultsPairByPosition &&
      !change.awaitsResult(callTurn, results[0]!)
    )
      throw callNotFound(added, 'not waiting for a result');
    // Before the first turn, a system message is an instruction and anything else is a greeting.
    const opensTurn = role === 'user' || (current === 0 && role !== 'system');
    if (callTurn === undefined && opensTurn) current = ++issuedTurn;
    change.append(callTurn ?? current, added);
  }
}
