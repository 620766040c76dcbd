import { invalidField } from '#contracts';
import { type AdapterOptions, ConversationSync, type ForkRequest } from '../conversation-sync.js';
import { recallQuery } from '../recall-query.js';
import { ResentHistory } from '../resent-history.js';
import { fingerprintOf, modelMessages, replyParts, storedMessage, storedResults, textOf } from './convert.js';
import type { TargetModel } from './files.js';
import { finishOf, recordStream, type SaveReply } from './record-stream.js';
import type { Call, Generated, Message, Params, Part, Streamed } from './sdk-types.js';

export interface TurnlogMiddlewareOptions extends AdapterOptions {
  /** The app passes the whole history with each call, as `useChat` does. Otherwise it passes only what is new. */
  readonly resendsHistory?: boolean | undefined;
  /** Recalls old turns that match the latest user message, with user memory also from other conversations. */
  readonly recall?: boolean | undefined;
}

/** A `LanguageModelMiddleware` of `ai` 6 and of `ai` 7. */
export interface TurnlogMiddleware {
  readonly specificationVersion: 'v3';
  readonly wrapGenerate: <P extends Params, Result extends Generated>(
    call: Call<P, { doGenerate(params: P): PromiseLike<Result> }>,
  ) => Promise<Result>;
  readonly wrapStream: <P extends Params, Result extends Streamed>(
    call: Call<P, { doStream(params: P): PromiseLike<Result> }>,
  ) => Promise<Result>;
  /**
   * For the SDK's option of this name, or for `onEnd` in `ai` 7. Without it, tool results that no further step sends
   * to the model are not kept.
   */
  readonly onFinish: (event: { response: { messages: readonly { role: string }[] } }) => Promise<void>;
  /** Forks the conversation, and gives a middleware with the same options for the fork. */
  readonly fork: (request: ForkRequest) => Promise<TurnlogMiddleware>;
}

/** Records each call's messages and reply, and gives the model a prompt that fits the budget in their place. */
export function turnlogMiddleware(options: TurnlogMiddlewareOptions): TurnlogMiddleware {
  return watchedMiddleware(options, (save) => save);
}

/** `watch` is called for each prompt, and may wrap the function that saves its reply. */
export function watchedMiddleware(
  options: TurnlogMiddlewareOptions,
  watch: (save: SaveReply, receiptId: string | undefined) => SaveReply,
): TurnlogMiddleware {
  const sync = new ConversationSync({ format: 'ai-sdk', fingerprintOf }, options);
  const resent = new ResentHistory(sync);

  async function prepare<P extends Params>({
    params,
    model,
  }: Call<P>): Promise<{ fitted: P; save: SaveReply }> {
    const call = { signal: params.abortSignal };
    const all = (params.prompt as Message[]).map(storedMessage);
    const opening = all.findIndex(({ role }) => role !== 'system');
    const system = opening < 0 ? all : all.slice(0, opening);
    // Early releases of the SDK make an empty reply of a step that holds only data parts.
    const messages = all
      .slice(system.length)
      .filter(({ role, content }) => role !== 'assistant' || content.length > 0);
    const historyRevision = await (options.resendsHistory
      ? resent.resend(messages, call)
      : sync.add(onlyNew(messages), {}, call));

    const question = options.recall ? messages.findLast(({ role }) => role === 'user') : undefined;
    const prompt = await sync.prompt(
      {
        instructions: system.length > 0 ? system.map(textOf).join('\n\n') : undefined,
        tools: params.tools,
        model: model.modelId,
        query: question && recallQuery(textOf(question)),
      },
      call,
    );

    const save: SaveReply = async (content, finish, wasInterrupted) => {
      const parts = replyParts(content);
      if (parts.length === 0) return;
      const reply = {
        messages: [{ role: 'assistant', content: parts }],
        receiptId: prompt.receipt.receiptId,
        model: model.modelId,
        finish,
      };
      // Nobody waits for a partial reply, so the user's next message may be stored first. The reply must not follow it.
      if (wasInterrupted) await sync.append({ ...reply, expectedHistoryRevision: historyRevision });
      else if (options.resendsHistory) await resent.appendReply(messages.at(-1), historyRevision, reply);
      else await sync.append(reply);
    };
    const providerOptions = { ...params.providerOptions };
    for (const [provider, needed] of Object.entries(prompt.providerOptions ?? {})) {
      providerOptions[provider] = { ...providerOptions[provider], ...needed };
    }
    const fitted = modelMessages(prompt.messages as Message[], targetOf(model));
    return {
      fitted: { ...params, prompt: fitted, providerOptions },
      save: watch(save, prompt.receipt.receiptId),
    };
  }

  return {
    specificationVersion: 'v3',
    async wrapGenerate(call) {
      const { fitted, save } = await prepare(call);
      const result = await call.model.doGenerate(fitted);
      await save(result.content as Part[], finishOf(result.finishReason));
      return result;
    },
    async wrapStream(call) {
      const { fitted, save } = await prepare(call);
      const result = await call.model.doStream(fitted);
      const stream = recordStream(result.stream as ReadableStream<Part>, fitted.abortSignal, save);
      return { ...result, stream };
    },
    async onFinish({ response }) {
      const last = response.messages.at(-1);
      if (last?.role === 'tool') await sync.add([storedResults(last as Message)]);
    },
    fork: async (request) => turnlogMiddleware({ ...options, ...(await sync.fork(request)) }),
  };
}

/** `ai` 7 shows a middleware every model as one of version 4, whatever the model itself is. */
function targetOf({ specificationVersion, provider }: Call<Params>['model']): TargetModel {
  const [vendor = provider] = provider.split('.');
  return { major: /^v[23]$/.test(specificationVersion) ? 6 : 7, provider: vendor };
}

/** Appending a resent history would store it again with every call. */
function onlyNew(messages: Message[]): Message[] {
  const question = messages.findLastIndex(({ role }) => role === 'user');
  if (!messages.slice(0, Math.max(0, question)).some(({ role }) => role === 'assistant')) return messages;
  throw invalidField('messages', 'they hold earlier replies. Pass only what is new, or set resendsHistory.');
}
