import type { Settings } from '#contracts';
import type { Span } from '../events.js';
import { messagesInSpan, opensExchange } from '../state/exchanges.js';
import type { ConversationState } from '../state/state.js';
import type { SpanSummary, SummaryTarget } from '../state/summary-tree.js';
import { indexOfMessage, type MessageEntry, readableTokens, type Turn } from '../state/transcript.js';
import { rollUpGroups } from './roll-up-groups.js';

/** Tool results are wordier than talk, so a span takes more of them than a leaf does. */
const leavesPerSpan = 2;

/**
 * The span summaries that one turn lacks: roll-ups, then new spans, oldest first. It visits only the messages that
 * no span holds. Messages after the event `asOfRevision` close no span.
 */
export function* dueSpans(
  state: ConversationState,
  settings: Settings,
  turn: Turn,
  asOfRevision: number,
): Generator<SummaryTarget> {
  const tops = state.summaries.spansIn(turn.turn);
  const spanTokens = leavesPerSpan * settings.leafTokens;
  if (tops.length === 0 && turn.tokens < spanTokens) return;
  const range = { firstTurn: turn.turn, lastTurn: turn.turn };

  const areAdjacent = (previous: SpanSummary, next: SpanSummary): boolean => {
    const between = { firstMessage: previous.span.lastMessage + 1, lastMessage: next.span.firstMessage - 1 };
    return readableTokens(messagesInSpan(turn, between)) === 0;
  };
  for (const { first, last, inputIds } of rollUpGroups(tops, settings.rollUpInputs, areAdjacent)) {
    const span = { firstMessage: first.span.firstMessage, lastMessage: last.span.lastMessage };
    yield { ...range, span, inputIds };
  }

  const { messages } = turn;
  let start = firstExchangeIn(messages);
  // A span whose summary keeps failing leaves a gap before a later one.
  for (const top of tops) {
    const gap = { start, end: indexOfMessage(top.span.firstMessage, messages), isClosed: true };
    for (const span of cutIntoSpans(messages, gap, spanTokens)) yield { ...range, span, inputIds: [] };
    start = indexOfMessage(top.span.lastMessage + 1, messages);
  }
  const rest = { start, end: indexOfMessage(asOfRevision + 1, messages), isClosed: false };
  for (const span of cutIntoSpans(messages, rest, spanTokens)) yield { ...range, span, inputIds: [] };
}

/** The index of the first exchange after the turn's opening message, which prompts always hold verbatim. */
function firstExchangeIn(messages: readonly MessageEntry[]): number {
  let index = 1;
  while (index < messages.length && !opensExchange(messages[index]!, messages[index - 1]!)) index++;
  return index;
}

/**
 * Cuts the messages from index `start` to before `end`. A span closes where the next exchange begins, judged only
 * by the messages before that. So the borders are the same whenever the worker runs.
 */
function* cutIntoSpans(
  messages: readonly MessageEntry[],
  { start, end, isClosed }: { start: number; end: number; isClosed: boolean },
  spanTokens: number,
): Generator<Span> {
  const openCalls = new Set<number>();
  let first = start;
  let tokens = 0;
  const spanBefore = (index: number): Span => ({
    firstMessage: messages[first]!.messageId,
    lastMessage: messages[index - 1]!.messageId,
  });
  for (let index = start; index < end; index++) {
    const message = messages[index]!;
    // A result may yet come. Once the span has doubled, its call counts as abandoned.
    const isFull = tokens >= (openCalls.size > 0 ? 2 * spanTokens : spanTokens);
    if (isFull && opensExchange(message, messages[index - 1]!)) {
      yield spanBefore(index);
      first = index;
      tokens = 0;
      openCalls.clear();
    }
    if (message.erased) continue;
    tokens += message.tokens;
    if (message.finish === undefined) message.calls?.forEach((call) => openCalls.add(call));
    message.results?.forEach((call) => openCalls.delete(call));
  }
  if (isClosed && tokens > 0) yield spanBefore(end);
}
