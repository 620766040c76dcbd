import { TurnlogError } from '#contracts';
import { gistOf, isSupportingItem, type Message, sameMessage } from '#messages';
import { addTo } from '../multimap.js';
import type { ConversationState } from '../state/state.js';
import type { MessageEntry, Turn } from '../state/transcript.js';
import type { StoredMessages } from '../turns/edit.js';
import { callNotFound, type NewMessage } from '../turns/history-change.js';
import type { HiddenVersions } from './hidden-versions.js';
import { type CompletedTurn, isSupportingEntry, withSupportingItems } from './supporting-items.js';

/** How many stored copies of a window's first message are tried as its start, newest first. */
const maxWindowStarts = 64;

export type SentTurn = readonly NewMessage[];

/** A stored turn with what was resent for it. */
export interface TurnPair {
  readonly stored: Turn;
  readonly sent: SentTurn;
}

export interface Alignment {
  readonly pairs: readonly TurnPair[];
  /**
   * The stored messages for which the pairs have placeholders: those before a resend that begins inside a turn, and
   * erased supporting items that it leaves out.
   */
  readonly unsent: readonly MessageEntry[];
  /** Stored turns between the pairs that were left out. */
  readonly skipped: readonly Turn[];
  /** Stored turns after the last pair. */
  readonly afterLastPair: readonly Turn[];
  /** Resent turns after the last stored one. */
  readonly added: readonly SentTurn[];
  /** Whether any resent message matches the stored one that it is paired with. */
  readonly hasMatch: boolean;
}

interface Resent {
  readonly messages: readonly NewMessage[];
  /** The stored turns that some of the questions are known to open, whatever their words suggest. */
  readonly namedTurns: ReadonlyMap<NewMessage | undefined, Turn>;
  readonly keepsSupportingItems: boolean;
}

/** Pairs resent turns with stored ones. A resend is the whole history, or a *window*: one stretch of it. */
export class Aligner {
  private readonly turns: readonly Turn[];
  /** The messages among which the resend's start is looked for. */
  private readonly entries: readonly MessageEntry[];
  private readonly messages: readonly NewMessage[];
  private readonly namedTurns: Resent['namedTurns'];
  /** Whether a supporting item that the resend lacks stays stored. */
  private readonly keepsSupportingItems: boolean;
  /** Built on first use. By `gistOf`: where such messages are in `entries`, and which of `turns` they open. */
  private gistIndex?: { entries: Map<string, number[]>; turns: Map<string, number[]> };

  constructor(
    state: ConversationState,
    private readonly stored: StoredMessages,
    private readonly hidden: HiddenVersions,
    resent: Resent,
  ) {
    ({
      messages: this.messages,
      namedTurns: this.namedTurns,
      keepsSupportingItems: this.keepsSupportingItems,
    } = resent);
    this.turns = [...state.transcript.standing()];
    const entries = this.turns.flatMap((turn) => turn.messages);
    // The start is found by position, so items that the client never sends must not take one up.
    const sendsSupportingItems = this.messages.some(({ message }) => isSupportingItem(message));
    this.entries = sendsSupportingItems ? entries : entries.filter((entry) => !isSupportingEntry(entry));
  }

  align(): Alignment {
    const { messages, turns } = this;
    const start = this.startOf(messages);
    const entry = start === 0 ? turns[0]?.messages[0] : this.entries[start];
    const turnIndex = entry ? turns.findIndex((turn) => turn.messages.includes(entry)) : 0;
    const turn = turns[turnIndex]?.messages ?? [];
    const prefix = !entry || messages[0]?.message.role === 'user' ? [] : turn.slice(0, turn.indexOf(entry));
    return this.pairUp(turnIndex, this.splitIntoTurns(prefix, messages), prefix);
  }

  /** The index in `entries` of the message at which the resend begins. */
  private startOf(messages: readonly NewMessage[]): number {
    const named = this.namedTurns.get(messages[0]);
    if (named) return Math.max(0, this.entries.indexOf(named.messages[0]!));
    const opening = messages.slice(0, maxWindowStarts).map(({ message }) => message);
    const isFound = (message: Message): boolean => this.indexesOf(message).length > 0;
    // Supporting items have few words or none, so they would be found everywhere.
    const firstSaid = opening.findIndex((message) => !isSupportingItem(message) && isFound(message));
    const firstMatch = firstSaid < 0 ? opening.findIndex(isFound) : firstSaid;
    const starts = this.indexesOf(messages[firstMatch]?.message).map((index) => index - firstMatch);
    let best = { start: 0, score: this.score(0, messages) };
    for (const start of starts) {
      const [entry, sent] = [this.entries[start], messages[0]];
      if (start <= 0 || !entry || !sent) continue;
      // The first message need not match: an app may store a question with documents, and resend it without.
      if (entry.role !== sent.message.role && !this.matches(entry, sent.message)) continue;
      const score = this.score(start, messages);
      if (score > best.score) best = { start, score };
    }
    if (firstMatch < 0 && this.mayBeHiddenWindow(messages)) throw cannotAlign();
    // Counting back from the first match goes wrong where the client has left a turn out before it.
    const unmatched = messages.slice(0, Math.max(0, firstMatch));
    const fitsHiddenAt = (start: number): boolean =>
      unmatched.every(
        (sent, index) => this.hidden.likenessTo(this.entries[start + index], sent.message) === 'same',
      );
    return fitsHiddenAt(0) && !fitsHiddenAt(best.start) ? 0 : best.start;
  }

  /** Whether a resend that matches no readable message could begin at the first hidden one or at a later one. */
  private mayBeHiddenWindow(messages: readonly NewMessage[]): boolean {
    const opening = this.entries.slice(0, messages.length);
    const [first] = messages;
    if (!first || opening.length === this.entries.length) return false;
    if (!opening.every((entry) => this.hidden.isHidden(entry))) return false;
    return (
      opening.some(({ erased }) => erased) ||
      this.hidden.possibleOriginals(first.message).some(({ revision }) => revision !== opening[0]?.revision)
    );
  }

  /** One point for each equal message, and half a point, which breaks ties, if no readable message differs. */
  private score(start: number, messages: readonly NewMessage[]): number {
    let score = 0.5;
    for (const [index, sent] of messages.entries()) {
      const entry = this.entries[start + index];
      if (!entry) break;
      if (this.equals(entry, sent.message)) score += 1;
      else if (!this.hidden.isHidden(entry)) score = Math.floor(score);
    }
    return score;
  }

  private pairUp(first: number, sentTurns: readonly SentTurn[], prefix: readonly MessageEntry[]): Alignment {
    const pairs: TurnPair[] = [];
    const unsent = [...prefix];
    const skipped: Turn[] = [];
    const lastErased = this.turns.findLastIndex((turn) => turn.messages.some(({ erased }) => erased));
    let next = first;
    for (const [index, asSent] of sentTurns.entries()) {
      const at = this.nextStoredTurn(next, sentTurns, index);
      const stored = this.turns[at];
      if (!stored) break;
      const { sent, erased } = this.completed(stored, asSent, index === 0 ? prefix.length : 0);
      for (const entry of erased) unsent.push(entry);
      // This may be the copy of a later, erased turn, shifted by turns that were left out. No text is left to check it.
      if (at < lastErased && sent.length > 1 && !this.sharesMessage(stored, sent)) throw cannotAlign();
      for (; next < at; next++) skipped.push(this.turns[next] ?? stored);
      pairs.push({ stored, sent });
      next = at + 1;
    }
    const hasMatch = pairs.some(({ stored, sent }) => this.sharesMessage(stored, sent));
    const added = sentTurns.slice(pairs.length);
    return { pairs, unsent, skipped, afterLastPair: this.turns.slice(next), added, hasMatch };
  }

  private completed({ messages: entries }: Turn, sent: SentTurn, from = 0): CompletedTurn {
    if (!this.keepsSupportingItems) return { sent, erased: [] };
    const matches = (entry: MessageEntry, message: Message): boolean => this.matches(entry, message);
    return withSupportingItems({ entries, sent, from }, this.stored, matches);
  }

  /** The stored turn to pair with a resent one: `from`, or a later one if the client has deleted or omitted turns. */
  private nextStoredTurn(from: number, sentTurns: readonly SentTurn[], sentIndex: number): number {
    const named = this.namedTurns.get(sentTurns[sentIndex]?.[0]);
    const namedAt = named ? this.turns.indexOf(named, from) : -1;
    if (namedAt >= 0) return namedAt;
    const opens = (at: number, offset: number): boolean => {
      const [entry, sent] = [this.turns[at]?.messages[0], sentTurns[sentIndex + offset]?.[0]];
      return entry !== undefined && sent !== undefined && !entry.erased && this.matches(entry, sent.message);
    };
    if (from >= this.turns.length || opens(from, 0) || opens(from + 1, 1)) return from;
    const sent = sentTurns[sentIndex] ?? [];
    for (const at of this.turnsOpenedBy(sent[0]?.message)) {
      if (at <= from || !opens(at, 0) || opens(at, at - from)) continue;
      const turn = this.turns[at]!;
      const { sent: completed } = this.completed(turn, sent);
      const isWhole = turn.messages.every((entry, index) => {
        const message = completed[index]?.message;
        return message !== undefined && this.matches(entry, message);
      });
      if (isWhole) return at;
    }
    return from;
  }

  /** Splits messages into turns as an append would. The first begins with placeholders for `unsentPrefix`. */
  private splitIntoTurns(unsentPrefix: readonly MessageEntry[], messages: readonly NewMessage[]): SentTurn[] {
    const [firstSent] = messages;
    const prefix = unsentPrefix.flatMap((entry): NewMessage[] => {
      const message = this.stored.get(entry.revision) ?? firstSent?.message;
      return message ? [{ message, path: [] }] : [];
    });
    const turns: NewMessage[][] = prefix.length > 0 ? [prefix] : [];
    const turnOfCall = new Map(
      prefix.flatMap(({ message }) => message.calls.map((id) => [id, prefix] as const)),
    );
    const prefixIsErased = unsentPrefix.some((entry) => entry.erased);
    for (const sent of messages) {
      const { role, calls, results } = sent.message;
      const [callId] = results;
      if (!results.every((id) => turnOfCall.has(id)) && !prefixIsErased) {
        throw callNotFound(sent, 'not among the messages before it');
      }
      if (role === 'user' || turns.length === 0) turns.push([]);
      const turn = (callId === undefined ? undefined : turnOfCall.get(callId)) ?? turns.at(-1) ?? [];
      turn.push(sent);
      for (const id of calls) turnOfCall.set(id, turn);
    }
    return turns;
  }

  private sharesMessage(stored: Turn, sent: SentTurn): boolean {
    return stored.messages.some((entry, index) => sent[index] && this.matches(entry, sent[index].message));
  }

  private indexesOf(message: Message | undefined): number[] {
    return (message && this.byGist.entries.get(gistOf(message))?.slice(-maxWindowStarts).reverse()) ?? [];
  }

  private turnsOpenedBy(message: Message | undefined): readonly number[] {
    if (!message) return [];
    const masked = this.hidden.possibleOriginals(message).flatMap((version) => version.message ?? []);
    return [message, ...masked.slice(0, maxWindowStarts)]
      .flatMap((opening) => this.byGist.turns.get(gistOf(opening))?.slice(-maxWindowStarts) ?? [])
      .sort((a, b) => a - b);
  }

  private get byGist(): NonNullable<Aligner['gistIndex']> {
    return (this.gistIndex ??= {
      entries: this.indexByGist(
        this.entries.map((entry) => (this.hidden.isHidden(entry) ? undefined : entry)),
      ),
      turns: this.indexByGist(this.turns.map((turn) => turn.messages[0])),
    });
  }

  private indexByGist(entries: readonly (MessageEntry | undefined)[]): Map<string, number[]> {
    const indexes = new Map<string, number[]>();
    for (const [index, entry] of entries.entries()) {
      const message = entry && this.stored.get(entry.revision);
      if (message) addTo(indexes, gistOf(message), index);
    }
    return indexes;
  }

  /** For alignment, an erased message matches anything. `ResentCopies` then decides what is recorded. */
  private matches(entry: MessageEntry, sent: Message): boolean {
    const message = this.stored.get(entry.revision);
    if (!message || sameMessage(message, sent)) return true;
    if (this.hidden.likenessTo(entry, sent) !== 'other') return true;
    return this.hidden.recordedOriginal(message, sent) !== undefined;
  }

  private equals(entry: MessageEntry, sent: Message): boolean {
    const message = this.stored.get(entry.revision);
    return message !== undefined && !this.hidden.isHidden(entry) && sameMessage(message, sent);
  }
}

function cannotAlign(): TurnlogError {
  return new TurnlogError(
    'revision_conflict',
    'messages: they cannot be lined up with the stored history, because the part that would tell is erased. ' +
      'Resend more of the history, or make the change with an append, an edit of one turn or a rewind.',
    { path: 'messages' },
  );
}
