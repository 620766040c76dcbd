import { type AIMessage, type BaseMessage, type MessageContent, ToolMessage } from '@langchain/core/messages';
import { type Block, langChainBlock, langChainMessage, type StoredCall } from './chat.js';
import { blockOf } from './part-content.js';
import { responsesFields } from './responses-items.js';
import type { Part, PartsMessage } from './parts.js';

/**
 * Each provider's package takes a reply only in its own shape. `reader` is the `model_provider` of the package that
 * will get the messages. Where that is unknown, each reply is shaped for the package that wrote it, or the latest one.
 */
export function langChainMessages(messages: readonly PartsMessage[], reader?: string): BaseMessage[] {
  const latestWriter = messages.map(writerOf).findLast(Boolean);
  return messages.flatMap((message) => {
    const { role, content, providerOptions } = message;
    const name = providerOptions?.langchain?.name;
    if (typeof content === 'string') return langChainMessage({ role, content, name });
    if (role === 'assistant') return reply(message, content, reader ?? writerOf(message) ?? latestWriter);
    if (role === 'tool') return content.filter(({ type }) => type === 'tool-result').map(toolMessage);
    return langChainMessage({ role, content: content.flatMap((part) => blockOf(part) ?? []), name });
  });
}

function writerOf({ providerOptions }: PartsMessage): string | undefined {
  return providerOptions?.langchain?.provider;
}

function toolMessage(result: Part): ToolMessage {
  const { type, value, reason = 'The call was denied.' } = result.output as Part;
  const given = type === 'execution-denied' ? reason : value;
  const blocks = type === 'content' && (value as Part[]).flatMap((part) => blockOf(part) ?? []);
  const text = (): string => (typeof given === 'string' ? given : JSON.stringify(given ?? null));
  return new ToolMessage({
    content: (blocks ? blocks.map(langChainBlock) : text()) as MessageContent,
    tool_call_id: String(result.toolCallId),
    status: type.startsWith('error') ? 'error' : undefined,
    additional_kwargs: { ...result.providerOptions?.langchain?.fields },
  });
}

function reply(message: PartsMessage, all: readonly Part[], reader: string | undefined): BaseMessage {
  const isOwn = (writerOf(message) ?? reader) === reader;
  const parts = all.filter(({ providerExecuted }) => !providerExecuted);
  const blocks = parts.flatMap((part, index) => {
    // Anthropic's package puts the calls last, unless the content has them.
    const needsPlace = reader === 'anthropic' && parts.slice(index).some(({ type }) => type !== 'tool-call');
    if (part.type === 'tool-call' && needsPlace)
      return { type: 'tool_use', id: part.toolCallId, name: part.toolName, input: part.input };
    return replyBlock(part, reader, isOwn) ?? [];
  });
  const [first] = blocks;
  const isOneText =
    blocks.length <= 1 && (!first || (first.type === 'text' && Object.keys(first).length === 2));
  const calls = parts.filter(({ type }) => type === 'tool-call').map(storedCall);
  const thoughts = parts.filter(({ type, providerOptions }) => type === 'reasoning' && !providerOptions);
  const built = langChainMessage({
    role: 'assistant',
    name: message.providerOptions?.langchain?.name,
    content: isOneText ? (first?.text as string | undefined) : blocks,
    tool_calls: calls,
    reasoning_content:
      thoughts.length > 0 && !reader?.startsWith('google')
        ? thoughts.map(({ text }) => text).join('')
        : undefined,
  }) as AIMessage;
  const { extra, output } = responsesFields(parts);
  Object.assign(built.additional_kwargs, extra);
  if (output) built.response_metadata.output = output;
  return built;
}

function replyBlock(part: Part, reader: string | undefined, isOwn: boolean): Block | undefined {
  const { type, text } = part;
  const { anthropic, google } = part.providerOptions ?? {};
  const thoughtSignature = google?.thoughtSignature;
  const signed = reader === 'google' && thoughtSignature ? { thoughtSignature } : {};
  switch (type) {
    case 'text':
      return { ...(isOwn ? blockOf(part) : { text }), type, ...signed };
    case 'tool-call': {
      // `@langchain/google` sends only the calls that are in the content. It made up the ids that have its prefix.
      const id = String(part.toolCallId).startsWith('lc-tool-call-') ? undefined : part.toolCallId;
      const functionCall = { id, name: part.toolName, args: part.input };
      return reader === 'google' ? { type: 'functionCall', functionCall, ...signed } : undefined;
    }
    case 'reasoning':
      if (anthropic && (reader ?? 'anthropic') === 'anthropic') {
        const { signature, redactedData: data } = anthropic;
        return data ? { type: 'redacted_thinking', data } : { type: 'thinking', thinking: text, signature };
      }
      if (!google && (!isOwn || part.providerOptions)) return undefined;
      if (reader === 'google') return { type: 'text', text, thought: true, ...signed };
      return reader === 'google-genai'
        ? { type: 'thinking', thinking: text, signature: thoughtSignature }
        : undefined;
    default:
      return isOwn ? blockOf(part) : undefined;
  }
}

function storedCall({ toolCallId, toolName, input, providerOptions }: Part): StoredCall {
  const thought_signature = providerOptions?.google?.thoughtSignature as string | undefined;
  return {
    id: String(toolCallId),
    type: 'function',
    function: { name: String(toolName), arguments: JSON.stringify(input ?? {}) },
    extra_content: thought_signature === undefined ? undefined : { google: { thought_signature } },
  };
}
