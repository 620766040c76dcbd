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

/** For each of these messages, the summaries that read it in its place: a span summary, a leaf, or both. */
export function readersOf(state: ConversationState, messages: readonly MessageRef[]): Summary[] {
  const byTurn = idsByTurn(messages);
  const readsAny = (leaf: Summary): boolean =>
    Array.from(state.transcript.standing(leaf.firstTurn, leaf.lastTurn)).some((turn) =>
      byTurn.get(turn.turn)?.some((messageId) => {
        const message = messageIn(turn, messageId);
        return message && readsMessage(state, leaf, turn, message);
      }),
    );
  return [
    ...new Set(messages.flatMap((message) => spanHolding(state, message) ?? [])),
    ...state.summaries.leavesOver(toRuns(byTurn.keys())).filter(readsAny),
  ];
}

/**
 * The summaries of which any revision may have read any version of these messages, for an erasure to destroy.
 * Those that are built on them are left to the caller.
 */
export function pastReadersOf(state: ConversationState, messages: readonly MessageRef[]): Summary[] {
  const byTurn = idsByTurn(messages);
  const messageIds = new Set(messages.map(({ messageId }) => messageId));
  const isReader = (summary: SpanSummary): boolean =>
    versionsOf(summary).some(({ lateResults }) => lateResults?.some((id) => messageIds.has(id))) ||
    byTurn
      .get(summary.firstTurn)!
      .some((id) => isInSpan(summary.span, id) && mayHaveRead(state, summary, id));
  return state.summaries
    .thatRead(toRuns(byTurn.keys()))
    .filter((summary) => !isSpanSummary(summary) || isReader(summary));
}

/** For a message id that lies in the span. */
function mayHaveRead(
  { summaries, transcript }: ConversationState,
  summary: SpanSummary,
  messageId: number,
): boolean {
  if (summaries.inputsOf(summary).some((input) => input.span && isInSpan(input.span, messageId)))
    return false;
  // A turn loses messages only at its end. So if this one is gone and the span's last stands, it went before the span closed.
  const turn = transcript.get(summary.firstTurn)!;
  return messageIn(turn, messageId) !== undefined || messageIn(turn, summary.span.lastMessage) === undefined;
}

function idsByTurn(messages: readonly MessageRef[]): Map<number, number[]> {
  const byTurn = new Map<number, number[]>();
  for (const { turn, messageId } of messages) addTo(byTurn, turn, messageId);
  return byTurn;
}
