import { hasWordsLeft, markCount, type Message, sameMessage } from '#messages';
import type { ConversationState } from '../state/state.js';
import { instructionsTurn, type MessageEntry, type Turn } from '../state/transcript.js';
import type { StoredMessages } from '../turns/edit.js';
import type { NewMessage } from '../turns/history-change.js';
import type { Alignment, Pair, SentTurn } from './alignment.js';
import { cannotTell, StrayCopies } from './displaced-copies.js';
import { hasCallIds, type HiddenVersions, likenessOf, stands, type Version } from './hidden-versions.js';

/** Replies shorter than this, such as "Done.", often have the same length by chance. */
const tellingReplyTokens = 32;

/**
 * Tells a client's old copies of hidden messages from its new messages. A copy must not bring redacted text back,
 * and a new message must not be taken for a copy. Where it could be either, the resend is refused.
 */
export class ResentCopies {
  /** The stored turns that the resend is known to go on past. */
  private readonly passed: ReadonlySet<number>;
  private readonly lead: ReadonlySet<MessageEntry | undefined>;
  /** What the client is saying now. Unlike the rest, it is more likely new than old. */
  private readonly newest: NewMessage | undefined;
  private readonly strays: StrayCopies;

  /** Throws where a message that would be left unrecorded may be new. `instructions` pairs the system messages. */
  constructor(
    state: ConversationState,
    private readonly stored: StoredMessages,
    private readonly hidden: HiddenVersions,
    { pairs, added, lead, instructions }: Alignment & { readonly instructions: readonly Pair[] },
  ) {
    this.lead = new Set(lead);
    this.newest = (added.at(-1) ?? pairs.at(-1)?.sent)?.at(-1);
    const isKnown = (pair: Pair): boolean => this.isKnown(pair);
    const known = pairs.slice(0, pairs.findLastIndex(isKnown) + 1);
    const isFollowed = known.length < pairs.length || added.length > 0;
    this.passed = new Set((isFollowed ? known : known.slice(0, -1)).map((pair) => pair.stored.turn));
    this.strays = new StrayCopies(state, stored, hidden, {
      placed: new Set([...instructions, ...pairs].flatMap((pair) => this.placedIn(pair))),
      windowStart: pairs[0]?.stored.turn ?? 0,
      firstKnownTurn: known.find(isKnown)?.stored.turn ?? Infinity,
      newest: this.newest,
    });
  }

  /** Whether the message needs no recording in the place of this entry. */
  isStored(turn: Turn, entry: MessageEntry, sent: Message): boolean {
    if (this.lead.has(entry) || this.isLike(entry, sent)) return true;
    if (entry.erased) {
      // Clients prune, merge and decorate what they resend, and here no text is left to allow for that.
      if (this.passed.has(turn.turn)) return true;
      if (turn.turn === instructionsTurn) return sent.role === entry.role && isAboutAsLong(entry, sent);
      return this.hidden.like(sent).some((version) => !version.message && stands(turn, version));
    }
    const message = this.stored.get(entry.revision);
    return message !== undefined && (sameMessage(message, sent) || !!this.hidden.recordedAs(message, sent));
  }

  /** The turn as it can be recorded: a copy that has lost its place, as after an edit or a rewind, is masked. */
  masked(sent: SentTurn, turn?: Turn): SentTurn {
    return sent.map((resent, place) => {
      const entry = turn?.messages[place];
      if (turn && entry && this.isStored(turn, entry, resent.message)) return resent;
      const version = turn && this.standingVersion(turn, place, resent.message);
      if (!version) return { ...resent, message: this.strays.masked(resent, sent, turn) };
      if (!version.message) throw cannotTell(resent, version.turn);
      return { ...resent, message: version.message };
    });
  }

  /** Whether what was resent is surely this stored turn. Where the question differs, the replies must tell. */
  private isKnown({ stored: turn, sent }: Pair): boolean {
    const agreeing = sent.filter(({ message }, place) => this.isCertain(turn.messages[place], message));
    if (agreeing.length === 0) return false;
    if (agreeing[0] === sent[0]) return true;
    // Masking makes different replies equal, and erasure leaves only their sizes.
    if (!turn.messages.some(({ erased }) => erased))
      return agreeing.some(({ message }) => markCount(message) === 0);
    return agreeing.length === sent.length - 1 && agreeing.some(({ message }) => isTellingReply(message));
  }

  /** The hidden versions that the pair has copies of. */
  private placedIn({ stored: turn, sent }: Pair): Version[] {
    const [question, storedQuestion] = [sent[0]?.message, turn.messages[0]];
    if (!question || !storedQuestion) return [];
    const isSameQuestion = turn.turn === instructionsTurn || this.isStored(turn, storedQuestion, question);
    const isPassed = this.passed.has(turn.turn);

    return sent.flatMap((resent, place) => {
      const entry = turn.messages[place];
      if (this.lead.has(entry)) return [];
      const version = this.standingVersion(turn, place, resent.message);
      if (!version) {
        // Under an erased question, a changed reply is a new one or the erased one in another shape.
        if (
          entry?.erased &&
          storedQuestion.erased &&
          isSameQuestion &&
          !isPassed &&
          turn.turn !== instructionsTurn
        )
          throw cannotTell(resent, turn.turn);
        return [];
      }
      if (version.message ? sameMessage(version.message, resent.message) : isPassed) return [version];

      const followsItsQuestion =
        place === 0 || isSameQuestion || this.hidden.isOfTurn(version.turn, question);
      const isSame = likenessOf(version, resent.message) === 'same';
      const wasKept = isPassed && isSame && (version.header.chars === 0 || hasWordsLeft(version.message!));
      const isSaidNow = resent === this.newest || (place === 0 && sent.at(-1) === this.newest);
      if ((isSaidNow && !isSame) || !(followsItsQuestion || wasKept)) throw cannotTell(resent, version.turn);
      return [version];
    });
  }

  /** The hidden version that the turn holds for this message, at this place or at another. */
  private standingVersion(turn: Turn, place: number, sent: Message): Version | undefined {
    const entry = turn.messages[place];
    const message = entry && this.stored.get(entry.revision);
    if (entry && this.isLike(entry, sent)) return this.hidden.get(entry.revision);
    if (message && sameMessage(message, sent)) return undefined;
    const recorded = message && this.hidden.recordedAs(message, sent);
    return recorded ?? this.hidden.like(sent).find((version) => stands(turn, version));
  }

  private isLike({ revision }: MessageEntry, sent: Message): boolean {
    const version = this.hidden.get(revision);
    return version !== undefined && likenessOf(version, sent) !== 'other';
  }

  private isCertain(entry: MessageEntry | undefined, sent: Message): boolean {
    const [version, message] = [
      entry && this.hidden.get(entry.revision),
      entry && this.stored.get(entry.revision),
    ];
    return version
      ? likenessOf(version, sent) === 'same'
      : message !== undefined && sameMessage(message, sent);
  }
}

/** An app fills the date or a name into its system message, which changes the length a little and keeps the rest. */
function isAboutAsLong({ tokens }: MessageEntry, sent: Message): boolean {
  return Math.abs(tokens - sent.tokens) <= tokens / 10;
}

function isTellingReply(sent: Message): boolean {
  return hasCallIds(sent) || sent.tokens >= tellingReplyTokens;
}
