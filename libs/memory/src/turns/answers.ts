import type { ResponseOf } from '#contracts';
import { instructionsTurn, invalidatedBy, publicId } from '#conversation';
import { type Committed, isMessageEvent } from '../core/index.js';

// Answers come from the events and not from the present, so that a repeated request gets the first answer.

export function changedAnswer({ conversation: { state }, events }: Committed): ResponseOf<'rewind'> {
  const revisions = events.flatMap(({ data }) => ('historyRevision' in data ? data.historyRevision : []));
  return {
    historyRevision: revisions.at(-1) ?? state.head.historyRevision,
    invalidated: invalidatedBy(state, events).map(({ summaryId }) => publicId(state, 'summary', summaryId)),
  };
}

export function appendedAnswer(committed: Committed): ResponseOf<'appendMessages'> {
  const { state } = committed.conversation;
  const messages = committed.events.filter(isMessageEvent);
  const turns = messages.map(({ data }) => data.turn).filter((turn) => turn !== instructionsTurn);
  const withNoTurn = messages.length > 0 ? instructionsTurn : state.head.latestTurn;
  const { historyRevision, invalidated } = changedAnswer(committed);
  return {
    historyRevision,
    firstTurn: turns.reduce((first, turn) => Math.min(first, turn), turns[0] ?? withNoTurn),
    lastTurn: turns.reduce((last, turn) => Math.max(last, turn), turns[0] ?? withNoTurn),
    messageIds: messages.map((event) =>
      publicId(state, 'message', event.type === 'MessageEdited' ? event.data.messageId : event.revision),
    ),
    invalidated,
  };
}
