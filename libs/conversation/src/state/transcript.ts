import type { MessageVersion, Recorded } from '../events.js';
import { PagedTable } from '../paging/paged-table.js';
import { ResultIndex } from './result-index.js';

/** The turn number under which the opening system messages are kept. */
export const instructionsTurn = 0;

/** The measured memory of a row, including the size that prompt planning caches for each turn. */
const turnBytes = 160;
const messageBytes = 100;

export interface MessageEntry extends Omit<
  MessageVersion,
  'historyRevision' | 'turn' | 'sentAt' | 'copyOf' | 'turnRecordedAt'
> {
  readonly messageId: number;
  /** The event whose content is the current version. */
  readonly revision: number;
  readonly sentAt: number;
  /** Its text is gone, but it keeps its place. */
  readonly erased?: true;
}

export interface Turn {
  readonly turn: number;
  /** Empty once the turn is retracted. */
  readonly messages: readonly MessageEntry[];
  /** The total of its messages that are not erased. */
  readonly tokens: number;
  /** When it last changed. */
  readonly historyRevision: number;
  /** When it last got a message. */
  readonly recordedAt: number;
  /** The events that hold its edited and retracted messages, and all its UI copies. An erasure takes them too. */
  readonly superseded?: readonly number[];
  /** The last command that replaced or retracted messages of it. */
  readonly lastEdit?: Edit;
}

interface Edit {
  /** The first event of the command that touched the turn. Just before it, the earlier version is whole. */
  readonly revision: number;
  readonly historyRevision: number;
}

/** The event that changes a turn. */
type Change = Pick<Turn, 'historyRevision' | 'recordedAt'> & { readonly revision: number };

export function entryOf(event: Recorded<'MessageAppended' | 'MessageEdited'>): MessageEntry {
  const {
    historyRevision: _historyRevision,
    turn: _turn,
    copyOf: _copyOf,
    turnRecordedAt: _turnRecordedAt,
    sentAt,
    role,
    format,
    tokens,
    chars,
    ...rest
  } = event.data;
  const { revision, recordedAt } = event;
  // V8 stores the fields that a literal names inline, which makes the state's most numerous object a third smaller.
  return {
    messageId: revision,
    revision,
    sentAt: sentAt ?? recordedAt,
    role,
    format,
    tokens,
    chars,
    ...rest,
  };
}

/** Messages join a turn only at its end, so their ids ascend. This finds the first from `messageId` on. */
export function indexOfMessage(messageId: number, messages: readonly MessageEntry[]): number {
  let [low, high] = [0, messages.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (messages[middle]!.messageId < messageId) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function messageIn({ messages }: Turn, messageId: number): MessageEntry | undefined {
  const found = messages[indexOfMessage(messageId, messages)];
  return found?.messageId === messageId ? found : undefined;
}

/** A view of the turn with only these of its messages. */
export function narrowTurn(turn: Turn, messages: readonly MessageEntry[]): Turn {
  return { ...turn, messages, tokens: readableTokens(messages) };
}

export function readableTokens(messages: readonly MessageEntry[]): number {
  return messages.reduce((total, message) => total + (message.erased ? 0 : message.tokens), 0);
}

/** One edit may take many events, which share a history revision. */
function editBy({ revision, historyRevision }: Edit, last: Edit | undefined): Edit {
  return last?.historyRevision === historyRevision ? last : { revision, historyRevision };
}

/** Most turns were never edited, and their rows stay smaller without these fields. */
function withEdits(row: Turn, superseded: readonly number[] | undefined, lastEdit: Edit | undefined): Turn {
  return superseded?.length ? { ...row, superseded, ...(lastEdit && { lastEdit }) } : row;
}

function isReadable({ erased }: MessageEntry): boolean {
  return !erased;
}

export function readableMessages({ messages }: Turn): readonly MessageEntry[] {
  return messages.every(isReadable) ? messages : messages.filter(isReadable);
}

/** The events that hold any text of the turn: its messages, their earlier versions and its UI copies. */
export function allRevisionsOf({ messages, superseded = [] }: Turn): number[] {
  return [...messages.map(({ revision }) => revision), ...superseded];
}

export function hasOpenCall(turn: Turn): boolean {
  const open = new Set<number>();
  for (const message of readableMessages(turn)) {
    if (message.finish === undefined) message.calls?.forEach((call) => open.add(call));
    message.results?.forEach((result) => open.delete(result));
  }
  return open.size > 0;
}

/**
 * The turns by number, with cumulative token counts. A turn is *standing* until it is retracted, and *readable*
 * while it has a message that is not erased.
 */
export class Transcript {
  readonly table = new PagedTable<Turn>(256, {
    weigh: (turn) => (turn.turn === instructionsTurn ? 0 : turn.tokens),
    bytesOf: ({ messages }) => turnBytes + messageBytes * messages.length,
  });
  /** While a redaction is applied: the turns whose lists `mask` has copied, and each message's index by revision. */
  private masking?: { readonly turns: Set<number>; readonly indexes: Map<number, number> };
  #resultIndex: ResultIndex | undefined;

  /** Also a retracted or erased turn. */
  get(turn: number): Turn | undefined {
    return this.table.get(turn);
  }

  get instructions(): readonly MessageEntry[] {
    const turn = this.get(instructionsTurn);
    return turn ? readableMessages(turn) : [];
  }

  /** Every turn that was ever numbered in the range, retracted and erased ones too. */
  numbered(from = 1, to = Infinity): Generator<Turn> {
    return this.table.ascending(from, to);
  }

  /** The turns that are not retracted. */
  *standing(from = 1, to = Infinity): Generator<Turn> {
    for (const turn of this.numbered(from, to)) if (turn.messages.length > 0) yield turn;
  }

  *standingBackFrom(turn: number, first = 1): Generator<Turn> {
    for (const found of this.table.descending(turn)) {
      if (found.turn < first) return;
      if (found.messages.length > 0) yield found;
    }
  }

  readable(from = 1, to = Infinity): Generator<Turn> {
    return this.table.ascending(from, to, { skipWeightless: true });
  }

  readableBackFrom(turn: number): Generator<Turn> {
    return this.table.descending(turn, { skipWeightless: true });
  }

  hasReadable(from: number, to: number): boolean {
    return !this.readable(from, to).next().done;
  }

  /** The oldest of the last `count` readable turns; undefined where there are fewer. */
  nthNewest(count: number): Turn | undefined {
    let remaining = count;
    for (const turn of this.readableBackFrom(Infinity)) if (--remaining === 0) return turn;
    return undefined;
  }

  /** The newest turn up to `turn` that is not retracted, or 0. */
  standingAtOrBefore(turn: number): number {
    for (const found of this.standingBackFrom(turn)) return found.turn;
    return 0;
  }

  /** The tokens of turns 1 to `turn`. */
  tokensThrough(turn: number): number {
    return this.table.weightThrough(turn);
  }

  tokensIn(from: number, to: number): number {
    return this.tokensThrough(to) - this.tokensThrough(from - 1);
  }

  /** Cached for the last turn asked about, until its messages change. A backlog of spans is summarized turn by turn. */
  resultIndexOf({ messages }: Turn): ResultIndex {
    if (this.#resultIndex?.messages !== messages) this.#resultIndex = new ResultIndex(messages);
    return this.#resultIndex;
  }

  /** Adds a message to a turn, without going over the messages that it has. */
  append(turn: number, entry: MessageEntry, change: Change): void {
    const { messages = [], tokens = 0, superseded, lastEdit } = this.get(turn) ?? {};
    const { revision, historyRevision, recordedAt } = change;
    // V8 gives a spread array 16 spare slots, which would add up over all turns. `concat` is fast only with an array.
    const row = {
      turn,
      messages: messages.concat([entry]),
      tokens: tokens + (entry.erased ? 0 : entry.tokens),
      historyRevision,
      recordedAt,
    };
    this.table.set(turn, withEdits(row, superseded, lastEdit), revision);
  }

  /** Puts a new version in the place of a message. One edit of a long turn can do so thousands of times. */
  replace(turn: number, entry: MessageEntry, { revision, historyRevision, recordedAt }: Change): void {
    const { messages = [], tokens = 0, superseded = [], lastEdit } = this.get(turn) ?? {};
    const index = indexOfMessage(entry.messageId, messages);
    const old = messages[index];
    if (old?.messageId !== entry.messageId)
      return this.revise(turn, messages, { revision, historyRevision, recordedAt });
    const edited = messages.slice();
    edited[index] = entry;
    const row = {
      turn,
      messages: edited,
      tokens: tokens + entry.tokens - (old.erased ? 0 : old.tokens),
      historyRevision,
      recordedAt,
      superseded: superseded.concat([old.revision]),
      lastEdit: editBy({ revision, historyRevision }, lastEdit),
    };
    this.table.set(turn, row, revision);
  }

  /**
   * Gives the message of event `of` the token count of its masked copy. One redaction may mask thousands of
   * messages in a turn, so the turn's list is copied for the first and changed in place for the rest. A redaction's
   * events are applied in one synchronous step, so no reader sees the list change.
   */
  mask(
    number: number,
    { of, tokens }: { of: number; tokens: number },
    change: Omit<Change, 'recordedAt'>,
  ): void {
    const turn = this.get(number);
    if (!turn) return;
    const { turns, indexes } = (this.masking ??= { turns: new Set(), indexes: new Map() });
    const messages = turns.has(number) ? (turn.messages as MessageEntry[]) : turn.messages.slice();
    if (!turns.has(number)) messages.forEach(({ revision }, index) => indexes.set(revision, index));
    turns.add(number);

    const index = indexes.get(of) ?? -1;
    const old = messages[index];
    // An edited or retracted version is masked too, but is not in the list.
    const isListed = old?.revision === of;
    if (isListed) messages[index] = { ...old, tokens };
    const total = turn.tokens + (isListed && !old.erased ? tokens - old.tokens : 0);
    const row = { ...turn, messages, tokens: total, historyRevision: change.historyRevision };
    this.table.set(number, row, change.revision);
  }

  /** Notes an event that holds text of the turn, and is none of its messages. */
  addCopy(number: number, revision: number): void {
    const turn = this.get(number);
    if (turn)
      this.table.set(number, { ...turn, superseded: (turn.superseded ?? []).concat([revision]) }, revision);
  }

  /** From here on, readers may hold the lists that `mask` has copied. */
  endMasking(): void {
    this.masking = undefined;
  }

  /** Gives a turn other messages. The versions in `replaced` stay on record, for erasure to find. */
  revise(
    turn: number,
    messages: readonly MessageEntry[],
    change: Omit<Change, 'recordedAt'> & { recordedAt?: number; replaced?: readonly MessageEntry[] },
  ): void {
    const before = this.get(turn);
    const { revision, historyRevision, recordedAt = before?.recordedAt ?? 0, replaced = [] } = change;
    const superseded = [...(before?.superseded ?? []), ...replaced.map((message) => message.revision)];
    const row = { turn, messages, tokens: readableTokens(messages), historyRevision, recordedAt };
    const lastEdit = replaced.length > 0 ? editBy(change, before?.lastEdit) : before?.lastEdit;
    this.table.set(turn, withEdits(row, superseded, lastEdit), revision);
  }
}
