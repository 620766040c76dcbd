import { fieldPath, TurnlogError } from '#contracts';
import { hasWordsLeft, markCount, type Message, sameMessage, seemsToRepeatMasked } from '#messages';
import type { ConversationState } from '../state.js';
import type { StoredMessages } from './edit.js';
import { hasCallIds, type HiddenVersions, likenessOf, type Version } from './hidden-versions.js';
import type { NewMessage } from './history-change.js';
import type { Alignment, Pair, SentTurn } from './resend-alignment.js';
import { instructionsTurn, type MessageEntry, type Turn } from './transcript.js';

/**
 * Tells a client's old copies of hidden messages from its new messages. A copy must not bring redacted text back,
 * and a new message must not be taken for a copy. Where it could be either, the resend is refused.
 */
export class ResentCopies {
  /** The hidden versions that the resend has in their places. Another message like one says the thing anew. */
  private readonly placed = new Set<Version>();
  /** The stored turns that the resend is known to go on past. */
  private readonly passed = new Set<number>();
  /** From this turn on, the resend is known to be lined up with the stored history. */
  private readonly firstKnownTurn: number;
  private readonly lead: ReadonlySet<MessageEntry | undefined>;
  /** What the client is saying now. Unlike the rest, it is more likely new than old. */
  private readonly newest: NewMessage | undefined;

  constructor(
    private readonly state: ConversationState,
    private readonly stored: StoredMessages,
    private readonly hidden: HiddenVersions,
    private readonly alignment: Alignment,
  ) {
    const { pairs, added } = alignment;
    this.lead = new Set(alignment.lead);
    this.newest = (added.at(-1) ?? pairs.at(-1)?.sent)?.at(-1);
    const isKnown = ({ stored: turn, sent }: Pair): boolean =>
      sent.some(({ message }, place) => this.isCertain(turn.messages[place], message));
    const known = pairs.findLastIndex(isKnown);
    this.firstKnownTurn = pairs.find(isKnown)?.stored.turn ?? Infinity;
    for (const [index, { stored: turn }] of pairs.entries()) {
      const hasExpired = turn.turn < state.head.unexpiredFrom;
      if (index < known || (index === known && hasExpired && added.length > 0)) this.passed.add(turn.turn);
    }
  }

  /** Whether the message needs no recording in the place of this entry. */
  isStored(turn: Turn, entry: MessageEntry, sent: Message): boolean {
    if (this.lead.has(entry)) return true;
    if (entry.erased) {
      // Clients prune and decorate what they resend, and here no text is left to allow for that.
      if (this.passed.has(turn.turn)) return true;
      const isErasedHere = (version: Version): boolean => !version.message && stands(turn, version);
      return this.isLike(entry, sent) || this.hidden.like(sent).some(isErasedHere);
    }
    const message = this.stored.get(entry.revision);
    return (
      (message !== undefined && sameMessage(message, sent)) ||
      this.isLike(entry, sent) ||
      this.recordedAs(message, sent) !== undefined
    );
  }

  /** Refuses a turn in which a message that would be left unrecorded may be new. Call it for every pair first. */
  checkPlaced({ stored: turn, sent }: Pair): void {
    for (const [place, resent] of sent.entries()) {
      const version = this.standingVersion(turn, place, resent.message);
      if (!version || this.lead.has(turn.messages[place])) continue;
      this.placed.add(version);
      if (!version.message && this.passed.has(turn.turn)) continue;
      if (version.message && sameMessage(version.message, resent.message)) continue;

      const followsItsQuestion =
        place === 0 ||
        turn.turn === instructionsTurn ||
        hasCallIds(resent.message) ||
        this.isStored(turn, turn.messages[0]!, sent[0]!.message) ||
        this.hidden.isOfTurn(version.turn, sent[0]!.message);
      const wasKept = this.passed.has(turn.turn) && version.message && hasWordsLeft(version.message);
      const isSaidNow = resent === this.newest || (place === 0 && sent.at(-1) === this.newest);
      const isDoubtful = isSaidNow && likenessOf(version, resent.message) !== 'same';
      if (isDoubtful || !(followsItsQuestion || wasKept)) throw cannotTell(resent, version);
    }
  }

  /** The turn as it can be recorded: a copy that has lost its place, as after an edit or a rewind, is masked. */
  masked(sent: SentTurn, turn?: Turn): SentTurn {
    return sent.map((resent, place) => {
      const entry = turn?.messages[place];
      if (turn && entry && this.isStored(turn, entry, resent.message)) return resent;
      const version =
        (turn && this.standingVersion(turn, place, resent.message)) ?? this.strayVersion(resent, sent, turn);
      if (!version) return resent;
      if (!version.message) throw cannotTell(resent, version);
      return { ...resent, message: version.message };
    });
  }

  /** The hidden version that the turn holds for this message, at this place or at another. */
  private standingVersion(turn: Turn, place: number, sent: Message): Version | undefined {
    const entry = turn.messages[place];
    const message = entry && this.stored.get(entry.revision);
    if (entry && this.isLike(entry, sent)) return this.hidden.get(entry.revision);
    if (message && sameMessage(message, sent)) return undefined;
    return this.recordedAs(message, sent) ?? this.hidden.like(sent).find((version) => stands(turn, version));
  }

  /** The hidden version from elsewhere that the message is a copy of. Refuses one that only may be a copy. */
  private strayVersion(resent: NewMessage, sent: SentTurn, turn: Turn | undefined): Version | undefined {
    const { message } = resent;
    const isLinedUp = (turn?.turn ?? Infinity) >= this.firstKnownTurn;
    const candidates = this.hidden
      .like(message)
      .filter(
        (version) => !(isLinedUp && this.isBeforeWindow(version)) && this.couldHaveStrayed(version, message),
      );
    const witnesses = resent === sent[0] ? sent.slice(1) : sent.slice(0, 1);
    const witnessed = candidates.find(
      (version) =>
        (hasCallIds(message) && version.message) ||
        witnesses.some((other) => this.hidden.isOfTurn(version.turn, other.message)),
    );
    if (witnessed && (resent !== this.newest || hasCallIds(message))) return witnessed;

    const suspect =
      witnessed ??
      candidates.find((version) => this.isLikelySource(version, resent, sent, turn)) ??
      this.versionsNear(turn).find((version) => seemsRepeated(version, message));
    if (suspect) throw cannotTell(resent, suspect);
    return undefined;
  }

  /** Whether a match that no other message bears out is more than chance. Expiry leaves thousands to match with. */
  private isLikelySource(
    version: Version,
    resent: NewMessage,
    sent: SentTurn,
    turn: Turn | undefined,
  ): boolean {
    const isNear = turn ? version.turn === turn.turn : version.turn > this.state.head.latestTurn;
    const isUnanswered = sent.length === 1 && resent !== this.newest;
    if (isNear || isUnanswered || this.isBeforeWindow(version)) return true;
    if (!version.message) return false;
    return resent === sent[0] || hasWordsLeft(version.message) || this.isStanding(version);
  }

  /** Away from its place a message needs more to agree, or a short one would fit by chance. */
  private couldHaveStrayed(version: Version, sent: Message): boolean {
    const { header, message } = version;
    if (this.placed.has(version)) return false;
    if (message && sameMessage(message, sent)) return false;
    if (likenessOf(version, sent) === 'same') return true;
    if (header.chars && header.finish === undefined) return true;
    return message !== undefined && sent.role === 'assistant' && hasWordsLeft(message);
  }

  private isBeforeWindow(version: Version): boolean {
    const windowStart = this.alignment.pairs[0]?.stored.turn ?? 0;
    return version.turn < windowStart && this.isStanding(version);
  }

  private isStanding(version: Version): boolean {
    return stands(this.state.transcript.get(version.turn), version);
  }

  /** The versions that this turn replaces. For an added turn, those of the turns that were rewound last. */
  private versionsNear(turn: Turn | undefined): readonly Version[] {
    const { latestTurn, issuedTurn } = this.state.head;
    if (turn) return this.hidden.ofTurn(turn.turn);
    return latestTurn < issuedTurn ? this.hidden.ofTurn(latestTurn + 1) : [];
  }

  /** The masked version that an earlier resend of this copy was recorded as. */
  private recordedAs(recorded: Message | undefined, sent: Message): Version | undefined {
    if (!recorded) return undefined;
    return this.hidden.like(sent).find(({ message }) => message && sameMessage(message, recorded));
  }

  private isLike({ revision }: MessageEntry, sent: Message): boolean {
    const version = this.hidden.get(revision);
    return version !== undefined && this.hidden.isHidden(version) && likenessOf(version, sent) !== 'other';
  }

  private isCertain(entry: MessageEntry | undefined, sent: Message): boolean {
    const [version, message] = [
      entry && this.hidden.get(entry.revision),
      entry && this.stored.get(entry.revision),
    ];
    if (version && this.hidden.isHidden(version)) return likenessOf(version, sent) === 'same';
    return message !== undefined && sameMessage(message, sent);
  }
}

function stands(turn: Turn | undefined, version: Version): boolean {
  return turn?.turn === version.turn && !turn.superseded?.includes(version.revision);
}

function seemsRepeated({ header: { role, chars }, message }: Version, sent: Message): boolean {
  if (!message || chars === undefined || role !== sent.role || markCount(message) === 0) return false;
  return !sameMessage(message, sent) && seemsToRepeatMasked(message, chars, sent);
}

function cannotTell({ path }: NewMessage, { turn }: Version): TurnlogError {
  const field = fieldPath(path);
  const source = turn === instructionsTurn ? 'the instructions' : `turn ${turn}`;
  const detail =
    `${field}: it may repeat text that was erased from ${source}, or it may be new, so nothing was stored. ` +
    'If it is new, record it with an append or an edit of its turn, then resend. ' +
    'If it is old, replace your copy of the history with the stored turns.';
  return new TurnlogError('revision_conflict', detail, { path: field });
}
