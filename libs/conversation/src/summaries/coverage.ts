// A summary *covers* the messages that it stands for, and *reads* those of them that none of its inputs covers.
import type { Span } from '../events.js';
import { covers, hasNumber, mergeRuns, runOf, type Runs } from '../runs.js';
import { belongsToSpan, isInSpan, lateResultsOf, messagesInSpan } from '../state/exchanges.js';
import type { ConversationState } from '../state/state.js';
import type { SummaryRange, SummaryTarget } from '../state/summary-tree.js';
import { indexOfMessage, type MessageEntry, narrowTurn, type Turn } from '../state/transcript.js';

/** The turns that the summary reads, each with only the messages in its range that it reads. */
export function ownTurnsOf(state: ConversationState, target: SummaryTarget): Turn[] {
  const { summaries, transcript } = state;
  const runs = target.span ? [runOf(target)] : summaries.ownTurns(target);
  return runs
    .flatMap(([first, last]) => [...transcript.standing(first, last)])
    .map((turn) => withoutSpans(turn, target.span, inputSpans(state, target, turn.turn)))
    .filter((turn) => turn.messages.length > 0);
}

export function readsMessage(
  state: ConversationState,
  target: SummaryTarget,
  turn: Turn,
  message: MessageEntry,
): boolean {
  const { span, inputIds } = target;
  if (!covers(target, turn.turn)) return false;
  if (span && inputIds.length === 0) return belongsToSpan(turn, span, message);
  if (inputSpans(state, target, turn.turn).some((input) => isInSpan(input, message.messageId))) return false;
  return span ? isInSpan(span, message.messageId) : hasNumber(state.summaries.ownTurns(target), turn.turn);
}

/** The ranges of a summary and of all that it is built on, which for a client's rolling summary may reach further. */
export function rangesCoveredBy({ summaries }: ConversationState, target: SummaryTarget): SummaryRange[] {
  if (target.span) return [target];
  const inputs = summaries.inputsOf(target);
  const wholeTurns = summaries.withInputs(
    inputs.filter((input) => !input.span).map((input) => input.summaryId),
    (input) => !input.span,
  );
  const ranges = [target, ...wholeTurns];
  const turns = mergeRuns(ranges.map(runOf));
  const spansElsewhere = ranges
    .flatMap((summary) => summaries.inputsOf(summary))
    .filter((input) => input.span && !hasNumber(turns, input.firstTurn));
  return [...turns.map(([firstTurn, lastTurn]) => ({ firstTurn, lastTurn })), ...spansElsewhere];
}

export function rangeHolds(range: SummaryRange, turn: Turn, message: MessageEntry): boolean {
  return covers(range, turn.turn) && (!range.span || belongsToSpan(turn, range.span, message));
}

/** The readable turns of a range. The turn of a span has only its messages, and the late results of its calls. */
export function turnsInRange({ transcript }: ConversationState, range: SummaryRange): Turn[] {
  const { firstTurn, lastTurn, span } = range;
  return Array.from(transcript.readable(firstTurn, lastTurn), (turn) =>
    span ? narrowTurn(turn, [...messagesInSpan(turn, span), ...lateResultsOf(transcript, turn, span)]) : turn,
  );
}

/** The turns that a summary covers, wholly or in part. */
export function turnsCoveredBy(state: ConversationState, target: SummaryTarget): Runs {
  return mergeRuns(rangesCoveredBy(state, target).map(runOf));
}

/** The parts of a turn that the target's inputs stand in for, in order. */
function inputSpans({ summaries }: ConversationState, target: SummaryTarget, turn: number): Span[] {
  return summaries
    .inputsOf(target)
    .flatMap(({ firstTurn, span, sourceless }) => (span && firstTurn === turn && !sourceless ? span : []))
    .sort((a, b) => a.firstMessage - b.firstMessage);
}

/** The turn, or its part `within`, less the spans. It never visits a message in them. */
function withoutSpans(turn: Turn, within: Span | undefined, spans: readonly Span[]): Turn {
  if (!within && spans.length === 0) return turn;
  const { messages } = turn;
  const pieces: MessageEntry[][] = [];
  let next = indexOfMessage(within?.firstMessage ?? 0, messages);
  for (const { firstMessage, lastMessage } of spans) {
    pieces.push(messages.slice(next, indexOfMessage(firstMessage, messages)));
    next = Math.max(next, indexOfMessage(lastMessage + 1, messages));
  }
  pieces.push(messages.slice(next, indexOfMessage((within?.lastMessage ?? Infinity) + 1, messages)));
  return narrowTurn(turn, pieces.flat());
}
