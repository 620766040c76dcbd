import { type Finish, type Format, hasErrorCode, invalidField, type JsonObject } from '#contracts';
import type { ConversationHandle, Prompt } from '../calls.js';
import type { CallOptions } from '../transport/options.js';
import { Fallback } from '../fallback/fallback.js';
import type { Condition, PromptRequest } from '../fallback/kept-conversation.js';
import { wrapHandle } from '../fallback/wrap-handle.js';
import type { WriteRequest } from '../fallback/write.js';
import type { Turnlog } from '../turnlog.js';
import { couldBeCopy, countAlreadyStored, type Fingerprint } from './fingerprint.js';

/** A prompt that was made while Turnlog was unreachable has no receipt. */
export type AdapterPrompt<F extends Format> = Pick<Prompt<F>, 'messages' | 'providerOptions' | 'tokens'> & {
  readonly receipt: { readonly receiptId?: string | undefined };
};

interface Target {
  readonly turnlog: Turnlog;
  readonly conversationId: string;
  readonly userId: string | undefined;
}

interface Appended<Message> {
  readonly messages: Message[];
  readonly finish?: Finish | undefined;
  readonly expectedHistoryRevision?: number | undefined;
}

/** Does an operation as it is done without a fallback: at once, or from the queue with a copy of its input. */
type Perform<Input> = (chat: ConversationHandle, input: Input, options?: CallOptions) => Promise<number>;

/**
 * Tells the app's `Fallback` what each of an adapter's operations does to the conversation. A write answers the
 * history's revision. One that was queued answers a ticket, which serves as that revision in a later call here.
 */
export class WithFallback<Message extends object> {
  /** For operations that have no fallback. Each waits for the queue, and fails while Turnlog is unreachable. */
  readonly chat: ConversationHandle;

  constructor(
    private readonly fallback: Fallback,
    private readonly target: Target,
    private readonly sdk: {
      readonly format: Format;
      readonly fingerprintOf: (message: Message) => Fingerprint;
    },
  ) {
    if (!(fallback instanceof Fallback))
      throw invalidField('fallback', 'must be a Fallback, from turnlog/client.');
    this.chat = wrapHandle(
      target.turnlog.conversation(target.conversationId),
      (name, send, request, options) =>
        Fallback.use(fallback, target, (kept) => kept.direct(name, () => send(request, options))),
    );
  }

  add(
    messages: readonly Message[],
    { finish }: Pick<Appended<Message>, 'finish'>,
    options: CallOptions | undefined,
    perform: Perform<Message[]>,
  ): Promise<number> {
    const countRepeated = (openTurn: readonly JsonObject[], sent: readonly JsonObject[]): number =>
      countAlreadyStored(openTurn.map(this.#fingerprintOf), sent.map(this.#fingerprintOf));
    return this.#write(messages, { hasFailed: finish === 'error', countRepeated }, options, () => perform);
  }

  resend(
    messages: readonly Message[],
    options: CallOptions | undefined,
    perform: Perform<Message[]>,
  ): Promise<number> {
    return this.#write(messages, { isWhole: true }, options, () => perform);
  }

  append<Request extends Appended<Message>>(
    request: Request,
    options: CallOptions | undefined,
    perform: Perform<Request>,
  ): Promise<number> {
    const { messages, finish, expectedHistoryRevision: revision } = request;
    const condition = revision === undefined ? undefined : { revision };
    return this.#write(
      messages,
      { hasFailed: finish === 'error', condition },
      options,
      (expectedHistoryRevision) => (chat, held, call) =>
        perform(chat, { ...request, messages: held, expectedHistoryRevision }, call),
    );
  }

  /** The reply is dropped if the history no longer ends with its question. */
  async appendReply<Reply extends Appended<Message>>(
    question: Message | undefined,
    askedAtRevision: number,
    reply: Reply,
    perform: (chat: ConversationHandle, revision: number, reply: Reply) => Promise<void>,
  ): Promise<void> {
    const asked = question && this.sdk.fingerprintOf(question);
    let isAnswerable = true;
    const holdsAfter = (last: JsonObject | undefined): boolean =>
      (isAnswerable = last !== undefined && couldBeCopy(this.#fingerprintOf(last), asked));
    await this.#write(
      reply.messages,
      { hasFailed: reply.finish === 'error', condition: { revision: askedAtRevision, holdsAfter } },
      undefined,
      (revision = askedAtRevision) =>
        (chat, held) =>
          perform(chat, revision, { ...reply, messages: held }),
    ).catch((error: unknown) => {
      if (isAnswerable || !hasErrorCode(error, 'revision_conflict')) throw error;
    });
  }

  prompt<F extends Format>(request: Omit<PromptRequest, 'format'>): Promise<AdapterPrompt<F>> {
    return Fallback.use(this.fallback, this.target, async (kept, { onPrompt }) => {
      const prompt = await kept.prompt({ ...request, format: this.sdk.format }, this.target.userId);
      if (!('notice' in prompt)) return prompt as Prompt<F>;
      await onPrompt(prompt.notice);
      const { messages, providerOptions, tokens } = prompt;
      return { messages, providerOptions, tokens, receipt: {} } as AdapterPrompt<F>;
    });
  }

  /** Undefined while Turnlog is unreachable. */
  ifReachable<Value>(run: (chat: ConversationHandle) => Promise<Value>): Promise<Value | undefined> {
    return Fallback.use(this.fallback, this.target, (kept) => kept.ifReachable(run));
  }

  /** The format of what is kept of the conversation. A call in another one gets only its text. */
  keptFormat(): Promise<Format | undefined> {
    return Fallback.use(this.fallback, this.target, async (kept) => kept.keptFormat);
  }

  /** `performerFor` gets the revision that the condition stands for. */
  #write(
    messages: readonly Message[],
    {
      condition,
      ...change
    }: Omit<WriteRequest, 'format' | 'messages' | 'perform'> & { condition?: Condition },
    options: CallOptions | undefined,
    performerFor: (
      revision: number | undefined,
    ) => (chat: ConversationHandle, held: Message[], options?: CallOptions) => Promise<number | void>,
  ): Promise<number> {
    const { fallback, target, sdk } = this;
    const makeRequest = (revision: number | undefined): WriteRequest => ({
      ...change,
      format: sdk.format,
      messages: messages as readonly JsonObject[],
      perform: performerFor(revision) as WriteRequest['perform'],
    });
    return Fallback.use(fallback, target, (kept) =>
      kept.write(makeRequest, { userId: target.userId, condition }, options),
    );
  }

  readonly #fingerprintOf = (message: JsonObject): Fingerprint => this.sdk.fingerprintOf(message as Message);
}
