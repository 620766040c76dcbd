import {
  answerIdsOf,
  callIdsOf,
  hasSameJson,
  isQuestionFrom,
  isUi,
  type Message,
  sameMessage,
  stepMessagesOf,
  toolDataOf,
  uiIdOf,
} from '#messages';
import { revisionOfId } from '../ids.js';
import { callDigest } from '../state/call-index.js';
import type { ConversationState } from '../state/state.js';
import type { Turn } from '../state/transcript.js';
import type { StoredMessages } from '../turns/edit.js';
import { isReplyRole, type Saved, savedIn, type Shown, shownIn } from '../ui/shown-messages.js';
import { ReplyMatch, type Stretch } from './reply-match.js';

/** What to compare with the stored turn in place of some resent messages. */
export interface Respelling {
  readonly messages: readonly Message[];
  /** The UI message that shows them. */
  readonly ui?: Message | undefined;
}

/** Reads through one stored turn, and gives the resent messages for it the spelling in which they are stored. */
export class UiTurn {
  private readonly saved: ReadonlyMap<number, Saved>;
  private shown: readonly Shown[] | undefined;
  /** The index of the first stored message that nothing resent has been compared with. */
  private next = 0;

  constructor(
    private readonly state: ConversationState,
    private readonly turn: Turn,
    private readonly stored: StoredMessages,
  ) {
    this.saved = savedIn(state, turn, stored);
  }

  /** For a resend that begins inside the turn. */
  skipQuestion(): void {
    this.next = Number(this.turn.messages[0]?.role === 'user');
  }

  /** A user's or a system message. */
  question(sent: Message): Respelling {
    const index = this.next++;
    const [message] = this.read(index, index + 1);
    const known = this.knownAt(index, sent)?.ui;
    if (!isUi(sent)) {
      if (!message || !known) return { messages: [sent] };
      if (sameMessage(known, sent)) return { messages: [message] };
      return { messages: [sent], ui: isQuestionFrom(known, sent) ? known : undefined };
    }
    const isStored =
      message !== undefined &&
      !isUi(message) &&
      (known ? sameMessage(known, sent) : isQuestionFrom(sent, message));
    return { messages: [isStored ? message : sent], ui: sent };
  }

  /** A reply as one UI message. */
  uiReply(ui: Message): Respelling {
    const start = this.next;
    const known = this.knownAt(start, ui);
    const own = known && uiIdOf(known.ui) === uiIdOf(ui) ? known : undefined;
    const steps = stepMessagesOf(ui);
    const edited = own && !hasSameJson(own.ui, ui) ? differences(own.ui, steps) : [];
    const match = this.match(new ReplyMatch(steps, { edited: new Set(edited), mayLack: new Set() }), ui);

    // A UI message that is stored in that shape is compared as any other message is.
    const [first] = this.read(start, start + 1);
    const isStoredWhole = first !== undefined && isUi(first) && match.stored.length <= 1;
    if (isStoredWhole || (match.stored.length === 0 && !this.hasCallOf(ui))) {
      this.next = start + 1;
      return { messages: [ui], ui };
    }
    return { messages: [...match.stored, ...match.rest], ui };
  }

  /** A reply as the ModelMessages that the SDK made of a UI message. `isLast` says that the model reads it next. */
  modelReply(steps: readonly Message[], isLast: boolean): Respelling {
    if (this.saved.size === 0) return { messages: steps };
    const messages = this.read(this.next, Infinity);
    const answered = new Set(messages.flatMap(answerIdsOf));
    const calls = [...messages, ...Array.from(this.saved.values(), ({ ui }) => ui)].flatMap(callIdsOf);
    const mayLack = new Set(calls.filter((id) => !answered.has(id)));
    const edited = new Set(isLast ? this.unreadOutputsChangedBy(steps) : []);
    const match = this.match(new ReplyMatch(steps, { edited, mayLack }), steps);
    return { messages: [...match.stored, ...match.rest] };
  }

  private match(match: ReplyMatch, sent: Message | readonly Message[]): ReplyMatch {
    const { messages: entries } = this.turn;
    const start = this.next;
    const ui = 'json' in sent ? sent : undefined;
    let index = start;
    while (index < entries.length && isReplyRole(entries[index]!)) {
      // The next UI message may have no words or calls, and would then seem to be part of this one.
      if (ui && index > start && match.isComplete && this.saved.has(index)) break;
      const stretches = this.stretchesAt(index, index === start ? ui : undefined);
      const taken = stretches.find((stretch) => match.take(stretch));
      if (!taken) {
        const masked = this.maskedOriginalAt(index, sent);
        if (masked) match.takeAsRest(this.read(index, masked.end));
        break;
      }
      index = taken.end;
    }
    this.next = start + match.stored.length;
    return match;
  }

  /** The longest first. */
  private stretchesAt(index: number, sent: Message | undefined): Stretch[] {
    const [known, [message]] = [this.knownAt(index, sent), this.read(index, index + 1)];
    if (!message) return [];
    const stretchOf = (knownAs: Message, end: number): Stretch => ({
      end,
      knownAs,
      messages: this.read(index, end),
      isCutOff: (this.turn.messages[end - 1]?.finish ?? 'complete') !== 'complete',
    });
    return [...(known ? [stretchOf(known.ui, known.end)] : []), stretchOf(message, index + 1)];
  }

  /** The UI message that the app has for the messages from here on: the saved one, or the made one that `sent` names. */
  private knownAt(index: number, sent: Message | undefined): Shown | undefined {
    const saved = this.saved.get(index);
    const id = sent && uiIdOf(sent);
    if (saved?.isCurrent) return saved;
    const isMade =
      id && (revisionOfId(this.state, 'message', id) !== undefined || (saved && uiIdOf(saved.ui) === id));
    if (!isMade) return undefined;
    this.shown ??= shownIn(this.state, this.turn, this.stored);
    return this.shown.find(({ start, ui }) => start === index && uiIdOf(ui) === id);
  }

  /** A client's old copy of a masked reply has other words, but the same id or the same calls. */
  private maskedOriginalAt(index: number, sent: Message | readonly Message[]): Saved | undefined {
    const saved = this.saved.get(index);
    if (!saved?.isCurrent) return undefined;
    const events = [saved, ...this.turn.messages.slice(index, saved.end)];
    if (!events.some(({ revision }) => this.state.erasures.isErasedOrMasked(revision))) return undefined;
    if ('json' in sent && uiIdOf(sent) && uiIdOf(sent) === uiIdOf(saved.ui)) return saved;
    const calls = callIdsOf(saved.ui);
    const hasSameCalls = calls.length > 0 && calls.join() === [sent].flat().flatMap(callIdsOf).join();
    return hasSameCalls && saved.end === this.turn.messages.length ? saved : undefined;
  }

  /** Headers list the calls of erased messages too. */
  private hasCallOf(sent: Message): boolean {
    const digests = new Set(callIdsOf(sent).map(callDigest));
    return this.turn.messages.some(({ calls }) => calls?.some((call) => digests.has(call)));
  }

  /** An output that came from the UI is stored as the UI has it, until the SDK shows what the model is to read of it. */
  private unreadOutputsChangedBy(steps: readonly Message[]): string[] {
    const { messages: entries } = this.turn;
    const last = [...this.saved.values()].find(({ end, isCurrent }) => isCurrent && end === entries.length);
    if (!last) return [];
    const unread = toolDataOf(this.read(entries.findLastIndex(({ role }) => role !== 'tool') + 1, Infinity));
    const inUi = toolDataOf([last.ui]);
    return differences(last.ui, steps).filter((key) => unread.get(key) === inUi.get(key));
  }

  private read(start: number, end: number): Message[] {
    return this.turn.messages.slice(start, end).flatMap(({ revision }) => this.stored.get(revision) ?? []);
  }
}

/** The keys of `toolDataOf` that both have, with different data. */
function differences(ui: Message, steps: readonly Message[]): string[] {
  const before = toolDataOf([ui]);
  return Array.from(toolDataOf(steps)).flatMap(([key, data]) =>
    (before.get(key) ?? data) === data ? [] : key,
  );
}
