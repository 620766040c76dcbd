import type { LanguageModelMiddleware, ModelMessage } from 'ai';
import { invalidField } from '#contracts';
import { type AdapterOptions, Dialogue } from '../dialogue.js';
import { callMessages, gistOf, replyParts, storedMessage, textOf } from './convert.js';
import { finishOf, recordStream, type Save } from './record-stream.js';
import type { Call, Params } from './sdk-types.js';

export interface TurnlogMiddlewareOptions extends AdapterOptions {
  /** The app passes the whole history with each call, as `useChat` does. Otherwise it passes only what is new. */
  readonly resendsHistory?: boolean | undefined;
  /** Recalls old turns that match the latest user message. */
  readonly recall?: boolean | undefined;
}

export interface TurnlogMiddleware extends LanguageModelMiddleware {
  /** For the SDK's option of this name. Without it, tool results that no further step sends to the model are not kept. */
  readonly onFinish: (event: { response: { messages: readonly ModelMessage[] } }) => Promise<void>;
}

const maxQueryLength = 10_000;

/** Records each call's messages and reply, and gives the model a prompt that fits the budget in their place. */
export function turnlogMiddleware(options: TurnlogMiddlewareOptions): TurnlogMiddleware {
  const dialogue = new Dialogue({ format: 'ai-sdk', gistOf }, options);

  async function prepare({ params, model }: Call): Promise<{ fitted: Params; save: Save }> {
    const call = { signal: params.abortSignal };
    const all = params.prompt.map(storedMessage);
    const opening = all.findIndex(({ role }) => role !== 'system');
    const system = opening < 0 ? all : all.slice(0, opening);
    const messages = all.slice(system.length);
    const historyRevision = await (options.resendsHistory
      ? dialogue.resend(messages, call)
      : dialogue.add(onlyNew(messages), {}, call));

    const asked = options.recall ? messages.findLast(({ role }) => role === 'user') : undefined;
    const prompt = await dialogue.prompt(
      {
        instructions: system.length > 0 ? system.map(textOf).join('\n\n') : undefined,
        tools: params.tools,
        model: model.modelId,
        query: asked && textOf(asked).slice(0, maxQueryLength),
      },
      call,
    );

    const save: Save = async (content, finish, brokeOff) => {
      const parts = replyParts(content);
      if (parts.length === 0) return;
      await dialogue.chat.appendMessages({
        format: 'ai-sdk',
        messages: [{ role: 'assistant', content: parts }],
        receiptId: prompt.receipt.receiptId,
        model: model.modelId,
        finish,
        // The user's next message may get there first, and half a reply must not land after it.
        expectedHistoryRevision: brokeOff ? historyRevision : undefined,
      });
    };
    const providerOptions = { ...params.providerOptions };
    for (const [provider, needed] of Object.entries(prompt.providerOptions ?? {})) {
      providerOptions[provider] = { ...providerOptions[provider], ...needed };
    }
    return { fitted: { ...params, prompt: callMessages(prompt.messages), providerOptions }, save };
  }

  return {
    specificationVersion: 'v3',
    async wrapGenerate(call) {
      const { fitted, save } = await prepare(call);
      const result = await call.model.doGenerate(fitted);
      await save(result.content, finishOf(result.finishReason));
      return result;
    },
    async wrapStream(call) {
      const { fitted, save } = await prepare(call);
      const result = await call.model.doStream(fitted);
      return { ...result, stream: recordStream(result.stream, fitted.abortSignal, save) };
    },
    async onFinish({ response }) {
      const last = response.messages.at(-1);
      if (last?.role === 'tool') await dialogue.add([last]);
    },
  };
}

/** Appending a resent history would store it again with every call. */
function onlyNew(messages: ModelMessage[]): ModelMessage[] {
  const asked = messages.findLastIndex(({ role }) => role === 'user');
  if (!messages.slice(0, Math.max(0, asked)).some(({ role }) => role === 'assistant')) return messages;
  throw invalidField('messages', 'they hold earlier replies. Pass only what is new, or set resendsHistory.');
}
