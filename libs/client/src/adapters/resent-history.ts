import { type Format, hasErrorCode, type TurnlogError } from '#contracts';
import type { CallOptions } from '../transport/options.js';
import type { Append, ConversationSync } from './conversation-sync.js';
import { cutPoints } from './cut-points.js';
import { couldBeCopy, type Fingerprint } from './fingerprint.js';

/** How often appending a reply is tried while other writers keep changing the history. */
const maxAttempts = 5;

/** Keeps a conversation in step with an app that sends its whole history with each call. */
export class ResentHistory<F extends Format, Message extends object> {
  constructor(private readonly sync: ConversationSync<F, Message>) {}

  /**
   * Records how the app's history differs from the stored one. The model is about to answer the last of `messages`, so
   * whatever is stored after that is retracted. Returns the history's revision.
   */
  async resend(messages: Message[], options?: CallOptions): Promise<number> {
    const { sync } = this;
    if (sync.withFallback) {
      return sync.withFallback.resend(messages, options, (chat, held, call) =>
        new ResentHistory(sync.through(chat)).resend(held, call),
      );
    }
    await this.sync.applySettings(options);
    const whole = await this.#resendIfItFits(messages, options);
    if (typeof whole === 'number') return whole;

    // It is too large for one request. A new conversation gets all of it in parts, and any other only its end.
    const { turns, historyRevision } = await this.sync.lastTurns(1, options);
    if (turns.length === 0) return this.#appendInParts(messages, historyRevision, options);
    const sent = messages.map(this.sync.sdk.fingerprintOf);
    for (const start of await cutPoints(sent, this.#questionsNewestFirst(options))) {
      const tail = await this.#resendIfItFits(messages.slice(start), options);
      if (typeof tail === 'number') return tail;
    }
    throw whole;
  }

  /**
   * Appends a reply unless the history no longer ends with its question, as after a regenerate or an edit that came
   * while the model wrote. An app that keeps such a reply resends it, in its right place.
   */
  async appendReply(
    question: Message | undefined,
    askedAtRevision: number,
    reply: Append<Message>,
  ): Promise<void> {
    const { sync } = this;
    if (sync.withFallback) {
      return sync.withFallback.appendReply(question, askedAtRevision, reply, (chat, revision, held) =>
        new ResentHistory(sync.through(chat)).appendReply(question, revision, held),
      );
    }
    const asked = question && this.sync.sdk.fingerprintOf(question);
    let expectedHistoryRevision = askedAtRevision;
    for (let attempt = 1; ; attempt++) {
      try {
        await this.sync.append({ ...reply, expectedHistoryRevision });
        return;
      } catch (error) {
        if (!hasErrorCode(error, 'revision_conflict') || attempt === maxAttempts) throw error;
      }
      const { turns, historyRevision } = await this.sync.lastTurns(1);
      const last = turns.at(-1)?.messages.at(-1);
      if (!last || !asked || !couldBeCopy(this.sync.fingerprintOfStored(last), asked)) return;
      expectedHistoryRevision = historyRevision;
    }
  }

  /** Returns the history's revision, or the server's refusal of a request that is too large. */
  async #resendIfItFits(messages: Message[], options?: CallOptions): Promise<number | TurnlogError> {
    const { chat, sdk, userId } = this.sync;
    const request = { format: sdk.format, messages, userId, regenerate: true };
    try {
      return (await chat.resendMessages(request, options)).historyRevision;
    } catch (error) {
      if (hasErrorCode(error, 'too_large')) return error;
      throw error;
    }
  }

  /** Appends in as many requests as the server's limits call for. Returns the history's revision. */
  async #appendInParts(messages: Message[], revision: number, options?: CallOptions): Promise<number> {
    try {
      return await this.sync.append({ messages, expectedHistoryRevision: revision }, options);
    } catch (error) {
      if (!hasErrorCode(error, 'too_large') || messages.length < 2) throw error;
      const half = Math.ceil(messages.length / 2);
      const afterFirst = await this.#appendInParts(messages.slice(0, half), revision, options);
      return this.#appendInParts(messages.slice(half), afterFirst, options);
    }
  }

  async *#questionsNewestFirst(options?: CallOptions): AsyncGenerator<Fingerprint> {
    const request = { format: this.sync.sdk.format, newestFirst: true };
    for await (const { messages } of this.sync.chat.all('listTurns', request, options)) {
      yield* messages
        .map((found) => this.sync.fingerprintOfStored(found))
        .filter(({ role }) => role === 'user');
    }
  }
}
