import {
  opensExchange,
  readableMessages,
  type MessageEntry,
  type Transcript,
  type Turn,
} from '#conversation';

/** About what a message costs once it is a stub. */
const stubbedTokens = 80;

/** The readable turns before the latest, as far back as a prompt could reach. Sizes are the stored o200k counts. */
export class RecentTurns {
  /** Oldest first. */
  readonly turns: Turn[] = [];
  /** The turn before the latest, however large. */
  readonly previous: Turn | undefined;
  /** The turn before the oldest of `turns`. A prompt can hold at most a part of it. */
  readonly tooFarBack: Turn | undefined;
  /** The tokens of the whole history before each turn, and last, before the latest. */
  readonly offsets: number[];

  constructor(
    private readonly transcript: Transcript,
    readonly latest: Turn,
    limit: { tokens: number; turns: number },
  ) {
    const end = transcript.tokensThrough(latest.turn - 1);
    let offset = end;
    this.offsets = [end];
    for (const turn of transcript.readableBackFrom(latest.turn - 1)) {
      this.previous ??= turn;
      offset -= turn.tokens;
      if (end - offset > limit.tokens || this.turns.length >= limit.turns) {
        this.tooFarBack = turn;
        break;
      }
      this.turns.push(turn);
      this.offsets.push(offset);
    }
    this.turns.reverse();
    this.offsets.reverse();
  }

  /** Whether no readable turn is older. */
  get isAll(): boolean {
    return this.tooFarBack === undefined;
  }

  get count(): number {
    return this.turns.length;
  }

  /** The number of the turn at an index. The index after the last is the latest turn's. */
  turnAt(index: number): number {
    return (this.turns[index] ?? this.latest).turn;
  }

  tokensFrom(index: number): number {
    return this.offsets.at(-1)! - this.offsets[index]!;
  }

  /** The index of the turn that holds the token at an offset, or else the latest turn's. */
  indexAt(offset: number): number {
    return this.offsets.findLastIndex((start) => start <= offset);
  }

  /** The index of the first turn from this number on, or else the latest turn's. It is -1 for a turn that is too old. */
  cutAt(turn: number): number {
    if (turn <= (this.tooFarBack?.turn ?? 0)) return -1;
    const index = this.turns.findIndex((own) => own.turn >= turn);
    return index < 0 ? this.count : index;
  }

  /** The tokens of the whole history before a turn. */
  offsetOf(turn: number): number {
    return this.offsets[this.cutAt(turn)] ?? this.transcript.tokensThrough(turn - 1);
  }
}

/** A turn that may be too large for its prompt, with those of its messages that could be in it. */
export interface LongTurn {
  readonly turn: Turn;
  /** Its first message and its newest ones. */
  readonly entries: readonly MessageEntry[];
  /** The messages that are left out between those. */
  readonly skipped?: { readonly count: number; readonly firstMessage: number; readonly lastMessage: number };
}

/** Whether the turn ends with a result that the model has yet to answer. */
export function isInToolLoop({ entries }: LongTurn): boolean {
  return entries.at(-1)?.role === 'tool';
}

/** Takes whole exchanges from the end until even their stubs would be over `roomTokens`. */
export function longTurn(turn: Turn, roomTokens: number): LongTurn {
  const entries = turn.messages[0]?.erased ? readableMessages(turn) : turn.messages;
  const awaited = new Set<number>();
  let tokens = 0;
  let start = entries.length - 1;
  for (; start > 1; start--) {
    const entry = entries[start]!;
    entry.results?.forEach((call) => awaited.add(call));
    entry.calls?.forEach((call) => awaited.delete(call));
    tokens += Math.min(entry.tokens, stubbedTokens);
    if (tokens > roomTokens && awaited.size === 0 && opensExchange(entry, entries[start - 1]!)) break;
  }
  if (start <= 1) return { turn, entries };
  const skipped = {
    count: start - 1,
    firstMessage: entries[1]!.messageId,
    lastMessage: entries[start - 1]!.messageId,
  };
  return { turn, entries: [entries[0]!, ...entries.slice(start)], skipped };
}
