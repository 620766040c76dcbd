import { hasErrorCode, type JsonObject, TurnlogError } from '#contracts';
import { roleOf } from '../message-shape.js';
import type { LossReason, LostMessages } from './options.js';
import { Overtaken, type Write } from './write.js';

/** What all queues of a `Fallback` share. */
export interface QueueOwner {
  /** Reserves room for `chars` characters, or frees it if that is negative. False if there is no room. */
  reserve(chars: number): boolean;
  report(lost: Omit<LostMessages, 'conversationId' | 'userId'>): void;
}

interface Queued {
  readonly write: Write;
  /** Its messages, without those that it only repeats. */
  readonly added: JsonObject[];
  readonly chars: number;
  serverFaults: number;
}

interface Failure {
  readonly reason: LossReason;
  readonly cause?: unknown;
}

/** What a queued write takes besides its messages. It also bounds the number of writes. */
const overheadChars = 2000;
const referenceChars = 8;
/** A write that keeps causing a 500 must not block those behind it for ever. */
const maxServerFaults = 5;

/** One conversation's writes that wait for Turnlog, oldest first. */
export class WriteQueue {
  readonly #items: Queued[] = [];
  /** By their JSON. An SDK repeats a turn with each step, and some apps the whole history, so writes share messages. */
  readonly #held = new Map<string, JsonObject>();
  /** Set from a loss until the next question. A reply or a result is not stored without what it answers. */
  #turnLostTo: LossReason | undefined;

  constructor(private readonly owner: QueueOwner) {}

  get writes(): Write[] {
    return this.#items.map(({ write }) => write);
  }

  get length(): number {
    return this.#items.length;
  }

  get messageCount(): number {
    return this.#items.reduce((count, { added }) => count + added.length, 0);
  }

  /** Whether the write belongs to a turn that was lost. It is then reported as lost too. */
  rejectIfTurnIsLost(write: Write, added: JsonObject[]): boolean {
    if (hasQuestion(write.request.messages)) this.#turnLostTo = undefined;
    if (this.#turnLostTo) this.lose({ write, added }, this.#turnLostTo);
    return this.#turnLostTo !== undefined;
  }

  /** The last `addedCount` of the write's messages are new. */
  push(write: Write, addedCount: number, { isClosed }: { isClosed: boolean }): void {
    const unheld = new Map<string, JsonObject>();
    let chars = overheadChars;
    const messages = write.request.messages.map((message) => {
      const json = JSON.stringify(message);
      const held = this.#held.get(json) ?? unheld.get(json);
      chars += held ? referenceChars : json.length;
      if (!held) unheld.set(json, JSON.parse(json) as JsonObject);
      return held ?? unheld.get(json)!;
    });
    write.request = { ...write.request, messages };
    const item = { write, added: messages.slice(messages.length - addedCount), chars, serverFaults: 0 };
    if (isClosed) return this.lose(item, 'closed');
    if (!this.owner.reserve(chars)) return this.lose(item, 'queue_full');
    this.#items.push(item);
    for (const [json, message] of unheld) this.#held.set(json, message);
  }

  /**
   * Writes until the queue is empty, and throws a failure that may pass. `onHistoryDiffers` is called when the stored
   * history turns out to be other than this process thought.
   */
  async drain(onHistoryDiffers: (wasErased: boolean) => void): Promise<void> {
    for (let item = this.#items[0]; item; item = this.#items[0]) {
      const failure = await attempt(item).catch((error: unknown) => {
        if (this.#items[0] === item) throw error;
        return undefined;
      });
      // `clear` may have run meanwhile.
      if (this.#items[0] !== item) continue;
      this.#shift();
      if (failure) this.#loseRestOfTurn(item, failure);
      if (failure || item.write.sawOtherWriter) onHistoryDiffers(failure?.reason === 'erased');
    }
  }

  /** After an erasure, the reply to a call that is under way is lost too. */
  clear(reason: LossReason): void {
    while (this.#items.length > 0) this.#report(this.#shift(), reason);
    if (reason === 'erased') this.#turnLostTo = reason;
  }

  #shift(): Queued {
    const item = this.#items.shift()!;
    if (this.#items.length === 0) this.#held.clear();
    this.owner.reserve(-item.chars);
    return item;
  }

  #loseRestOfTurn(first: Queued, { reason, cause }: Failure): void {
    this.#report(first, reason, cause);
    const isLostToo = ({ added }: Queued): boolean => reason === 'erased' || !hasQuestion(added);
    while (this.#items[0] && isLostToo(this.#items[0])) this.#report(this.#shift(), reason, cause);
    if (this.#items.length === 0) this.#turnLostTo = reason;
  }

  /** For the newest write, after which the app may go on with the same turn. */
  lose(item: Pick<Queued, 'write' | 'added'>, reason: LossReason): void {
    this.#turnLostTo = reason;
    this.#report(item, reason);
  }

  #report({ write, added }: Pick<Queued, 'write' | 'added'>, reason: LossReason, cause?: unknown): void {
    const { request, sentAt, mayBeStored } = write;
    write.giveUp();
    if (added.length > 0)
      this.owner.report({ reason, messages: added, format: request.format, sentAt, mayBeStored, cause });
  }
}

/** Returns why the write can never be stored, or undefined once it is. */
async function attempt(item: Queued): Promise<Failure | undefined> {
  try {
    await item.write.replay();
    return undefined;
  } catch (error) {
    if (error instanceof Overtaken) return { reason: error.reason };
    const isRefusal =
      error instanceof TurnlogError && !hasErrorCode(error, 'rate_limited', 'internal', 'store_unavailable');
    if (isRefusal || (hasErrorCode(error, 'internal') && ++item.serverFaults >= maxServerFaults))
      return { reason: 'refused', cause: error };
    throw error;
  }
}

function hasQuestion(messages: readonly JsonObject[]): boolean {
  return messages.some((message) => roleOf(message) === 'user');
}
