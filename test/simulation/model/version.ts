import type { Chat } from './chat.js';
import { type Sent, Text } from './text.js';

// The model shares no code with the product. Times in it are steps of the scheduler.

/** In milliseconds. The two differ where a clock was wrong. */
export interface WriteTime {
  readonly recorded: number;
  readonly actual: number;
}

/** One revision of a summary. */
export interface Digest {
  readonly summarizerVersion: string;
  readonly word: string;
  /** The messages that it was made from, through its inputs too. */
  readonly knows: ReadonlySet<Text>;
  readonly json: string;
}

export interface Summary {
  readonly id: number;
  readonly firstTurn: number;
  readonly lastTurn: number;
  /** By message ids, where it covers only a part of its turn. */
  readonly span?: { readonly firstMessage: number; readonly lastMessage: number };
  readonly inputs: readonly number[];
  readonly revisions: readonly Digest[];
  /** `doubtful` may be either: the product is free to invalidate more than it must, near a change. */
  readonly status: 'valid' | 'doubtful' | 'invalid';
  /** It may stay invalid until a command. */
  readonly isHeld?: boolean;
}

export type Target = Pick<Summary, 'firstTurn' | 'lastTurn' | 'span' | 'inputs'>;

/** A conversation after one commit. The next commit changes a copy. */
export class Version {
  revision = 0;
  historyRevision = 0;
  issuedTurn = 0;
  isDeleted = false;
  userId?: string;
  /** Its own setting, which overrides its tenant's. */
  userMemory?: boolean;
  /** The turns that stand, in order. */
  turns = new Map<number, readonly Text[]>();
  /** By turn: the id that each message was given, in the same order. */
  messageIds = new Map<number, readonly number[]>();
  /** When each turn last got a message, in simulated time. */
  writtenAt = new Map<number, WriteTime>();
  instructions: readonly Text[] = [];
  pins = new Map<number, Text>();
  summaries = new Map<number, Summary>();

  constructor(
    readonly chat: Chat,
    readonly at: number,
  ) {}

  copy(at: number): Version {
    const { turns, messageIds, writtenAt, pins, summaries } = this;
    const copies = {
      turns: new Map(turns),
      messageIds: new Map(messageIds),
      writtenAt: new Map(writtenAt),
      pins: new Map(pins),
      summaries: new Map(summaries),
      at,
    };
    return Object.assign(new Version(this.chat, at), this, copies);
  }

  /** An empty one, of a chat that no ledger knows. */
  scratch() {
    return this.chat.scratch(this.at).latest;
  }

  get exists() {
    return this.revision > 0 && !this.isDeleted;
  }

  get latestTurn() {
    return Math.max(0, ...this.turns.keys());
  }

  get messages() {
    return [...this.turns.values()].flat();
  }

  get readableTurns() {
    return [...this.turns.keys()].filter((turn) => this.isReadable(turn));
  }

  /** A fork never had the turns that its source had retracted. */
  hasHad(turn: number) {
    return this.chat.texts.some(
      (text) => text.turn === turn && text.sent.role !== 'pin' && text.madeAt <= this.at,
    );
  }

  isReadable(turn: number) {
    return this.turns.get(turn)?.some(({ erasedAt }) => erasedAt > this.at) ?? false;
  }

  turnOfCall(callId: string | undefined) {
    return this.messages.findLast(({ sent }) => sent.tool_calls?.some(({ id }) => id === callId))?.turn;
  }

  publicId(prefix: string, revision: number) {
    return `${prefix}_${this.chat.tag}_${revision}`;
  }

  text(sent: Sent, turn: number | undefined) {
    const text = new Text(this.chat, sent, turn, this.at);
    this.chat.texts.push(text);
    return text;
  }

  /** Answers the turn of each. */
  append(messages: readonly Sent[]) {
    return messages.map((sent) => {
      const opensTurn = sent.role === 'user' || this.latestTurn === 0;
      const turn = this.turnOfCall(sent.tool_call_id) ?? (opensTurn ? ++this.issuedTurn : this.latestTurn);
      this.setTurn(turn, [...(this.turns.get(turn) ?? []), this.text(sent, turn)]);
      return turn;
    });
  }

  setTurn(turn: number, texts: readonly Text[]) {
    const before = this.turns.get(turn) ?? [];
    if (texts.length === before.length && texts.every((text, place) => text === before[place])) return;
    const changed = before.filter((text, place) => text !== texts[place]);
    const answered = texts
      .filter((text) => !before.includes(text))
      .flatMap((text) => this.callOf(text) ?? []);
    // No span summary is in doubt: those that the change does not touch must stay valid.
    this.mark('invalid', (summary) =>
      summary.span
        ? [...changed, ...answered].some((text) => this.readsText(summary, text))
        : this.reads(summary, turn),
    );
    this.mark('doubtful', (summary) => !summary.span && spans(summary, turn));
    if (texts.length > 0) this.turns.set(turn, texts);
    else this.turns.delete(turn);
  }

  /** The message that made the call which this one answers. */
  callOf({ turn, sent }: Text) {
    if (sent.tool_call_id === undefined) return undefined;
    return this.turns
      .get(turn!)
      ?.find((text) => text.sent.tool_calls?.some(({ id }) => id === sent.tool_call_id));
  }

  idOf(text: Text) {
    return this.messageIds.get(text.turn!)?.[this.turns.get(text.turn!)?.indexOf(text) ?? -1];
  }

  isInSpan({ span, firstTurn }: Target, text: Text | undefined) {
    const id = text?.turn === firstTurn ? this.idOf(text) : undefined;
    return span !== undefined && id !== undefined && span.firstMessage <= id && id <= span.lastMessage;
  }

  /** Whether the summary reads the message itself. A span's reads the results of its calls, however late. */
  readsText(summary: Target, text: Text) {
    const inputs = summary.inputs.map((id) => this.summaries.get(id)!);
    if (inputs.some((input) => this.isInSpan(input, text))) return false;
    if (!summary.span) return this.reads(summary, text.turn!);
    return this.isInSpan(summary, text) || (inputs.length === 0 && this.isInSpan(summary, this.callOf(text)));
  }

  /** Whether the turn is in its range, and in that of none of its inputs of whole turns. */
  reads(summary: Target, turn: number) {
    const inputs = summary.inputs.map((id) => this.summaries.get(id)!);
    return spans(summary, turn) && !inputs.some((input) => !input.span && spans(input, turn));
  }

  /** The summaries that fit, and all that are built on them. */
  above(fits: (summary: Summary) => boolean) {
    const found = new Map<number, Summary>();
    for (const summary of this.summaries.values()) {
      if (fits(summary) || summary.inputs.some((id) => found.has(id))) found.set(summary.id, summary);
    }
    return [...found.values()];
  }

  /** The summary and all that it is built on. */
  below(id: number): number[] {
    return [id, ...this.summaries.get(id)!.inputs.flatMap((input) => this.below(input))];
  }

  mark(status: 'doubtful' | 'invalid', fits: (summary: Summary) => boolean, change: Partial<Summary> = {}) {
    for (const summary of this.above(fits)) {
      this.summaries.set(summary.id, {
        ...summary,
        ...change,
        ...(summary.status !== 'invalid' && { status }),
      });
    }
  }

  doubtOver(turns: readonly number[]) {
    this.mark('doubtful', (summary) => turns.some((turn) => spans(summary, turn)));
  }
}

export function spans({ firstTurn, lastTurn }: { firstTurn: number; lastTurn: number }, turn: number) {
  return firstTurn <= turn && turn <= lastTurn;
}
