import { fitsMask, hasWordsLeft, type Message } from '#messages';
import type { ConversationState } from '../state.js';
import type { NewMessage } from './history-change.js';

/** A version of a message, standing or not, in which a redaction has masked some text. */
export interface MaskedVersion {
  readonly turn: number;
  readonly message: Message;
  /** Before the masking. The event's clear header has it. */
  readonly originalTokens: number;
}

export function touchedRevisions({ erasures, transcript }: ConversationState): number[] {
  if (erasures.isEmpty) return [];
  return Array.from(transcript.numbered(0))
    .flatMap(({ messages, superseded = [] }) => [...messages.map(({ revision }) => revision), ...superseded])
    .filter((revision) => erasures.isTouched(revision));
}

/** Knows a client's old copy of a masked message where it has lost its place, as after an edit or a rewind. */
export class MaskedVersions {
  private readonly found = new Map<Message, Message>();

  constructor(private readonly versions: readonly MaskedVersion[]) {}

  /** The masked version that this message is a copy of, or else the message itself. */
  standInFor(sent: Message): Message {
    if (this.versions.length === 0) return sent;
    const standIn =
      this.found.get(sent) ?? this.versions.findLast((version) => isCopyOf(version, sent))?.message ?? sent;
    this.found.set(sent, standIn);
    return standIn;
  }

  mask(sent: NewMessage): NewMessage {
    return { ...sent, message: this.standInFor(sent.message) };
  }

  ofTurns(isWanted: (turn: number) => boolean): MaskedVersions {
    return new MaskedVersions(this.versions.filter(({ turn }) => isWanted(turn)));
  }
}

/** Users say short things that fit by chance ("My password is not working"), so their length must agree too. */
function isCopyOf({ message, originalTokens }: MaskedVersion, sent: Message): boolean {
  if (!fitsMask(message, sent)) return false;
  return (sent.role === 'assistant' && hasWordsLeft(message)) || sent.tokens === originalTokens;
}
