import {
  type Format,
  ignoreNotFound,
  invalidField,
  type JsonObject,
  operations,
  TurnlogError,
} from '#contracts';
import type { ConversationHandle, Prompt } from '../calls.js';
import type { CallOptions } from '../transport/options.js';
import { oneAtATime } from '../one-at-a-time.js';
import { type FittedPrompt, fitPrompt, type PromptInputs } from './fit-prompt.js';
import { KeptContext } from './kept-context.js';
import { roleOf } from '../message-shape.js';
import type { FallbackPrompt, Settings } from './options.js';
import { isOutage, type Reachability } from './reachability.js';
import { withLimits } from './wrap-handle.js';
import { type QueueOwner, WriteQueue } from './write-queue.js';
import { type LastSeen, Write, type WriteRequest } from './write.js';

/** What a conversation needs of the `Fallback` that holds it. */
export interface Holder extends QueueOwner {
  readonly settings: Settings;
  readonly reachability: Reachability;
  readonly isClosed: () => boolean;
  /** A stand-in for the revision that a queued write will have. It is negative, and never given twice. */
  readonly nextTicket: () => number;
}

export interface PromptRequest extends Omit<PromptInputs, 'budget'> {
  readonly format: Format;
  readonly budget?: number | undefined;
  /** The running turn as the SDK has it, for one that began in another process or before the kept prompt was dropped. */
  readonly turnAtHand?: (() => JsonObject[]) | undefined;
  /** Asks Turnlog. */
  readonly build: (chat: ConversationHandle) => Promise<Prompt<Format>>;
}

export interface LocalPrompt extends FittedPrompt {
  readonly providerOptions: Prompt['providerOptions'];
  readonly notice: FallbackPrompt;
}

/** For a write that may only follow the one that answered `revision`. */
export interface Condition {
  readonly revision: number;
  /** Whether it may still be made after other writes, given the conversation's last message. */
  readonly holdsAfter?: (last: JsonObject | undefined) => boolean;
}

/** Where neither the request nor a kept prompt names one. */
const defaultBudget = 4000;

/** One conversation's kept context and queue. Its operations run one at a time, so that none overtakes another. */
export class KeptConversation {
  readonly queue: WriteQueue;
  userId: string | undefined;
  usedAt = Date.now();
  readonly #chat: ConversationHandle;
  #seen: LastSeen = {};
  /** Counts the calls of `erase`, so that an operation that was under way keeps nothing. */
  #erasures = 0;
  #context: KeptContext | undefined;
  /** What the latest write answered: a revision or a ticket. */
  #lastAnswer: number | undefined;
  readonly #inOrder = oneAtATime();
  #running = 0;

  constructor(
    chat: ConversationHandle,
    private readonly holder: Holder,
  ) {
    this.#chat = withLimits(chat, { timeoutMs: holder.settings.timeoutMs, maxRetries: 1 });
    this.queue = new WriteQueue(holder);
  }

  get keptChars(): number {
    return this.#context?.chars ?? 0;
  }

  get keptFormat(): Format | undefined {
    return this.#context?.format;
  }

  get isIdle(): boolean {
    return this.#running === 0 && this.queue.length === 0;
  }

  /** Stores the messages, or queues them. Returns the history's revision, or a ticket that stands for it. */
  write(
    makeRequest: (revision: number | undefined) => WriteRequest,
    { userId, condition }: { userId: string | undefined; condition?: Condition | undefined },
    options?: CallOptions,
  ): Promise<number> {
    return this.#exclusively(async () => {
      const erasures = this.#erasures;
      const isCaughtUp = await this.#catchUp();
      const isLatest = !condition || condition.revision === (this.#lastAnswer ?? condition.revision);
      const request = makeRequest(condition && this.#revisionOf(condition.revision, isLatest));
      const write = new Write(request, this.#chat, this.#seen);
      const added = this.#contextIn(request.format).newMessagesOf(request);
      const isLost = this.queue.rejectIfTurnIsLost(write, added);
      if (isCaughtUp && !isLost && erasures === this.#erasures) {
        const revision = await this.#unlessOutage(() => write.send(options));
        // The other change may have been a redaction, or a deletion.
        if (write.sawOtherWriter) this.#context = this.#seen.existedAt = undefined;
        if (revision !== undefined) {
          this.userId = userId ?? this.userId;
          if (erasures === this.#erasures) this.#contextIn(request.format).apply(request);
          return (this.#lastAnswer = revision);
        }
      }
      if (erasures !== this.#erasures) {
        if (!isLost) this.queue.lose({ write, added }, 'erased');
        return this.holder.nextTicket();
      }
      this.#claimFor(userId);
      if (!isLatest && !isLost && !write.mayBeStored && !condition?.holdsAfter?.(this.#context?.lastMessage))
        throw new TurnlogError('revision_conflict', 'The history has changed since the prompt was built.');
      this.#contextIn(request.format).apply(request);
      if (!isLost) this.queue.push(write, added.length, { isClosed: this.holder.isClosed() });
      return (this.#lastAnswer = this.holder.nextTicket());
    });
  }

  /** Turnlog's prompt, which is kept, or else one made of what is kept. */
  prompt(request: PromptRequest, userId: string | undefined): Promise<Prompt<Format> | LocalPrompt> {
    return this.#exclusively(async () => {
      const erasures = this.#erasures;
      const prompt = (await this.#catchUp()) && (await this.#unlessOutage(() => this.#build(request)));
      if (!prompt) return this.#localPrompt(request, userId);
      if (erasures !== this.#erasures) return prompt;
      this.#seen.existedAt = prompt.receipt.recordedAt;
      this.userId ??= userId;
      const use = { hasOwnInstructions: request.instructions !== undefined, isHistory: request.isHistory };
      // A history is read before its run writes anything, so the turn that was kept may be out of date.
      const before = request.isHistory ? undefined : this.#context;
      this.#context = KeptContext.ofPrompt(request.format, prompt as Prompt, use, before);
      return prompt;
    });
  }

  /** For an operation that an adapter can do without. Undefined while Turnlog is unreachable. */
  ifReachable<Value>(run: (chat: ConversationHandle) => Promise<Value>): Promise<Value | undefined> {
    return this.#exclusively(async () =>
      (await this.#catchUp()) ? this.#unlessOutage(() => run(this.#chat)) : undefined,
    );
  }

  /** For an operation that has no fallback. It comes after what is queued, or fails. */
  async direct<Value>(name: keyof typeof operations, send: () => Promise<Value>): Promise<Value> {
    await this.#exclusively(async () => {
      if (this.queue.length > 0 && !(await this.#catchUp({ probesNow: true })))
        throw this.holder.reachability.cause;
    });
    // It may wait as long as the client's own limits allow, so calls must not wait behind it.
    const keepsHistory =
      operations[name].method === 'GET' || name === 'forkConversation' || name === 'putConversation';
    return send().finally(() => keepsHistory || this.dropContext());
  }

  /** Tries to write the queue. What cannot be written yet stays in it. */
  async flush(): Promise<void> {
    // The probe may hang, so calls must not wait behind it.
    if (this.queue.length > 0 && !(await this.holder.reachability.isUpNow(() => this.#probe()))) return;
    await this.#exclusively(() => this.#catchUp()).catch(() => {});
  }

  dropContext({ ifKeptBefore = Infinity } = {}): void {
    if (this.#context && this.#context.since < ifKeptBefore) this.#context = undefined;
  }

  erase(): void {
    this.#erasures += 1;
    this.queue.clear('erased');
    this.#startOver();
  }

  async #build({ build, isHistory }: PromptRequest): Promise<Prompt<Format>> {
    // A prompt does not name its history's revision. Where no write has just told it, it is read first.
    if (isHistory || this.#seen.historyRevision === undefined) {
      const found = await this.#chat.getConversation().catch(ignoreNotFound);
      if (!found) this.#startOver();
      this.#seen.historyRevision = found?.historyRevision;
    }
    return build(this.#chat);
  }

  #startOver(): void {
    this.#context = undefined;
    this.#seen = {};
  }

  #localPrompt(request: PromptRequest, userId: string | undefined): LocalPrompt {
    this.#claimFor(userId);
    const { entries: kept, prompt, since } = this.#contextIn(request.format);
    const hasQuestion = kept.some(({ message }) => roleOf(message) === 'user');
    const entries = hasQuestion ? kept : (request.turnAtHand?.().map((message) => ({ message })) ?? kept);
    const budget = request.budget ?? prompt?.budget ?? defaultBudget;
    const fitted = fitPrompt(entries, { ...request, budget }, prompt);
    const notice = {
      conversationId: this.#chat.conversationId,
      keptAt: prompt && new Date(since),
      leftOut: fitted.leftOut,
      estimatedTokens: fitted.tokens,
      cause: this.holder.reachability.cause,
    };
    return { ...fitted, providerOptions: prompt?.providerOptions, notice };
  }

  /** Returns whether Turnlog is reachable and the queue is empty. */
  async #catchUp({ probesNow = false } = {}): Promise<boolean> {
    const { reachability } = this.holder;
    const probe = (): Promise<unknown> => this.#probe();
    if (!(await (probesNow ? reachability.isUpNow(probe) : reachability.isUp(probe)))) return false;
    await this.#unlessOutage(() =>
      this.queue.drain((wasErased) => {
        this.#context = undefined;
        if (!wasErased) return;
        this.#startOver();
        this.userId = undefined;
      }),
    );
    return this.queue.length === 0;
  }

  #probe(): Promise<unknown> {
    return this.#chat.getConversation();
  }

  async #unlessOutage<Value>(run: () => Promise<Value>): Promise<Value | undefined> {
    try {
      return await run();
    } catch (error) {
      if (!isOutage(error)) throw error;
      this.holder.reachability.noteOutage(error);
      return undefined;
    }
  }

  /** A ticket stands for the revision that its write got. An outdated one must match no revision. */
  #revisionOf(given: number, isLatest: boolean): number {
    if (given >= 0) return given;
    return (isLatest ? this.#seen.historyRevision : undefined) ?? Number.MAX_SAFE_INTEGER;
  }

  /** Without a kept prompt, the queued messages are all that is known. */
  #contextIn(format: Format): KeptContext {
    this.dropContext({ ifKeptBefore: Date.now() - this.holder.settings.keepPromptMs });
    if (this.#context) return (this.#context = this.#context.in(format));
    const context = new KeptContext(format);
    for (const { request } of this.queue.writes) if (request.format === format) context.apply(request);
    return (this.#context = context);
  }

  /** Turnlog would refuse another user's call, so it must not get this user's context. */
  #claimFor(userId: string | undefined): void {
    if (userId !== undefined && (this.userId ??= userId) !== userId)
      throw invalidField('userId', 'the conversation belongs to another user.');
  }

  #exclusively<Value>(run: () => Promise<Value>): Promise<Value> {
    this.#running += 1;
    return this.#inOrder(run).finally(() => void (this.#running -= 1));
  }
}
