import { invalidField } from '#contracts';
import { callerOf, type Turnlog } from '../turnlog.js';
import { KeptConversation } from './kept-conversation.js';
import { type FallbackOptions, type LostMessages, type Settings, settingsOf } from './options.js';
import { Reachability } from './reachability.js';

const runtime = globalThis as {
  process?: Partial<Record<'once' | 'off', (event: 'exit', listener: () => void) => unknown>>;
};

/** What a conversation takes besides its text. It also bounds the number of conversations. */
const overheadChars = 5000;
/** A kept prompt is dropped at most this long after `keepPromptMs` has passed. */
const maxSweepMs = 10_000;
/** At most this many queues are written at once, to spare a server that has just come back. */
const maxConcurrentFlushes = 8;

interface Held {
  readonly conversation: KeptConversation;
  readonly conversationId: string;
  readonly caller: string;
  readonly reachability: Reachability;
  /** Its share of `maxKeptChars`, as last counted. */
  chars: number;
}

/**
 * Lets chats go on while Turnlog is unreachable. It keeps each conversation's last prompt, and queues what cannot be
 * stored. Make one for the process, and give it to every adapter as `fallback`.
 */
export class Fallback {
  readonly #settings: Settings;
  /** By caller and conversation, least recently used first. */
  readonly #held = new Map<string, Held>();
  readonly #outages = new Map<string, Reachability>();
  readonly #reports = new Set<Promise<unknown>>();
  #keptChars = 0;
  #queuedChars = 0;
  #tickets = 0;
  #isClosed = false;
  #isRetryScheduled = false;
  #isSweepScheduled = false;

  constructor(options: FallbackOptions = {}) {
    this.#settings = settingsOf(options);
  }

  /** How many messages wait for Turnlog. */
  get queued(): number {
    let count = 0;
    for (const { conversation } of this.#held.values()) count += conversation.queue.messageCount;
    return count;
  }

  /** Tries once to write every queue, and waits for `onLost`. Returns whether nothing is left to write. */
  async flush(): Promise<boolean> {
    const busy = [...this.#held.values()].filter(({ conversation }) => !conversation.isIdle);
    const unreachable = new Set<Reachability>();
    const work = async (): Promise<void> => {
      for (let held = busy.shift(); held; held = busy.shift()) {
        const { conversation, reachability } = held;
        if (unreachable.has(reachability) && conversation.queue.length > 0) continue;
        await conversation.flush();
        if (reachability.cause !== undefined) unreachable.add(reachability);
      }
    };
    await Promise.all(Array.from({ length: maxConcurrentFlushes }, work));
    await Promise.all(this.#reports);
    return this.#queuedChars === 0;
  }

  /** Flushes, and reports what is left as lost. From then on, what cannot be stored is reported at once. */
  async close(): Promise<void> {
    await this.flush();
    this.#isClosed = true;
    this.#loseQueues();
    await Promise.all(this.#reports);
  }

  /** Drops the kept prompts and the queues of a conversation, or of a user's. Call it when you erase or redact. */
  forget({ conversationId, userId }: { conversationId?: string; userId?: string }): void {
    if (conversationId === undefined && userId === undefined)
      throw invalidField('conversationId', 'is required, unless there is a userId.');
    for (const { conversation, conversationId: id } of this.#held.values()) {
      if ((conversationId ?? id) === id && (userId ?? conversation.userId) === conversation.userId)
        conversation.erase();
    }
  }

  /** For the adapters. Runs `use` on what is held for this client's conversation. */
  static async use<Value>(
    fallback: Fallback,
    { turnlog, conversationId }: { turnlog: Turnlog; conversationId: string },
    use: (conversation: KeptConversation, settings: Settings) => Promise<Value>,
  ): Promise<Value> {
    const key = JSON.stringify([callerOf(turnlog), conversationId]);
    const held = fallback.#held.get(key) ?? fallback.#hold(turnlog, conversationId);
    fallback.#held.delete(key);
    fallback.#held.set(key, held);
    held.conversation.usedAt = Date.now();
    try {
      return await use(held.conversation, fallback.#settings);
    } finally {
      if (fallback.#held.get(key) === held) fallback.#recount(held);
      fallback.#evict();
      fallback.#scheduleSweep();
    }
  }

  #hold(turnlog: Turnlog, conversationId: string): Held {
    const caller = callerOf(turnlog);
    const reachability = this.#outages.get(caller) ?? new Reachability(this.#settings.retryMs);
    this.#outages.set(caller, reachability);
    const conversation: KeptConversation = new KeptConversation(turnlog.conversation(conversationId), {
      settings: this.#settings,
      reachability,
      isClosed: () => this.#isClosed,
      nextTicket: () => -++this.#tickets,
      reserve: (chars) => this.#reserve(chars),
      report: (lost) => this.#report({ conversationId, userId: conversation.userId, ...lost }),
    });
    return { conversation, conversationId, caller, reachability, chars: 0 };
  }

  #reserve(chars: number): boolean {
    if (this.#queuedChars + chars > this.#settings.maxQueuedChars) return false;
    if (this.#queuedChars === 0) runtime.process?.once?.('exit', this.#loseQueues);
    this.#queuedChars += chars;
    if (this.#queuedChars === 0) runtime.process?.off?.('exit', this.#loseQueues);
    else this.#scheduleRetry();
    return true;
  }

  readonly #loseQueues = (): void => {
    for (const { conversation } of this.#held.values()) conversation.queue.clear('closed');
  };

  /** A fault in the app's handler must not stop the queue, nor hide the loss. */
  #report(lost: LostMessages): void {
    const report = (async () => this.#settings.onLost(lost))()
      .catch((error: unknown) =>
        console.error(`onLost failed for ${JSON.stringify(lost.conversationId)}:`, error),
      )
      .finally(() => this.#reports.delete(report));
    this.#reports.add(report);
  }

  #scheduleRetry(): void {
    if (this.#isRetryScheduled) return;
    this.#isRetryScheduled = true;
    backgroundTimer(this.#settings.retryMs, async () => {
      await this.flush();
      this.#isRetryScheduled = false;
      if (this.#queuedChars > 0) this.#scheduleRetry();
    });
  }

  #scheduleSweep(): void {
    if (this.#held.size === 0 || this.#isSweepScheduled) return;
    this.#isSweepScheduled = true;
    backgroundTimer(Math.min(this.#settings.keepPromptMs, maxSweepMs), () => {
      const expiry = Date.now() - this.#settings.keepPromptMs;
      for (const [key, held] of this.#held) {
        held.conversation.dropContext({ ifKeptBefore: expiry });
        this.#recount(held);
        if (held.conversation.usedAt < expiry) this.#release(key, held);
      }
      const callers = new Set(Array.from(this.#held.values(), ({ caller }) => caller));
      for (const caller of this.#outages.keys()) if (!callers.has(caller)) this.#outages.delete(caller);
      this.#isSweepScheduled = false;
      this.#scheduleSweep();
    });
  }

  #evict(): void {
    for (const [key, held] of this.#held) {
      if (this.#keptChars <= this.#settings.maxKeptChars) return;
      held.conversation.dropContext();
      this.#recount(held);
      this.#release(key, held);
    }
  }

  #release(key: string, held: Held): void {
    if (!held.conversation.isIdle) return;
    this.#held.delete(key);
    this.#keptChars -= held.chars;
  }

  #recount(held: Held): void {
    const chars = overheadChars + held.conversation.keptChars;
    this.#keptChars += chars - held.chars;
    held.chars = chars;
  }
}

/** A timer that does not keep the process alive. Outside Node a timer is a number, and never does. */
function backgroundTimer(delayMs: number, run: () => unknown): void {
  const timer = setTimeout(run, delayMs);
  (timer as { unref?: () => void }).unref?.();
}
