import { TurnlogError } from '#contracts';
import { gistOf, type Message, sameMessage } from '#messages';
import type { ConversationState } from '../state/state.js';
import type { MessageEntry, Turn } from '../state/transcript.js';
import type { StoredMessages } from '../turns/edit.js';
import { callNotFound, type NewMessage } from '../turns/history-change.js';
import { type HiddenVersions, likenessOf } from './hidden-versions.js';

/** How many stored copies of a window's first message are tried as its start, newest first. */
const maxWindowStarts = 64;

export type SentTurn = readonly NewMessage[];

/** A stored turn with what was resent for it. */
export interface Pair {
  readonly stored: Turn;
  readonly sent: SentTurn;
}

export interface Alignment {
  readonly pairs: readonly Pair[];
  /** The stored start of a turn that a window cuts. In the first pair, placeholders stand for it. */
  readonly lead: readonly MessageEntry[];
  /** Stored turns between the pairs that were left out. */
  readonly skipped: readonly Turn[];
  /** Stored turns after the last pair. */
  readonly unreached: readonly Turn[];
  /** Resent turns after the last stored one. */
  readonly added: readonly SentTurn[];
  /** Whether any message is where a stored one says that it should be. */
  readonly isAnchored: boolean;
}

/** Finds where a resent history, or a window on one, lies over the stored turns. */
export class Aligner {
  private readonly turns: readonly Turn[];
  private readonly entries: readonly MessageEntry[];

  constructor(
    private readonly state: ConversationState,
    private readonly stored: StoredMessages,
    private readonly hidden: HiddenVersions,
  ) {
    this.turns = [...state.transcript.standing()];
    this.entries = this.turns.flatMap((turn) => turn.messages);
  }

  align(messages: readonly NewMessage[]): Alignment {
    const start = this.startOf(messages);
    let first = 0;
    let lead = start;
    for (; first < this.turns.length && lead >= this.lengthOf(first); first++) lead -= this.lengthOf(first);
    const unsent = messages[0]?.message.role === 'user' ? [] : this.entries.slice(start - lead, start);
    return { ...this.pairUp(first, this.group(unsent, messages)), lead: unsent };
  }

  /** The stored message that the first resent one stands for. */
  private startOf(messages: readonly NewMessage[]): number {
    const anchor = messages.findIndex((sent, place) => place < maxWindowStarts && this.occurs(sent.message));
    const starts = this.placesOf(messages[anchor]?.message).map((place) => place - anchor);
    let best = { start: 0, score: this.score(0, messages) };
    for (const start of starts) {
      const [entry, sent] = [this.entries[start], messages[0]];
      if (start <= 0 || !entry || !sent) continue;
      // The first message need not match: an app may have stored its question with documents, and kept it bare.
      if (entry.role !== sent.message.role && !this.matches(entry, sent.message)) continue;
      const score = this.score(start, messages);
      if (score > best.score) best = { start, score };
    }
    if (anchor < 0 && this.mayBeHiddenWindow(messages)) throw cannotPlace();
    // Counting back from the anchor goes wrong where the client has left a turn out before it.
    const head = messages.slice(0, Math.max(0, anchor));
    return this.isHiddenAt(0, head) && !this.isHiddenAt(best.start, head) ? 0 : best.start;
  }

  /** Whether each of the messages agrees with all that is left of the hidden one in its place. */
  private isHiddenAt(start: number, messages: readonly NewMessage[]): boolean {
    return messages.every(({ message }, place) => this.isHiddenCopy(this.entries[start + place], message));
  }

  private isHiddenCopy(entry: MessageEntry | undefined, sent: Message): boolean {
    const version = entry && this.hidden.get(entry.revision);
    return version !== undefined && likenessOf(version, sent) === 'same';
  }

  /** Whether messages that no readable one places could stand for the first hidden ones as well as for later ones. */
  private mayBeHiddenWindow(messages: readonly NewMessage[]): boolean {
    const opening = this.entries.slice(0, messages.length);
    const [first] = messages;
    if (!first || opening.length === this.entries.length) return false;
    if (!opening.every((entry) => this.isOpaque(entry))) return false;
    return (
      opening.some(({ erased }) => erased) ||
      this.hidden.like(first.message).some(({ revision }) => revision !== opening[0]?.revision)
    );
  }

  /** Matching messages count one each. Between equals, a reading that changes nothing stored wins. */
  private score(start: number, messages: readonly NewMessage[]): number {
    let score = 0.5;
    for (const [place, sent] of messages.entries()) {
      const entry = this.entries[start + place];
      if (!entry) break;
      if (this.equals(entry, sent.message)) score += 1;
      else if (!this.isOpaque(entry)) score = Math.floor(score);
    }
    return score;
  }

  private pairUp(first: number, sentTurns: readonly SentTurn[]): Omit<Alignment, 'lead'> {
    const pairs: Pair[] = [];
    const skipped: Turn[] = [];
    const lastErased = this.turns.findLastIndex((turn) => turn.messages.some(({ erased }) => erased));
    let next = first;
    for (const [place, sent] of sentTurns.entries()) {
      const at = this.resumeAt(next, sentTurns, place);
      const stored = this.turns[at];
      if (!stored) break;
      // The turn may have slid here from an erased place, and there is nothing left to compare it with.
      if (at < lastErased && sent.length > 1 && !this.sharesMessage(stored, sent)) throw cannotPlace();
      for (; next < at; next++) skipped.push(this.turns[next] ?? stored);
      pairs.push({ stored, sent });
      next = at + 1;
    }
    const isAnchored = pairs.some(({ stored, sent }) => this.sharesMessage(stored, sent));
    return {
      pairs,
      skipped,
      unreached: this.turns.slice(next),
      added: sentTurns.slice(pairs.length),
      isAnchored,
    };
  }

  /** `from`, unless the client has left turns out there, as when it deleted one or hides an erased one. */
  private resumeAt(from: number, sentTurns: readonly SentTurn[], place: number): number {
    const opens = (at: number, offset: number): boolean => {
      const [entry, sent] = [this.turns[at]?.messages[0], sentTurns[place + offset]?.[0]];
      return entry !== undefined && sent !== undefined && !entry.erased && this.matches(entry, sent.message);
    };
    if (from >= this.turns.length || opens(from, 0) || opens(from + 1, 1)) return from;
    const sent = sentTurns[place] ?? [];
    for (const at of this.turnsOpenedBy(sent[0]?.message)) {
      if (at <= from || !opens(at, 0) || opens(at, at - from)) continue;
      const isWhole = this.turns[at]?.messages.every((entry, index) => {
        const message = sent[index]?.message;
        return message !== undefined && this.matches(entry, message);
      });
      if (isWhole) return at;
    }
    return from;
  }

  /** Splits messages into turns as an append would. `lead` is the stored start of a turn that a window cuts. */
  private group(lead: readonly MessageEntry[], messages: readonly NewMessage[]): SentTurn[] {
    const [firstSent] = messages;
    const known = lead.flatMap((entry): NewMessage[] => {
      const message = this.stored.get(entry.revision) ?? firstSent?.message;
      return message ? [{ message, path: [] }] : [];
    });
    const turns: NewMessage[][] = known.length > 0 ? [known] : [];
    const turnOfCall = new Map(
      known.flatMap(({ message }) => message.calls.map((id) => [id, known] as const)),
    );
    const leadIsErased = lead.some((entry) => entry.erased);
    for (const sent of messages) {
      const { role, calls, results } = sent.message;
      const [callId] = results;
      if (!results.every((id) => turnOfCall.has(id)) && !leadIsErased) {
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
    return stored.messages.some((entry, place) => sent[place] && this.matches(entry, sent[place].message));
  }

  private occurs(message: Message): boolean {
    return this.index.places.has(gistOf(message));
  }

  private placesOf(message: Message | undefined): number[] {
    return (message && this.index.places.get(gistOf(message))?.slice(-maxWindowStarts).reverse()) ?? [];
  }

  private turnsOpenedBy(message: Message | undefined): readonly number[] {
    if (!message) return [];
    const masked = this.hidden.like(message).flatMap((version) => version.message ?? []);
    return [message, ...masked.slice(0, maxWindowStarts)]
      .flatMap((opening) => this.index.openings.get(gistOf(opening))?.slice(-maxWindowStarts) ?? [])
      .sort((a, b) => a - b);
  }

  private built?: { places: Map<string, number[]>; openings: Map<string, number[]> };

  private get index(): { places: Map<string, number[]>; openings: Map<string, number[]> } {
    const indexOf = (entries: readonly (MessageEntry | undefined)[]): Map<string, number[]> => {
      const places = new Map<string, number[]>();
      for (const [place, entry] of entries.entries()) {
        const message = entry && this.stored.get(entry.revision);
        if (!message) continue;
        const found = places.get(gistOf(message));
        if (found) found.push(place);
        else places.set(gistOf(message), [place]);
      }
      return places;
    };
    return (this.built ??= {
      places: indexOf(this.entries.map((entry) => (this.isOpaque(entry) ? undefined : entry))),
      openings: indexOf(this.turns.map((turn) => turn.messages[0])),
    });
  }

  /** For lining up, an erased place matches anything. `ResentCopies` then decides what is recorded. */
  private matches(entry: MessageEntry, sent: Message): boolean {
    const message = this.stored.get(entry.revision);
    if (!message || sameMessage(message, sent)) return true;
    const version = this.hidden.get(entry.revision);
    if (version && likenessOf(version, sent) !== 'other') return true;
    return this.hidden.recordedAs(message, sent) !== undefined;
  }

  private equals(entry: MessageEntry, sent: Message): boolean {
    const message = this.stored.get(entry.revision);
    return message !== undefined && !this.isOpaque(entry) && sameMessage(message, sent);
  }

  private isOpaque(entry: MessageEntry): boolean {
    return this.state.erasures.isTouched(entry.revision);
  }

  private lengthOf(turnIndex: number): number {
    return this.turns[turnIndex]?.messages.length ?? 0;
  }
}

function cannotPlace(): TurnlogError {
  return new TurnlogError(
    'revision_conflict',
    'messages: they cannot be lined up with the stored history, because the part that would tell is erased. ' +
      'Resend more of the history, or make the change with an append, an edit of one turn or a rewind.',
    { path: 'messages' },
  );
}
