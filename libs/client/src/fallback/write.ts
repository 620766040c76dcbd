import { hasErrorCode, ignoreNotFound, type JsonObject, TurnlogError } from '#contracts';
import type { ConversationHandle, Request } from '../calls.js';
import type { CallOptions } from '../transport/options.js';
import { randomKey } from '../transport/encode-request.js';
import { lastTurns } from '../last-turns.js';
import type { Change } from './kept-context.js';
import { copyOf, roleOf } from '../message-shape.js';
import { wrapHandle } from './wrap-handle.js';

type AppendRequest = Omit<Request<'appendMessages'>, 'conversationId'>;

/** One change of the history, as an adapter asks for it. */
export interface WriteRequest extends Change {
  /** Makes the change through `chat`, at once or when Turnlog is back. */
  readonly perform: (
    chat: ConversationHandle,
    messages: readonly JsonObject[],
    options?: CallOptions,
  ) => Promise<number | void>;
}

/** What this process last saw of a conversation in Turnlog. */
export interface LastSeen {
  historyRevision?: number | undefined;
  /** A time at which it existed, by the server's clock. */
  existedAt?: string | undefined;
}

/** A queued write no longer has its place in the conversation. */
export class Overtaken extends Error {
  constructor(readonly reason: 'erased' | 'changed') {
    super(`The conversation was ${reason} meanwhile.`);
  }
}

const historyChanges = new Set(['appendMessages', 'resendMessages', 'rewind']);

/** A write that can be tried again after any failure, and takes effect once. */
export class Write {
  readonly sentAt = new Date().toISOString();
  /** The request that has no answer, or none that says whether it took effect. */
  #inDoubt: { readonly name: string; readonly request: AppendRequest } | undefined;
  /** Whether the last run found a history that this process's own writes do not account for. */
  sawOtherWriter = false;
  #isGivenUp = false;
  private readonly chat: ConversationHandle;

  constructor(
    public request: WriteRequest,
    chat: ConversationHandle,
    private readonly seen: LastSeen,
  ) {
    this.chat = wrapHandle(chat, async (_name, send, given, options) => {
      if (this.#isGivenUp) throw new Error('The write was reported as lost.');
      return send(given, options);
    });
  }

  /** An attempt that is under way sends no further request. */
  giveUp(): void {
    this.#isGivenUp = true;
  }

  get mayBeStored(): boolean {
    return this.#inDoubt !== undefined;
  }

  /** The first attempt, while the app waits. Returns the history's revision. */
  async send(options?: CallOptions): Promise<number> {
    const revision = await this.request.perform(this.#stamped(false), this.request.messages, options);
    if (revision !== undefined) this.#noteRevision(revision, 0);
    return this.seen.historyRevision ?? 0;
  }

  /** A later attempt, from the queue. Throws `Overtaken` unless the history is as it was when the write was made. */
  async replay(): Promise<void> {
    const { request, seen } = this;
    const current = await this.#currentRevision();
    if (current !== seen.historyRevision) {
      // Other processes may have written before the outage, which is no conflict.
      const revisionThen = current === 0 ? 0 : await this.#revisionWhenMade();
      this.sawOtherWriter = revisionThen > (seen.historyRevision ?? Infinity);
      seen.historyRevision = Math.max(revisionThen, seen.historyRevision ?? 0);
    }
    const expected = seen.historyRevision ?? 0;
    if (this.#inDoubt?.name === 'appendMessages') {
      await this.#settleAppend(this.#inDoubt.request, expected);
      if (!request.isWhole) return;
    } else if (current !== expected) {
      const isOwnChange = this.#inDoubt && current === expected + 1 && (await this.#holdsNothingNewer());
      if (!isOwnChange) throw new Overtaken('changed');
      seen.historyRevision = current;
    }
    await request.perform(this.#stamped(true), request.messages);
  }

  async #currentRevision(): Promise<number> {
    const found = await this.chat.getConversation().catch(ignoreNotFound);
    const { historyRevision = 0, existedAt } = this.seen;
    if (found) {
      const isSuccessor = existedAt !== undefined && found.createdAt > existedAt;
      if (isSuccessor || found.historyRevision < historyRevision) throw new Overtaken('erased');
      return found.historyRevision;
    }
    // An app that resends earlier replies shows that the conversation existed, even if this process never saw it.
    const hasPast =
      this.seen.historyRevision === undefined && this.request.isWhole && hasAnswer(this.request.messages);
    if (existedAt !== undefined || historyRevision > 0 || hasPast) throw new Overtaken('erased');
    return 0;
  }

  async #revisionWhenMade(): Promise<number> {
    const past = await this.chat
      .listTurns({ at: this.sentAt, limit: 1, maxMessages: 1 })
      .catch(ignoreNotFound);
    return past?.historyRevision ?? 0;
  }

  /** Turnlog looks a key up before it compares revisions, so an append that did arrive is told from a conflict. */
  async #settleAppend(request: AppendRequest, expected: number): Promise<void> {
    try {
      const appended = await this.chat.appendMessages({ expectedHistoryRevision: expected, ...request });
      this.seen.historyRevision = appended.historyRevision;
    } catch (error) {
      if (hasErrorCode(error, 'revision_conflict')) {
        this.#inDoubt = undefined;
        throw new Overtaken('changed');
      }
      // The key is known with another `expectedHistoryRevision`, so the first attempt was stored.
      if (!hasErrorCode(error, 'idempotency_conflict')) throw error;
      this.seen.historyRevision = Math.min(expected + 1, await this.#currentRevision());
    }
    this.#inDoubt = undefined;
  }

  /** A resend takes no key. If it arrived, no stored message is newer than it. */
  async #holdsNothingNewer(): Promise<boolean> {
    const { turns } = await lastTurns(this.chat, { count: 1 });
    return turns.every(({ messages }) => messages.every(({ sentAt }) => sentAt <= this.sentAt));
  }

  /** A handle that gives each change of the history the write's time and a key, and from the queue its revision. */
  #stamped(isReplay: boolean): ConversationHandle {
    return wrapHandle(this.chat, async (name, send, given, options) => {
      if (!historyChanges.has(name)) return send(given, options);
      const request = { ...given } as AppendRequest;
      if (name !== 'rewind') request.sentAt ??= this.sentAt;
      // To a resend, a revision would mean that the turns which the app left out are to be retracted.
      if (name !== 'resendMessages') {
        request.idempotencyKey = randomKey();
        if (isReplay) request.expectedHistoryRevision = this.seen.historyRevision;
      }
      this.#inDoubt = { name, request };
      try {
        const answer = (await send(request, options)) as { historyRevision: number };
        this.#inDoubt = undefined;
        this.#noteRevision(answer.historyRevision, 1);
        return answer;
      } catch (error) {
        const hadNoEffect =
          error instanceof TurnlogError && !hasErrorCode(error, 'internal', 'store_unavailable');
        this.#inDoubt = hadNoEffect ? undefined : { name, request: copyOf(request) };
        if (isReplay && hasErrorCode(error, 'revision_conflict')) throw new Overtaken('changed');
        throw error;
      }
    });
  }

  #noteRevision(revision: number, ownChanges: number): void {
    const known = this.seen.historyRevision ?? 0;
    if (revision < known || revision > known + ownChanges) this.sawOtherWriter = true;
    this.seen.historyRevision = revision;
  }
}

/** A reply before the first question is only the app's greeting. */
function hasAnswer(messages: readonly JsonObject[]): boolean {
  const roles = messages.map(roleOf);
  return roles.lastIndexOf('assistant') > roles.indexOf('user');
}
