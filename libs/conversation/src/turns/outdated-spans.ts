import { callerOf } from '../state/exchanges.js';
import type { ConversationState } from '../state/state.js';
import type { Summary } from '../state/summary-tree.js';
import type { MessageEntry } from '../state/transcript.js';
import { allSpansIn, spanHolding } from '../summaries/readers.js';

/** The span summaries that read any of these messages, which are about to be edited or retracted. */
export function spansThatRead(
  state: ConversationState,
  turn: number,
  messages: Iterable<MessageEntry>,
): Summary[] {
  if (state.summaries.spansIn(turn).length === 0) return [];
  const messageIds = new Set(Array.from(messages, ({ messageId }) => messageId));
  if (messageIds.size === 0) return [];
  return [
    ...[...messageIds].flatMap((messageId) => spanHolding(state, { turn, messageId }) ?? []),
    ...allSpansIn(state, turn).filter(({ current }) => current.lateResults?.some((id) => messageIds.has(id))),
  ];
}

/** The span summary that holds the call which a new result answers. It said that the call had another outcome, or none. */
export function spanOfCall(
  state: ConversationState,
  { turn, call, resultId }: { turn: number; call: number; resultId: number },
): Summary | undefined {
  const stored = state.summaries.spansIn(turn).length > 0 ? state.transcript.get(turn) : undefined;
  const messageId = stored && callerOf(stored, call, resultId);
  return messageId === undefined ? undefined : spanHolding(state, { turn, messageId });
}
