import { addTo } from '../multimap.js';
import { toRuns } from '../runs.js';
import { isInSpan } from '../state/exchanges.js';
import type { ConversationState } from '../state/state.js';
import { isSpanSummary, type SpanSummary, type Summary, versionsOf } from '../state/summary-tree.js';
import { messageIn } from '../state/transcript.js';
import { readsMessage } from './coverage.js';

export interface MessageRef {
  readonly turn: number;
  readonly messageId: number;
}

/** The smallest span summary that holds the message in its range. It descends from the top, so it visits few. */
export function spanHolding(
  { summaries }: ConversationState,
  { turn, messageId }: MessageRef,
): SpanSummary | undefined {
  let holder: SpanSummary | undefined;
  for (let candidates = summaries.spansIn(turn); ;) {
    const inner = candidates.find(({ span, sourceless }) => !sourceless && isInSpan(span, messageId));
    if (!inner) return holder;
    holder = inner;
    candidates = summaries.inputsOf(inner).filter(isSpanSummary);
  }
}

/** The turn's span summaries of every level, inputs first, without the sourceless ones. */
export function allSpansIn({ summaries }: ConversationState, turn: number): Summary[] {
  const topIds = summaries.spansIn(turn).map(({ summaryId }) => summaryId);
  return summaries.withInputs(topIds, (input) => !input.sourceless);
}

/** The summaries that would read any of these messages themselves, if they were made now. */
export function readersOf(state: ConversationState, messages: readonly MessageRef[]): Summary[] {
  const byTurn = idsByTurn(messages);
  const readsAny = (summary: Summary): boolean =>
    Array.from(state.transcript.standing(summary.firstTurn, summary.lastTurn)).some((turn) =>
      byTurn.get(turn.turn)?.some((messageId) => {
        const message = messageIn(turn, messageId);
        return message && readsMessage(state, summary, turn, message);
      }),
    );
  return state.summaries
    .thatRead(toRuns(byTurn.keys()))
    .filter((summary) => !(summary.span && summary.sourceless) && readsAny(summary));
}

/**
 * The summaries of which any revision may have read any version of these messages, for an erasure to destroy.
 * Those that are built on them are left to the caller.
 */
export function pastReadersOf(state: ConversationState, messages: readonly MessageRef[]): Summary[] {
  const byTurn = idsByTurn(messages);
  return state.summaries
    .thatRead(toRuns(byTurn.keys()))
    .filter(
      (summary) =>
        !isSpanSummary(summary) ||
        byTurn.get(summary.firstTurn)?.some((messageId) => mayHaveRead(state, summary, messageId)),
    );
}

function mayHaveRead(
  { summaries, transcript }: ConversationState,
  summary: SpanSummary,
  messageId: number,
): boolean {
  const { span, firstTurn } = summary;
  if (messageId < span.firstMessage) return false;
  if (messageId > span.lastMessage)
    return versionsOf(summary).some(({ lateResults }) => lateResults?.includes(messageId));
  if (summaries.inputsOf(summary).some((input) => input.span && isInSpan(input.span, messageId)))
    return false;
  // A turn loses messages only at its end. So if the span's last one stands, this one went before the span closed.
  const turn = transcript.get(firstTurn);
  return !turn || messageIn(turn, messageId) !== undefined || messageIn(turn, span.lastMessage) === undefined;
}

function idsByTurn(messages: readonly MessageRef[]): Map<number, number[]> {
  const byTurn = new Map<number, number[]>();
  for (const { turn, messageId } of messages) addTo(byTurn, turn, messageId);
  return byTurn;
}
