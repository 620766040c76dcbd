import { AIMessage, type BaseMessage } from '@langchain/core/messages';
import { invalidField } from '#contracts';
import type { StoredCall, StoredMessage } from './formats/chat.js';

/** What is used of `@langchain/openai`'s classes. `ChatOpenAI` leaves Chat Completions to its `completions`. */
interface OpenAIModel {
  completionWithRetry?: (request: { messages: StoredMessage[] }, options: unknown) => unknown;
  completions?: OpenAIModel;
  fields?: object;
}

type Generate = (messages: BaseMessage[], ...rest: unknown[]) => unknown;

const generatingMethods = ['_generate', '_streamResponseChunks', '_streamChatModelEvents'];

/** The model with some members replaced. The app's own object stays as it is. */
export function derived<Model extends object>(model: Model, members: object): Model {
  return Object.assign(Object.create(model) as Model, members);
}

export function speaksChatCompletions(model: object): boolean {
  const { completions, completionWithRetry } = model as OpenAIModel;
  return (
    completions !== undefined ||
    (completionWithRetry !== undefined && '_convertCompletionsDeltaToBaseMessageChunk' in model)
  );
}

/**
 * `ChatOpenAI` and `ChatDeepSeek` read a reply's `reasoning_content` and its calls' `extra_content`, but never send
 * them back, and DeepSeek and Gemini refuse a tool loop without them. This gives a model that sends them.
 */
export function withReasoning<Model extends object>(model: Model): Model {
  if (!speaksChatCompletions(model))
    throw invalidField('model', 'must be a Chat Completions model of @langchain/openai, or extend one.');
  const { completions: inner, fields } = model as OpenAIModel;
  if (inner) {
    // Binding tools makes a new `ChatOpenAI` of `fields`.
    const completions = withReasoning(inner);
    return derived(model, { completions, fields: { ...fields, completions } });
  }
  const methods = generatingMethods.flatMap((name) => {
    const generate = (model as Partial<Record<string, Generate>>)[name];
    if (!generate) return [];
    function generateWithReasoning(this: OpenAIModel, messages: BaseMessage[], ...rest: unknown[]): unknown {
      const completionWithRetry: OpenAIModel['completionWithRetry'] = (request, options) =>
        this.completionWithRetry!({ ...request, messages: restored(request.messages, messages) }, options);
      return generate!.call(derived(this, { completionWithRetry }), messages, ...rest);
    }
    return [[name, generateWithReasoning]];
  });
  return derived(model, Object.fromEntries(methods));
}

function restored(sent: readonly StoredMessage[], messages: readonly BaseMessage[]): StoredMessage[] {
  const replies = messages.filter((message) => AIMessage.isInstance(message));
  return sent.map((message) => {
    // A reply with audio is sent as two messages, and the second has no content.
    if (message.role !== 'assistant' || message.content === undefined) return message;
    const { reasoning_content, tool_calls: asReceived } = (replies.shift()?.additional_kwargs ??
      {}) as Partial<StoredMessage>;
    const withSignature = (call: StoredCall): StoredCall => ({
      ...call,
      extra_content: asReceived?.find(({ id }) => id === call.id)?.extra_content,
    });
    return { ...message, reasoning_content, tool_calls: message.tool_calls?.map(withSignature) };
  });
}
