import { formatTraits, hasWordsLeft, markCount, type Message, sameMessage } from '#messages';
import type { ConversationState } from '../state/state.js';
import { instructionsTurn, type MessageEntry, type Turn } from '../state/transcript.js';
import type { StoredMessages } from '../turns/edit.js';
import type { NewMessage } from '../turns/history-change.js';
import type { Alignment, SentTurn, TurnPair } from './alignment.js';
import { ambiguousCopy, DisplacedCopies } from './displaced-copies.js';
import { hasCallIds, type HiddenVersions, isCurrentIn, type Version } from './hidden-versions.js';

/** Replies shorter than this, such as "Done.", often have the same length by chance. */
const distinctiveReplyTokens = 32;

/**
 * Tells a client's old copies of hidden messages from its new messages. A copy must not bring redacted text back,
 * and a new message must not be taken for a copy. Where it could be either, the resend is refused.
 */
export class ResentCopies {
  /** The stored turns that the resend surely includes and continues after. */
  private readonly passedTurns: ReadonlySet<number>;
  private readonly unsent: ReadonlySet<MessageEntry | undefined>;
  /** The last message of the resend. Unlike the others, it is more likely new than a copy. */
  private readonly lastSent: NewMessage | undefined;
  private readonly displaced: DisplacedCopies;

  /** Throws where a message that would be left unrecorded may be new. `instructions` pairs the system messages. */
  constructor(
    state: ConversationState,
    private readonly stored: StoredMessages,
    private readonly hidden: HiddenVersions,
    { pairs, added, unsent, instructions }: Alignment & { readonly instructions: readonly TurnPair[] },
  ) {
    this.unsent = new Set(unsent);
    this.lastSent = (added.at(-1) ?? pairs.at(-1)?.sent)?.at(-1);
    const isConfirmed = (pair: TurnPair): boolean => this.isConfirmed(pair);
    const confirmed = pairs.slice(0, pairs.findLastIndex(isConfirmed) + 1);
    const isFollowed = confirmed.length < pairs.length || added.length > 0;
    this.passedTurns = new Set(
      (isFollowed ? confirmed : confirmed.slice(0, -1)).map((pair) => pair.stored.turn),
    );
    this.displaced = new DisplacedCopies(state, stored, hidden, {
      matchedInPlace: new Set([...instructions, ...pairs].flatMap((pair) => this.versionsMatchedIn(pair))),
      windowStart: pairs[0]?.stored.turn ?? 0,
      firstConfirmedTurn: confirmed.find(isConfirmed)?.stored.turn ?? Infinity,
      lastSent: this.lastSent,
    });
  }

  /** Whether `sent` is this stored message or a copy of it, so that nothing is to be recorded. */
  isStored(turn: Turn, entry: MessageEntry, sent: Message): boolean {
    if (this.unsent.has(entry) || this.hidden.likenessTo(entry, sent) !== 'other') return true;
    if (entry.erased) {
      // Clients prune, merge and decorate what they resend, and an erased message has no text to compare with.
      if (this.passedTurns.has(turn.turn)) return true;
      if (turn.turn === instructionsTurn) return sent.role === entry.role && isAboutAsLong(entry, sent);
      return this.hidden
        .possibleOriginals(sent)
        .some((version) => !version.message && isCurrentIn(turn, version));
    }
    const message = this.stored.get(entry.revision);
    return (
      message !== undefined && (sameMessage(message, sent) || !!this.hidden.recordedOriginal(message, sent))
    );
  }

  /** The turn as it is safe to record: a copy of a masked message is replaced by the masked text, wherever it is. */
  masked(sent: SentTurn, turn?: Turn): SentTurn {
    return sent.map((resent, index) => {
      const entry = turn?.messages[index];
      if (turn && entry && this.isStored(turn, entry, resent.message)) return resent;
      const version = turn && this.currentVersion(turn, index, resent.message);
      if (!version) return { ...resent, message: this.displaced.masked(resent, sent, turn) };
      if (!version.message) throw ambiguousCopy(resent, version.turn);
      return { ...resent, message: version.message };
    });
  }

  /** Whether what was resent is surely this stored turn. Where the question differs, the replies must show it. */
  private isConfirmed({ stored: turn, sent }: TurnPair): boolean {
    const agreeing = sent.filter(({ message }, index) => this.isSurelyCopy(turn.messages[index], message));
    if (agreeing.length === 0) return false;
    if (agreeing[0] === sent[0]) return true;
    // Masking makes different replies equal, and erasure leaves only their sizes.
    if (!turn.messages.some(({ erased }) => erased))
      return agreeing.some(({ message }) => markCount(message) === 0);
    return agreeing.length === sent.length - 1 && agreeing.some(({ message }) => isDistinctiveReply(message));
  }

  /** The hidden versions of the stored turn that the resent turn has copies of. Throws for a doubtful copy. */
  private versionsMatchedIn({ stored: turn, sent }: TurnPair): Version[] {
    const [question, storedQuestion] = [sent[0]?.message, turn.messages[0]];
    if (!question || !storedQuestion) return [];
    const isSameQuestion = turn.turn === instructionsTurn || this.isStored(turn, storedQuestion, question);
    const isPassed = this.passedTurns.has(turn.turn);

    return sent.flatMap((resent, index) => {
      const entry = turn.messages[index];
      if (this.unsent.has(entry)) return [];
      const version = this.currentVersion(turn, index, resent.message);
      if (!version) {
        // Under an erased question, a changed reply is either a new one or the erased one with other formatting.
        const isUnderErasedQuestion =
          storedQuestion.erased && isSameQuestion && turn.turn !== instructionsTurn;
        if (entry?.erased && isUnderErasedQuestion && !isPassed) throw ambiguousCopy(resent, turn.turn);
        return [];
      }
      if (version.message ? sameMessage(version.message, resent.message) : isPassed) return [version];

      const followsItsQuestion =
        index === 0 || isSameQuestion || this.hidden.isCopyFromTurn(version.turn, question);
      const isSame = this.hidden.likenessOf(version, resent.message) === 'same';
      const isSurelyOld =
        isPassed && isSame && (version.header.chars === 0 || hasWordsLeft(version.message!));
      const isNewest = resent === this.lastSent || (index === 0 && sent.at(-1) === this.lastSent);
      if ((isNewest && !isSame) || !(followsItsQuestion || isSurelyOld))
        throw ambiguousCopy(resent, version.turn);
      return [version];
    });
  }

  /** The hidden message of the turn, at this index or at another, that `sent` may be a copy of. */
  private currentVersion(turn: Turn, index: number, sent: Message): Version | undefined {
    const entry = turn.messages[index];
    const message = entry && this.stored.get(entry.revision);
    if (entry && this.hidden.likenessTo(entry, sent) !== 'other') return this.hidden.get(entry.revision);
    if (message && sameMessage(message, sent)) return undefined;
    const recorded = message && this.hidden.recordedOriginal(message, sent);
    return recorded ?? this.hidden.possibleOriginals(sent).find((version) => isCurrentIn(turn, version));
  }

  private isSurelyCopy(entry: MessageEntry | undefined, sent: Message): boolean {
    if (!entry) return false;
    if (this.hidden.get(entry.revision)) return this.hidden.likenessTo(entry, sent) === 'same';
    const message = this.stored.get(entry.revision);
    return message !== undefined && sameMessage(message, sent);
  }
}

/** An app fills the date or a name into its system message, which changes the length a little and keeps the rest. */
function isAboutAsLong({ tokens }: MessageEntry, sent: Message): boolean {
  return Math.abs(tokens - sent.tokens) <= tokens / 10;
}

function isDistinctiveReply(sent: Message): boolean {
  // A tool's name, which pairs calls in some formats, is the same in every turn.
  const hasIds = hasCallIds(sent) && !formatTraits[sent.format].resultsPairByPosition;
  return hasIds || sent.tokens >= distinctiveReplyTokens;
}
