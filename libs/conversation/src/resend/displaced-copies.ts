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
import { type HiddenVersions, likenessOf, stands, type Version } from './hidden-versions.js';

/** A turn slides back by as many places as the client has left turns out before it. */
const nearTurns = 4;

/** How a resend lies over the stored history. */
export interface Placement {
  /** The hidden versions that it has in their places. A later message like one says the thing anew. */
  readonly placed: ReadonlySet<Version>;
  /** The first stored turn that it covers. */
  readonly windowStart: number;
  /** From this turn on, it is known to be lined up. */
  readonly firstKnownTurn: number;
  readonly newest: NewMessage | undefined;
}

/** Finds hidden text in the messages that a resend would record: copies that have lost their place, and edits. */
export class StrayCopies {
  constructor(
    private readonly state: ConversationState,
    private readonly stored: StoredMessages,
    private readonly hidden: HiddenVersions,
    private readonly placement: Placement,
  ) {}

  /** What to record for a message of `sent`, which revises `turn` or is added. Refuses one that only may be a copy. */
  masked(resent: NewMessage, sent: SentTurn, turn: Turn | undefined): Message {
    const { message } = resent;
    const candidates = this.candidatesFor(message, turn);
    const witnesses = resent === sent[0] ? sent.slice(1) : sent.slice(0, 1);
    const witnessed = candidates.find((version) =>
      witnesses.some((witness) => this.hidden.isOfTurn(version.turn, witness.message)),
    );
    const isOld = resent !== this.placement.newest;
    if (isOld && witnessed?.message && fitsMaskedData(witnessed.message, message)) return witnessed.message;
    const suspect =
      witnessed ?? candidates.find((version) => this.isLikelySource(version, resent, sent, turn));
    if (suspect) throw cannotTell(resent, suspect.turn);

    const [source, texts] = this.repeatedIn(message, turn);
    if (!source) return message;
    // Apps rewrite their system message and merge the steps of old replies with each request. Refusing those
    // would stop the chat for good.
    const isOldReply = isOld && resent !== sent[0] && this.hidden.isOfTurn(source.turn, sent[0]!.message);
    if (source.turn !== instructionsTurn && !isOldReply) throw cannotTell(resent, source.turn);
    return texts.reduce((masked, text) => maskMessage(masked, text) ?? masked, message);
  }

  /** Away from its place a message needs more to agree, or a short one would fit by chance. */
  private candidatesFor(sent: Message, turn: Turn | undefined): Version[] {
    const at = turn?.turn ?? Infinity;
    const isLinedUp = at >= this.placement.firstKnownTurn;
    return this.hidden.like(sent).filter((version) => {
      const { header, message } = version;
      const isSaidAgain = this.placement.placed.has(version) && at >= version.turn;
      if (isSaidAgain || (isLinedUp && this.isBeforeWindow(version))) return false;
      if (message && sameMessage(message, sent)) return false;
      if (likenessOf(version, sent) === 'same' || (header.chars && header.finish === undefined)) return true;
      return (
        message !== undefined && (header.chars === 0 || (sent.role === 'assistant' && hasWordsLeft(message)))
      );
    });
  }

  /** Whether a match that no other message bears out is more than chance. Expiry leaves thousands to match with. */
  private isLikelySource(
    version: Version,
    resent: NewMessage,
    sent: SentTurn,
    turn: Turn | undefined,
  ): boolean {
    const ahead = version.turn - (turn?.turn ?? this.state.head.latestTurn + 1);
    const isNear = ahead >= 0 && (!turn || ahead <= nearTurns);
    const isUnanswered = sent.length === 1 && resent !== this.placement.newest;
    if (isNear || isUnanswered || this.isBeforeWindow(version)) return true;
    if (!version.message) return false;
    return resent === sent[0] || hasWordsLeft(version.message) || this.isStanding(version);
  }

  /** The masked version whose redacted text the message seems to hold, among those that its turn replaces. */
  private repeatedIn(sent: Message, turn: Turn | undefined): [source: Version | undefined, texts: string[]] {
    const rewound = this.state.head.latestTurn + 1;
    for (const version of this.hidden.ofTurn(turn?.turn ?? rewound)) {
      const { header, message: masked } = version;
      if (!masked || !this.hidden.isHidden(version) || header.role !== sent.role) continue;
      const textsIn = (message: Message | undefined): string[] =>
        message && header.chars ? textsLikeMasked(masked, header.chars, message) : [];
      // What the app has recorded on purpose since the redaction may be said again.
      const recorded = (turn?.messages ?? []).flatMap(({ revision }) => textsIn(this.stored.get(revision)));
      const texts = textsIn(sent).filter((text) => !recorded.includes(text));
      if (texts.length > 0) return [version, texts];
    }
    return [undefined, []];
  }

  private isBeforeWindow(version: Version): boolean {
    return version.turn < this.placement.windowStart && this.isStanding(version);
  }

  private isStanding(version: Version): boolean {
    return stands(this.state.transcript.get(version.turn), version);
  }
}

export function cannotTell({ path }: NewMessage, turn: number): TurnlogError {
  const field = fieldPath(path);
  const [source, record] =
    turn === instructionsTurn
      ? ['the instructions', "set it as the conversation's instructions"]
      : [`turn ${turn}`, 'record it with an append or an edit of its turn'];
  const detail =
    `${field}: it may repeat text that was erased from ${source}, or it may be new, so nothing was stored. ` +
    `If it is new, ${record}, then resend. If it is old, replace your copy with what is stored.`;
  return new TurnlogError('revision_conflict', detail, { path: field });
}
