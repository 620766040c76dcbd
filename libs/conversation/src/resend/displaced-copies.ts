import { fieldPath, TurnlogError } from '#contracts';
import {
  fitsMaskedData,
  hasWordsLeft,
  maskMessage,
  type Message,
  sameMessage,
  textsLikeMasked,
} from '#messages';
import type { ConversationState } from '../state/state.js';
import { instructionsTurn, type Turn } from '../state/transcript.js';
import type { StoredMessages } from '../turns/edit.js';
import type { NewMessage } from '../turns/history-change.js';
import type { SentTurn } from './alignment.js';
import { type HiddenVersions, isCurrentIn, type Version } from './hidden-versions.js';

/** How far a copy is expected from its original: it shifts by one for each earlier turn that the client left out. */
const nearTurns = 4;

/** What the alignment of a resend has established. */
export interface Placement {
  /** The hidden versions whose copies it has in the right place. A later message like one of them is new. */
  readonly matchedInPlace: ReadonlySet<Version>;
  /** The first stored turn that it covers. */
  readonly windowStart: number;
  /** From this turn on, the alignment is certain. */
  readonly firstConfirmedTurn: number;
  readonly lastSent: NewMessage | undefined;
}

/**
 * Finds redacted text in the messages that a resend would record. It comes back in a copy that is no longer where
 * its original is, as after an edit or a rewind, or in an edited copy.
 */
export class DisplacedCopies {
  constructor(
    private readonly state: ConversationState,
    private readonly stored: StoredMessages,
    private readonly hidden: HiddenVersions,
    private readonly placement: Placement,
  ) {}

  /** What to record for a message of `sent`, which revises `turn` or is added. Throws if it could be a copy or new. */
  masked(resent: NewMessage, sent: SentTurn, turn: Turn | undefined): Message {
    const { message } = resent;
    const candidates = this.candidatesFor(message, turn);
    // A reply's question, or a question's replies, corroborate a candidate if they are copies from the same turn.
    const others = resent === sent[0] ? sent.slice(1) : sent.slice(0, 1);
    const corroborated = candidates.find((version) =>
      others.some((other) => this.hidden.isCopyFromTurn(version.turn, other.message)),
    );
    const isOld = resent !== this.placement.lastSent;
    if (isOld && corroborated?.message && fitsMaskedData(corroborated.message, message))
      return corroborated.message;
    const possibleSource =
      corroborated ?? candidates.find((version) => this.isLikelySource(version, resent, sent, turn));
    if (possibleSource) throw ambiguousCopy(resent, possibleSource.turn);

    const repeated = this.redactedTextIn(message, turn);
    if (!repeated) return message;
    const { source, texts } = repeated;
    // Apps rewrite their system message and merge the steps of old replies with each request. Refusing those
    // would stop the chat for good.
    const isOldReply =
      isOld && resent !== sent[0] && this.hidden.isCopyFromTurn(source.turn, sent[0]!.message);
    if (source.turn !== instructionsTurn && !isOldReply) throw ambiguousCopy(resent, source.turn);
    return texts.reduce((masked, text) => maskMessage(masked, text) ?? masked, message);
  }

  /** The possible originals in other places. The test is stricter here, or a short message would match by chance. */
  private candidatesFor(sent: Message, turn: Turn | undefined): Version[] {
    const at = turn?.turn ?? Infinity;
    const isLinedUp = at >= this.placement.firstConfirmedTurn;
    return this.hidden.possibleOriginals(sent).filter((version) => {
      const { header, message } = version;
      const isSaidAgain = this.placement.matchedInPlace.has(version) && at >= version.turn;
      if (isSaidAgain || (isLinedUp && this.isBeforeWindow(version))) return false;
      if (message && sameMessage(message, sent)) return false;
      if (this.hidden.likenessOf(version, sent) === 'same' || (header.chars && header.finish === undefined))
        return true;
      return (
        message !== undefined && (header.chars === 0 || (sent.role === 'assistant' && hasWordsLeft(message)))
      );
    });
  }

  /** Whether an uncorroborated match is more than chance. After expiry there are thousands of versions to match. */
  private isLikelySource(
    version: Version,
    resent: NewMessage,
    sent: SentTurn,
    turn: Turn | undefined,
  ): boolean {
    const ahead = version.turn - (turn?.turn ?? this.state.head.latestTurn + 1);
    const isNear = ahead >= 0 && (!turn || ahead <= nearTurns);
    const isUnanswered = sent.length === 1 && resent !== this.placement.lastSent;
    if (isNear || isUnanswered || this.isBeforeWindow(version)) return true;
    if (!version.message) return false;
    return resent === sent[0] || hasWordsLeft(version.message) || this.isCurrent(version);
  }

  /** The texts in `sent` that seem to be redacted ones, from a masked version in the turn that it replaces. */
  private redactedTextIn(
    sent: Message,
    turn: Turn | undefined,
  ): { source: Version; texts: string[] } | undefined {
    const firstRewound = this.state.head.latestTurn + 1;
    for (const version of this.hidden.ofTurn(turn?.turn ?? firstRewound)) {
      const { header, message: masked } = version;
      if (!masked || !this.hidden.isHidden(version) || header.role !== sent.role) continue;
      const textsIn = (message: Message | undefined): string[] =>
        message && header.chars ? textsLikeMasked(masked, header.chars, message) : [];
      // What the app has recorded on purpose since the redaction may be said again.
      const recorded = (turn?.messages ?? []).flatMap(({ revision }) => textsIn(this.stored.get(revision)));
      const texts = textsIn(sent).filter((text) => !recorded.includes(text));
      if (texts.length > 0) return { source: version, texts };
    }
    return undefined;
  }

  private isBeforeWindow(version: Version): boolean {
    return version.turn < this.placement.windowStart && this.isCurrent(version);
  }

  private isCurrent(version: Version): boolean {
    return isCurrentIn(this.state.transcript.get(version.turn), version);
  }
}

export function ambiguousCopy({ path }: NewMessage, turn: number): TurnlogError {
  const field = fieldPath(path);
  const isInstructions = turn === instructionsTurn;
  const source = isInstructions ? 'the instructions' : `turn ${turn}`;
  const record = isInstructions
    ? "set it as the conversation's instructions"
    : 'record it with an append or an edit of its turn';
  const detail =
    `${field}: it may repeat text that was erased from ${source}, or it may be new, so nothing was stored. ` +
    `If it is new, ${record}, then resend. If it is old, replace your copy with what is stored.`;
  return new TurnlogError('revision_conflict', detail, { path: field });
}
