import { invalidField, TurnlogError } from '#contracts';
import type { EventData, Recorded } from '../events.js';
import { publicId } from '../ids.js';
import { isStanding } from '../memories/memories.js';
import { casesOf } from '../repair/cases.js';
import { namedBy } from '../repair/repairs.js';
import type { Pin, Repair } from '../state/records.js';
import type { ConversationState } from '../state/state.js';
import { firstAuthorOf, isValid, type Summary } from '../state/summary-tree.js';
import { instructionsTurn, narrowTurn, type Turn } from '../state/transcript.js';
import { type LastKept, lastKeptBy } from '../turns/rewind.js';
import { ancestorsOfFork, familyOf } from './lineage.js';

/** Where a fork ends. With neither field, it takes all. */
export interface ForkPoint {
  readonly toTurn?: number;
  readonly toMessageId?: string;
}

/** What a fork takes of its source. */
export interface ForkRange {
  readonly forked: EventData<'ConversationForked'>;
  /** With the instructions. The last has only the messages up to the point. */
  readonly turns: readonly Turn[];
  readonly pins: readonly Pin[];
  /** Inputs first. All are valid, except the inputs that have lost every turn. */
  readonly summaries: readonly Summary[];
  /** The ids of those that the source did not have at that point, however fast its summarizer was. */
  readonly ahead: readonly number[];
  readonly cases: readonly Repair[];
  readonly marks: readonly Recorded<'MemoryMarked'>[];
}

/** Where the part that a fork leaves out begins. Each is `Infinity` where there is no such thing. */
interface Border {
  /** The first standing turn that is not copied whole. */
  readonly turn: number;
  /** The first message of that turn that is not copied. */
  readonly messageId: number;
}

export function forkRange(state: ConversationState, point: ForkPoint): ForkRange {
  const kept = lastCopiedBy(state, point);
  const turns = Array.from(state.transcript.standing(instructionsTurn, kept.turn), (turn) =>
    turn.turn === kept.turn ? narrowTurn(turn, turn.messages.slice(0, kept.keptMessages)) : turn,
  );
  const border = borderAfter(state, kept);
  const summaries = summariesBefore(state, border);
  const summaryIds = new Set(summaries.filter(isValid).map(({ summaryId }) => summaryId));
  // A pin with no source belongs to the moment at which it was added.
  const pins = state.head.pins.filter(
    ({ pinId, sourceTurn = Infinity }) => pinId < border.messageId || sourceTurn < border.turn,
  );
  const forked: ForkRange['forked'] = {
    family: familyOf(state),
    ancestors: ancestorsOfFork(state, extentOf({ turns, pins, summaries })),
    turn: kept.turn,
    messageId: turns.at(-1)?.messages.at(-1)?.messageId,
    leftOut: border.turn === Infinity ? 'nothing' : border.turn > kept.turn ? 'turns' : 'messages',
  };
  const cases = casesOf(state).filter((repair) => namedBy(repair).some((id) => summaryIds.has(id)));
  const ahead = summaries
    .filter((summary) => isAhead(summary, forked, border))
    .map(({ summaryId }) => summaryId);
  return { forked, turns, pins, summaries, ahead, cases, marks: marksOn(state, turns) };
}

/** The request may come again after the source has changed, so this goes by what the fork recorded. */
export function expectSameFork(
  existing: ConversationState,
  source: ConversationState,
  point: ForkPoint,
): void {
  const { fork } = existing.head;
  const isOfSource = fork?.family === familyOf(source) && fork.ancestors.at(-1)?.tag === source.head.tag;
  if (isOfSource && endsAt(fork, source, point)) return;
  const problem = isOfSource ? 'is a fork of this conversation at another point' : 'is another conversation';
  throw new TurnlogError('revision_conflict', `forkId: ${problem}. Choose an id that is not in use.`, {
    path: 'forkId',
  });
}

export function expectOnePoint({ toTurn, toMessageId }: ForkPoint): void {
  if (toTurn !== undefined && toMessageId !== undefined)
    throw invalidField('toTurn', 'give toTurn or toMessageId, not both.');
}

function endsAt(fork: ForkRange['forked'], source: ConversationState, point: ForkPoint): boolean {
  if (point.toMessageId !== undefined)
    return fork.messageId !== undefined && point.toMessageId === publicId(source, 'message', fork.messageId);
  if (point.toTurn !== undefined) return point.toTurn === fork.turn && fork.leftOut !== 'messages';
  return fork.leftOut === 'nothing';
}

/** Refuses a point that the conversation does not have. */
export function lastCopiedBy(state: ConversationState, { toTurn, toMessageId }: ForkPoint): LastKept {
  if (toMessageId !== undefined) return lastKeptBy(state, { toMessageId });
  return lastKeptBy(state, { toTurn: toTurn ?? state.head.latestTurn });
}

function borderAfter({ transcript }: ConversationState, { turn, keptMessages }: LastKept): Border {
  const inTurn = transcript.get(turn)?.messages[keptMessages];
  if (inTurn) return { turn, messageId: inTurn.messageId };
  const [next] = transcript.standing(turn + 1);
  return { turn: next?.turn ?? Infinity, messageId: next?.messages[0]?.messageId ?? Infinity };
}

/** The summaries that stand for nothing past the border, themselves or through an input. */
function summariesBefore({ summaries }: ConversationState, border: Border): Summary[] {
  const endsBefore = ({ lastTurn, span, current }: Summary): boolean => {
    if (!span || lastTurn !== border.turn) return lastTurn < border.turn;
    return [span.lastMessage, ...(current.lateResults ?? [])].every((id) => id < border.messageId);
  };
  const copied = new Map<number, Summary>();
  for (const summary of summaries.all()) {
    if (!isValid(summary) || !endsBefore(summary)) continue;
    const inputs = summaries.inputsOf(summary);
    if (!inputs.every((input) => input.sourceless || copied.has(input.summaryId))) continue;
    // Without these, a roll-up would seem to read their turns itself, and prompts would treat it differently.
    for (const input of inputs)
      if (input.sourceless && !input.span && endsBefore(input)) copied.set(input.summaryId, input);
    copied.set(summary.summaryId, summary);
  }
  return [...copied.values()].sort((a, b) => a.summaryId - b.summaryId);
}

/** A leaf or a span is closed by the message after it. */
function isAhead(summary: Summary, { turn, messageId = 0 }: ForkRange['forked'], border: Border): boolean {
  const { summaryId, lastTurn, span } = summary;
  const reachesEnd = lastTurn >= turn && (span?.lastMessage ?? Infinity) >= messageId;
  const cameLater = summary.isAhead || summaryId > border.messageId;
  return reachesEnd && cameLater && firstAuthorOf(summary) === 'summarizer';
}

function marksOn(state: ConversationState, turns: readonly Turn[]): Recorded<'MemoryMarked'>[] {
  const last = turns.at(-1);
  const isCopied = ({ turn, of }: EventData<'MemoryMarked'>): boolean =>
    turn === last?.turn ? last.messages.some(({ revision }) => revision === of) : turn < (last?.turn ?? 0);
  return [...state.memoryEvents.ascending()]
    .filter((event) => event.type === 'MemoryMarked')
    .filter(({ data }) => isCopied(data) && isStanding(state, data.turn, data.of));
}

/** The highest turn number and message id that anything copied names. They may be of what was since retracted. */
function extentOf({ turns, pins, summaries }: Pick<ForkRange, 'turns' | 'pins' | 'summaries'>): {
  turn: number;
  revision: number;
} {
  const highest = (numbers: number[]): number => numbers.reduce((a, b) => Math.max(a, b), 0);
  const turn = highest([
    turns.at(-1)?.turn ?? 0,
    ...pins.map(({ sourceTurn = 0 }) => sourceTurn),
    ...summaries.map(({ lastTurn }) => lastTurn),
  ]);
  const messageId = highest([
    ...turns.map(({ messages }) => messages.at(-1)?.messageId ?? 0),
    ...summaries.map(({ span }) => span?.lastMessage ?? 0),
  ]);
  // Each turn takes an event in any log, and the check of an archive relies on that.
  return { turn, revision: Math.max(1, turn, messageId) };
}
