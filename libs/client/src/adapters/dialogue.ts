import { type Finish, type Format, hasErrorCode } from '#contracts';
import type { CallOptions, ConversationHandle, Prompt, Request } from '../calls.js';
import { lastTurns, type LastTurns } from '../last-turns.js';
import { Turnlog } from '../turnlog.js';
import { type Gist, overlapOf } from './overlap.js';

type ContextRequest = Omit<Request<'buildContext'>, 'conversationId' | 'format'>;

export interface AdapterOptions extends Pick<
  ContextRequest,
  'budget' | 'strategy' | 'keepTurns' | 'model' | 'query' | 'documents' | 'record' | 'cacheBreakpoints'
> {
  readonly conversationId: string;
  readonly userId?: string | undefined;
  /** Default: a client for `TURNLOG_URL` and `TURNLOG_API_KEY`. */
  readonly turnlog?: Turnlog | undefined;
}

/** The format in which an adapter stores its SDK's messages. */
export interface Dialect<F extends Format, Message> {
  readonly format: F;
  readonly gistOf: (message: Message) => Gist;
}

export interface Reply {
  readonly receiptId?: string | undefined;
  readonly model?: string | undefined;
  readonly finish?: Finish | undefined;
}

export type Append<Message> = Reply & {
  readonly messages: Message[];
  readonly expectedHistoryRevision?: number;
};

/** One conversation as an SDK drives it: with steps that repeat earlier messages, failures and retries. */
export class Dialogue<F extends Format, Message extends object> {
  readonly chat: ConversationHandle;
  readonly userId: string | undefined;
  readonly dialect: Dialect<F, Message>;
  readonly #context: ContextRequest;

  constructor(dialect: Dialect<F, Message>, options: AdapterOptions) {
    const { budget, strategy, keepTurns, model, query, documents, record, cacheBreakpoints } = options;
    this.chat = (options.turnlog ?? new Turnlog()).conversation(options.conversationId);
    this.#context = { budget, strategy, keepTurns, model, query, documents, record, cacheBreakpoints };
    this.userId = options.userId;
    this.dialect = dialect;
  }

  /** Appends those of `messages` that the unfinished turn does not hold yet. Returns the history's revision. */
  async add(messages: readonly Message[], reply: Reply = {}, options?: CallOptions): Promise<number> {
    const sent = messages.map(this.dialect.gistOf);
    const tail = await this.lastTurns(
      Math.max(1, sent.filter(({ role }) => role === 'user').length),
      options,
    );
    const stored = tail.turns.flatMap((turn) => turn.messages);
    const standing = stored.slice(0, stored.findLastIndex(({ finish }) => finish !== 'error') + 1);
    const gists = standing.map((found) => this.gistOfStored(found));
    // A turn that is erased during its tool loop must not come back with the next step.
    const held =
      tail.turns.at(-1)?.erased && sent.at(-1)?.role === 'tool'
        ? sent.findLastIndex(({ role }) => role !== 'tool') + 1
        : overlapOf(gists, sent);

    let { historyRevision } = tail;
    if (held > 0 && standing.length < stored.length) {
      // This is a retry, and its reply takes the place of the one that broke off.
      const cut = { toMessageId: standing.at(-1)?.messageId, expectedHistoryRevision: historyRevision };
      ({ historyRevision } = await this.chat.rewind(cut, options));
    }
    if (held === messages.length) return historyRevision;
    return this.append({ ...reply, messages: messages.slice(held) }, options);
  }

  /** Returns the history's revision. */
  async append(request: Append<Message>, options?: CallOptions): Promise<number> {
    const fields = { ...request, format: this.dialect.format, userId: this.userId };
    return (await this.chat.appendMessages(fields, options)).historyRevision;
  }

  prompt(request: ContextRequest, options?: CallOptions): Promise<Prompt<F>> {
    const { model = request.model, query = request.query } = this.#context;
    const { format } = this.dialect;
    return this.chat.buildContext<F>({ ...this.#context, ...request, model, query, format }, options);
  }

  /** The fitted history, for an SDK that adds the new input itself. */
  async history(): Promise<{ messages: Message[]; receiptId: string | undefined }> {
    const { messages, receipt } = await this.prompt({}).catch(async (error: unknown) => {
      if (!hasErrorCode(error, 'not_found')) throw error;
      await this.chat.putConversation({ userId: this.userId });
      return this.prompt({});
    });
    const history = messages as unknown as Message[];
    const length = history.length - (await this.#paddingOf(history, receipt));
    return { messages: history.slice(0, length), receiptId: receipt.receiptId };
  }

  /** How many messages at the end only make a valid request of the history. The input is about to take their place. */
  async #paddingOf(history: readonly Message[], { adjustments, parts }: Prompt['receipt']): Promise<number> {
    const has = (kind: string): boolean => adjustments.some((adjustment) => adjustment.kind === kind);
    if (has('closing_added')) return 1;
    if (has('opening_added') && parts.every(({ kind }) => kind === 'instructions')) return 1;
    if (!has('call_abandoned')) return 0;
    const resultsAtEnd = (list: readonly Message[]): number =>
      list.length - 1 - list.findLastIndex((message) => this.dialect.gistOf(message).role !== 'tool');
    const { turns } = await this.lastTurns(1);
    const stored = turns.flatMap((turn) => turn.messages.map(({ message }) => message as Message));
    return Math.max(0, resultsAtEnd(history) - resultsAtEnd(stored));
  }

  gistOfStored({ message, masked }: LastTurns['turns'][number]['messages'][number]): Gist {
    return { ...this.dialect.gistOf(message as Message), masked };
  }

  async lastTurns(count: number, options?: CallOptions): Promise<LastTurns> {
    return lastTurns(this.chat, { count, format: this.dialect.format }, options).catch((error: unknown) => {
      if (!hasErrorCode(error, 'not_found')) throw error;
      return { turns: [], historyRevision: 0 };
    });
  }

  /** Retracts every turn. They stay in the log. */
  async clear(): Promise<void> {
    await this.chat.rewind({ toTurn: 0 }).catch((error: unknown) => {
      if (!hasErrorCode(error, 'not_found')) throw error;
    });
  }
}
