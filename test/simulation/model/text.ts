import type { Chat } from './chat.js';
import { wordsIn } from './words.js';

export interface Sent {
  readonly role: string;
  readonly content: string | null;
  readonly tool_calls?: readonly { readonly id: string }[];
  readonly tool_call_id?: string;
}

/** One version of a message, a pin or an asserted memory. Erasure reaches the past too, so all versions of a chat share it. */
export class Text {
  readonly json: string;
  readonly words: string[];
  readonly masks: { secret: string; at: number }[] = [];
  erasedAt = Infinity;
  /** The text that a fork copied this one from, through any number of forks. Otherwise itself. */
  origin: Text = this;
  /** For a fork's copy of a message, the revision of its event. */
  copiedTo?: number;

  constructor(
    readonly chat: Chat,
    readonly sent: Sent,
    readonly turn: number | undefined,
    readonly madeAt: number,
  ) {
    this.json = JSON.stringify(sent);
    this.words = wordsIn(this.json);
  }

  /** Empty for a message that is only a secret. */
  get word() {
    return this.words[0] ?? '';
  }

  /** Of the event that brought it. */
  get revision() {
    return this.copiedTo ?? this.chat.sealed.find(({ words }) => words.includes(this.word))?.revision;
  }

  get isErased() {
    return this.erasedAt < Infinity;
  }

  /** What a reader gets at that step. */
  readAt(step: number) {
    if (this.erasedAt <= step) return undefined;
    const masks = this.masks.filter(({ at }) => at <= step);
    return masks.reduce((json, { secret }) => json.replaceAll(secret, '[redacted]'), this.json);
  }

  /** All that a reader can get from that step until now. */
  readSince(step: number) {
    const changes = [...this.masks.map(({ at }) => at), this.erasedAt].filter(
      (at) => at > step && at < Infinity,
    );
    return [step, ...changes].map((at) => this.readAt(at));
  }
}
