import { type Finish, type Format, hasErrorCode, ignoreNotFound, type JsonObject } from '#contracts';
import type { ConversationHandle, Prompt, Request } from '../calls.js';
import type { CallOptions } from '../transport/options.js';
import type { Fallback } from '../fallback/fallback.js';
import { lastTurns, type LastTurns } from '../last-turns.js';
import { Turnlog } from '../turnlog.js';
import { type Fingerprint, countAlreadyStored } from './fingerprint.js';
import { openEnded } from './open-ended.js';
import { applyUserMemory } from './user-memory.js';
import { type AdapterPrompt, WithFallback } from './with-fallback.js';

type ContextRequest = Omit<Request<'buildContext'>, 'conversationId' | 'format'>;

export interface AdapterOptions extends Pick<
  ContextRequest,
  | 'budget'
  | 'strategy'
  | 'keepTurns'
  | 'model'
  | 'query'
  | 'recallTokens'
  | 'documents'
  | 'record'
  | 'cacheBreakpoints'
> {
  readonly conversationId: string;
  readonly userId?: string | undefined;
  /** Whether to share memories with the user's other conversations. Default: as the settings have it. */
  readonly userMemory?: boolean | undefined;
  /** Default: a client for `TURNLOG_URL` and `TURNLOG_API_KEY`. */
  readonly turnlog?: Turnlog | undefined;
  /** Lets the chat go on while Turnlog is unreachable. Without it, such a call fails. */
  readonly fallback?: Fallback | undefined;
}

/** The id of a fork, and where it branches off: by default, after the latest turn. */
export type ForkRequest = Omit<Request<'forkConversation'>, 'conversationId'>;

/** The format in which an adapter stores its SDK's messages. */
export interface SdkFormat<F extends Format, Message> {
  readonly format: F;
  readonly fingerprintOf: (message: Message) => Fingerprint;
}

export interface ReplyDetails {
  readonly receiptId?: string | undefined;
  readonly model?: string | undefined;
  readonly finish?: Finish | undefined;
}

export type Append<Message> = ReplyDetails & {
  readonly messages: Message[];
  readonly expectedHistoryRevision?: number;
};

/** Keeps a stored conversation in step with an SDK, which repeats messages in tool loops and after failures. */
export class ConversationSync<F extends Format, Message extends object> {
  readonly chat: ConversationHandle;
  readonly userId: string | undefined;
  readonly sdk: SdkFormat<F, Message>;
  readonly withFallback: WithFallback<Message> | undefined;
  readonly #context: ContextRequest;
  readonly #options: AdapterOptions;

  constructor(sdk: SdkFormat<F, Message>, options: AdapterOptions, chat?: ConversationHandle) {
    const { budget, strategy, keepTurns, model, query, recallTokens, documents, record, cacheBreakpoints } =
      options;
    const { turnlog = new Turnlog(), conversationId, userId, fallback } = options;
    this.withFallback = fallback
      ? new WithFallback(fallback, { turnlog, conversationId, userId }, sdk)
      : undefined;
    this.chat = chat ?? this.withFallback?.chat ?? turnlog.conversation(conversationId);
    this.#context = {
      budget,
      strategy,
      keepTurns,
      model,
      query,
      recallTokens,
      documents,
      record,
      cacheBreakpoints,
    };
    this.userId = userId;
    this.sdk = sdk;
    this.#options = options;
  }

  /** The same without the fallback. The fallback runs each operation on one, through a handle of its own. */
  through(chat: ConversationHandle): ConversationSync<F, Message> {
    return new ConversationSync(this.sdk, { ...this.#options, fallback: undefined }, chat);
  }

  /** Runs before each change and each read of the history, since the conversation may have been deleted meanwhile. */
  async applySettings(options?: CallOptions): Promise<void> {
    const { userId, userMemory } = this.#options;
    if (userMemory !== undefined) await applyUserMemory(this.chat, { userId, userMemory }, options);
  }

  /** Returns the options of an adapter for the fork. */
  async fork(request: ForkRequest, options?: CallOptions): Promise<AdapterOptions> {
    const { conversationId } = await this.chat.forkConversation(request, options);
    return { ...this.#options, conversationId };
  }

  /** Appends those of `messages` that are not yet stored in the unfinished turn. Returns the history's revision. */
  async add(messages: readonly Message[], reply: ReplyDetails = {}, options?: CallOptions): Promise<number> {
    if (this.withFallback) {
      return this.withFallback.add(messages, reply, options, (chat, held, call) =>
        this.through(chat).add(held, reply, call),
      );
    }
    await this.applySettings(options);
    const sent = messages.map(this.sdk.fingerprintOf);
    const questions = sent.filter(({ role }) => role === 'user').length;
    const recent = await this.lastTurns(Math.max(1, questions), options);
    const stored = recent.turns.flatMap((turn) => turn.messages);
    const kept = stored.slice(0, stored.findLastIndex(({ finish }) => finish !== 'error') + 1);
    const fingerprints = kept.map((found) => this.fingerprintOfStored(found));
    // If a turn is erased during its tool loop, the next step must not store its messages again.
    const storedCount =
      recent.turns.at(-1)?.erased && sent.at(-1)?.role === 'tool'
        ? sent.findLastIndex(({ role }) => role !== 'tool') + 1
        : countAlreadyStored(fingerprints, sent);

    let { historyRevision } = recent;
    if (storedCount > 0 && kept.length < stored.length) {
      // This is a retry, so the reply that ended in an error is retracted.
      const target = { toMessageId: kept.at(-1)?.messageId, expectedHistoryRevision: historyRevision };
      ({ historyRevision } = await this.chat.rewind(target, options));
    }
    if (storedCount === messages.length) return historyRevision;
    return this.append({ ...reply, messages: messages.slice(storedCount) }, options);
  }

  /** Returns the history's revision. */
  async append(request: Append<Message>, options?: CallOptions): Promise<number> {
    if (this.withFallback) {
      return this.withFallback.append(request, options, (chat, held, call) =>
        this.through(chat).append(held, call),
      );
    }
    const fields = { ...request, format: this.sdk.format, userId: this.userId };
    return (await this.chat.appendMessages(fields, options)).historyRevision;
  }

  /** `turnAtHand` is for an adapter that writes only a turn's newest messages. It gives all that the SDK has of it. */
  prompt(
    request: ContextRequest,
    options?: CallOptions,
    turnAtHand?: () => readonly Message[],
  ): Promise<AdapterPrompt<F>> {
    if (!this.withFallback) return this.#buildPrompt(request, options);
    return this.withFallback.prompt({
      ...this.#context,
      ...request,
      isHistory: false,
      turnAtHand: turnAtHand as (() => JsonObject[]) | undefined,
      build: (chat) => this.through(chat).#buildPrompt(request, options),
    });
  }

  #buildPrompt(request: ContextRequest, options?: CallOptions): Promise<Prompt<F>> {
    const { model = request.model, query = request.query } = this.#context;
    const { format } = this.sdk;
    return this.chat.buildContext<F>({ ...this.#context, ...request, model, query, format }, options);
  }

  /** The fitted history, for an SDK that adds the new input itself. */
  async history(): Promise<{ messages: Message[]; receiptId: string | undefined }> {
    const { messages, receipt } = await (this.withFallback?.prompt({
      ...this.#context,
      isHistory: true,
      build: (chat) => this.through(chat).#buildHistory(),
    }) ?? this.#buildHistory());
    return { messages: messages as Message[], receiptId: receipt.receiptId };
  }

  async #buildHistory(): Promise<Prompt<F>> {
    await this.applySettings();
    const prompt = await this.#buildPrompt({}).catch(async (error: unknown) => {
      if (!hasErrorCode(error, 'not_found')) throw error;
      await this.chat.putConversation({ userId: this.userId });
      return this.#buildPrompt({});
    });
    const messages = await openEnded(prompt.messages as JsonObject[], prompt.receipt, async () =>
      (await this.lastTurns(1)).turns.flatMap((turn) => turn.messages.map(({ message }) => message)),
    );
    return { ...prompt, messages } as Prompt<F>;
  }

  fingerprintOfStored({ message, masked }: LastTurns['turns'][number]['messages'][number]): Fingerprint {
    return { ...this.sdk.fingerprintOf(message as Message), masked };
  }

  async lastTurns(count: number, options?: CallOptions): Promise<LastTurns> {
    return lastTurns(this.chat, { count, format: this.sdk.format }, options).catch((error: unknown) => {
      if (!hasErrorCode(error, 'not_found')) throw error;
      return { turns: [], historyRevision: 0 };
    });
  }

  /** The latest turn, with each message in its stored format. Undefined where the fallback covers an outage. */
  lastTurnAsStored(options?: CallOptions): Promise<LastTurns | undefined> {
    const read = async (chat: ConversationHandle): Promise<LastTurns> =>
      (await lastTurns(chat, { count: 1 }, options).catch(ignoreNotFound)) ?? {
        turns: [],
        historyRevision: 0,
      };
    return this.withFallback ? this.withFallback.ifReachable(read) : read(this.chat);
  }

  /** Retracts every turn. They stay in the log. */
  async clear(): Promise<void> {
    await this.chat.rewind({ toTurn: 0 }).catch(ignoreNotFound);
  }
}
