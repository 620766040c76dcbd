import { type Finish, fieldPath, invalidField, TurnlogError } from '#contracts';
import { argumentChars, mayQuote, type Message, spokenChars } from '#messages';
import type { InvalidationCause, MessageVersion, Proposed } from '../events.js';
import { mergeRuns, type Runs } from '../runs.js';
import { callDigest } from '../state/call-index.js';
import type { ConversationState } from '../state/state.js';
import type { Summary } from '../state/summary-tree.js';
import type { MessageEntry } from '../state/transcript.js';
import { invalidateAll } from '../summaries/invalidate.js';
import { spanOfCall, spansThatRead } from './outdated-spans.js';

/** A message of a request, with what the caller said about it. */
export interface NewMessage extends Pick<
  MessageVersion,
  'sentAt' | 'model' | 'receipt' | 'reasoningTokens' | 'sourceId' | 'sourceIndex'
> {
  readonly message: Message;
  readonly finish?: Exclude<Finish, 'complete'>;
  /** Its path in the request, for errors. */
  readonly path: readonly PropertyKey[];
}

export function expectHistoryRevision(state: ConversationState, expected: number | undefined): void {
  const { historyRevision } = state.head;
  if (expected === undefined || expected === historyRevision) return;
  throw new TurnlogError(
    'revision_conflict',
    `The history is at revision ${historyRevision}, not ${expected}. Read it again, then retry.`,
    { path: 'expectedHistoryRevision' },
  );
}

export function callNotFound({ path }: NewMessage, where: string): TurnlogError {
  return invalidField(fieldPath(path), `it answers a tool call that is ${where}. Send the call first.`);
}

/**
 * Collects the events of one command that changes messages. They share one history revision, and end with
 * the invalidation of every summary over the turns that changed, and of the span summaries whose messages did.
 */
export class HistoryChange {
  private readonly historyRevision: number;
  private readonly events: Proposed[] = [];
  private readonly changedTurns: Runs = [];
  /** The turn of each call that this change records. */
  private readonly newCalls = new Map<number, number>();
  /** By turn: the messages that this change takes out of it. */
  private readonly removed = new Map<number, Set<MessageEntry>>();
  /** The span summaries whose calls get a result from this change. */
  private readonly answeredSpans: Summary[] = [];
  private rewoundTo = Infinity;

  constructor(
    readonly state: ConversationState,
    { keepsHistoryRevision = false } = {},
  ) {
    this.historyRevision = state.head.historyRevision + (keepsHistoryRevision ? 0 : 1);
  }

  append(turn: number, added: NewMessage): void {
    this.noteResults(turn, added, Infinity);
    this.record(turn, {
      type: 'MessageAppended',
      data: this.versionOf(turn, added),
      content: added.message.json,
    });
  }

  edit(turn: number, old: MessageEntry, edited: NewMessage): void {
    this.remove(turn, [old]);
    this.noteResults(turn, edited, old.messageId);
    const data = { ...this.versionOf(turn, edited), messageId: old.messageId };
    this.record(turn, { type: 'MessageEdited', data, content: edited.message.json });
  }

  shorten(turn: number, keptMessages: number): void {
    if (!this.remove(turn, this.messagesOf(turn).slice(keptMessages))) return;
    this.record(turn, {
      type: 'TurnShortened',
      data: { historyRevision: this.historyRevision, turn, keptMessages },
    });
  }

  /** Retracts what follows the first `keptMessages` of the turn. */
  rewind(turn: number, keptMessages: number): void {
    const { latestTurn } = this.state.head;
    const shortens = this.remove(turn, this.messagesOf(turn).slice(keptMessages));
    if (!shortens && turn >= latestTurn) return;
    this.rewoundTo = turn;
    this.changedTurns.push([shortens ? turn : turn + 1, latestTurn]);
    this.events.push({
      type: 'HistoryRewound',
      data: { historyRevision: this.historyRevision, turn, keptMessages },
    });
  }

  /** The newest turn that holds a call with this id, once this change is made. */
  turnOfCall(callId: string): number | undefined {
    const call = callDigest(callId);
    const holdsCall = (turn: number): boolean =>
      turn <= this.rewoundTo &&
      this.messagesOf(turn).findLast((m) => m.calls?.includes(call) && !this.removed.get(turn)?.has(m)) !==
        undefined;
    return this.newCalls.get(call) ?? this.state.calls.findTurn(call, holdsCall);
  }

  /** Whether the turn has more calls with this id than results, once this change is made. */
  awaitsResult(turn: number, callId: string): boolean {
    const call = callDigest(callId);
    const standing = this.messagesOf(turn).filter((message) => !this.removed.get(turn)?.has(message));
    const added = this.events.flatMap(({ type, data }) =>
      type === 'MessageAppended' && data.turn === turn ? data : [],
    );
    const count = (side: 'calls' | 'results'): number =>
      [...standing, ...added].flatMap((message) => message[side] ?? []).filter((each) => each === call)
        .length;
    return count('calls') > count('results');
  }

  /** The invalidation is in the same append as the change, so that no prompt can see one without the other. */
  finish(): Proposed[] {
    const cause: InvalidationCause = this.rewoundTo === Infinity ? 'edit' : 'rewind';
    const { state } = this;
    const outdated = [
      ...this.answeredSpans,
      ...[...this.removed].flatMap(([turn, messages]) => spansThatRead(state, turn, messages)),
      ...this.spansOfRetractedTurns(),
      ...state.summaries.leavesOver(mergeRuns(this.changedTurns)),
    ];
    return [...this.events, ...invalidateAll(outdated, cause)];
  }

  private noteResults(turn: number, { message }: NewMessage, resultId: number): void {
    for (const call of message.results.map(callDigest)) {
      if (this.newCalls.has(call)) continue;
      const span = spanOfCall(this.state, { turn, call, resultId });
      if (span) this.answeredSpans.push(span);
    }
  }

  private spansOfRetractedTurns(): Summary[] {
    const { state, rewoundTo } = this;
    if (rewoundTo === Infinity) return [];
    return Array.from(state.transcript.standing(rewoundTo + 1)).flatMap(({ turn, messages }) =>
      spansThatRead(state, turn, messages),
    );
  }

  private versionOf(turn: number, { message, path: _path, ...details }: NewMessage): MessageVersion {
    const reusedCalls: number[] = [];
    for (const [index, callId] of message.calls.entries()) {
      if (this.turnOfCall(callId) !== undefined) reusedCalls.push(index);
      this.newCalls.set(callDigest(callId), turn);
    }
    return {
      historyRevision: this.historyRevision,
      turn,
      role: message.role,
      format: message.format,
      tokens: message.tokens,
      chars: spokenChars(message),
      argumentChars: argumentChars(message),
      mayQuote: mayQuote(message.json) || undefined,
      changesSetup: message.changesSetup && true,
      calls: unlessEmpty(message.calls.map(callDigest)),
      results: unlessEmpty(message.results.map(callDigest)),
      reusedCalls: unlessEmpty(reusedCalls),
      ...details,
    };
  }

  private record(turn: number, event: Proposed): void {
    this.changedTurns.push([turn, turn]);
    this.events.push(event);
  }

  private remove(turn: number, messages: readonly MessageEntry[]): boolean {
    const removed = this.removed.get(turn) ?? new Set();
    for (const message of messages) removed.add(message);
    this.removed.set(turn, removed);
    return messages.length > 0;
  }

  private messagesOf(turn: number): readonly MessageEntry[] {
    return this.state.transcript.get(turn)?.messages ?? [];
  }
}

function unlessEmpty(numbers: number[]): number[] | undefined {
  return numbers.length > 0 ? numbers : undefined;
}
