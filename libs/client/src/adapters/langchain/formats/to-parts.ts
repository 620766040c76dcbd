import { AIMessage, type BaseMessage, ToolMessage } from '@langchain/core/messages';
import { inputOf } from '../../ai-sdk/convert.js';
import { textOfContent } from '../../fingerprint.js';
import {
  type Block,
  callBlock,
  callsOf,
  geminiSignatures,
  storedBlock,
  type StoredCall,
  storedMessage,
} from './chat.js';
import { partOf, resultPartOf } from './part-content.js';
import { callItemIdOf, partsOfOutput, reasoningParts } from './responses-items.js';
import type { Part, PartsMessage } from './parts.js';

export function partsMessage(message: BaseMessage): PartsMessage {
  if (AIMessage.isInstance(message)) {
    const langchain = { provider: providerOf(message), name: message.name };
    return { role: 'assistant', content: replyParts(message), providerOptions: { langchain } };
  }
  const { role, content: stored, name, tool_call_id: callId = name } = storedMessage(message);
  const content = stored ?? '';
  if (role === 'tool' || role === 'function')
    return { role: 'tool', content: [resultOf(message, callId, content)] };
  if (role === 'system' || role === 'developer') return { role: 'system', content: textOfContent(content) };
  const providerOptions = name === undefined ? undefined : { langchain: { name } };
  return { role, content: typeof content === 'string' ? content : content.map(partOf), providerOptions };
}

/** Whether Chat Completions would lose some of the message, or pass on to a provider what is not its own. */
export function needsParts(message: BaseMessage): boolean {
  const { content } = partsMessage(message);
  const isReply = AIMessage.isInstance(message);
  // Gemini's packages need their own shape back even for a reply with no signature.
  if (isReply && providerOf(message)?.startsWith('google')) return true;
  if (Array.isArray(message.content) && message.content.some(({ type }) => type === 'reasoning')) return true;
  const parts = typeof content === 'string' ? [] : content;
  const inResults = parts.flatMap(({ output }) =>
    (output as Part | undefined)?.type === 'content' ? (output as { value: Part[] }).value : [],
  );
  return [...parts, ...inResults].some(({ type, providerOptions: { openai, anthropic, langchain } = {} }) => {
    const fields = Object.keys(langchain?.fields ?? {}).filter((key) => key !== 'cache_control');
    return type === 'custom' || fields.length > 0 || anthropic !== undefined || openai?.itemId !== undefined;
  });
}

function resultOf(message: BaseMessage, toolCallId: unknown, content: string | Block[]): Part {
  const hasFailed = ToolMessage.isInstance(message) && message.status === 'error';
  const output =
    typeof content === 'string'
      ? { type: hasFailed ? 'error-text' : 'text', value: content }
      : { type: 'content', value: content.map(resultPartOf) };
  // These tell `@langchain/openai` that the result is of a custom tool or of a computer.
  const { customTool, type } = message.additional_kwargs;
  const providerOptions = (customTool ?? type) ? { langchain: { fields: { customTool, type } } } : undefined;
  return { type: 'tool-result', toolCallId, toolName: message.name ?? 'unknown', output, providerOptions };
}

function providerOf({
  additional_kwargs: extra,
  response_metadata: metadata,
}: AIMessage): string | undefined {
  // `@langchain/google-genai` names itself only in a streamed reply.
  return (
    metadata.model_provider ?? (geminiSignatures in extra && !extra.tool_calls ? 'google-genai' : undefined)
  );
}

function replyParts(reply: AIMessage): Part[] {
  const { content, additional_kwargs: extra } = reply;
  const given = typeof content === 'string' ? [{ type: 'text', text: content }] : (content as Block[]);
  const blocks = given.map((block) => (block.type === 'non_standard' ? (block.value as Block) : block));
  const calls = callsOf(reply, blocks).map((call) => callPart(reply, call, blocks));
  if (calls.length === 0 && extra.function_call) {
    // An old-style call has no id, and its result gives its name.
    const { function_call: called } = extra;
    calls.push(callPart(reply, { id: called.name, type: 'function', function: called }, blocks));
  }
  const fromOutput = partsOfOutput(reply, calls);
  if (fromOutput) return fromOutput;

  const apart = reasoningApart(reply);
  const unplaced = new Set(calls);
  const parts = blocks.flatMap((block): Part[] => {
    if (!callBlock.test(block.type))
      return block.type === 'reasoning' && apart.length > 0 ? [] : [blockPart(reply, block)];
    return calls.filter((call) => call.toolCallId === block.id && unplaced.delete(call));
  });
  // `@langchain/google` keeps the signature of a lone or streamed text here.
  const { thoughtSignature } = (extra.originalTextContentBlock ?? {}) as Partial<Block>;
  if (thoughtSignature && !parts.at(-1)?.providerOptions)
    parts.push(blockPart(reply, { type: 'text', text: '', thoughtSignature }));
  if (typeof extra.refusal === 'string') parts.push({ type: 'text', text: extra.refusal });
  return [...apart, ...withTextsJoined(parts), ...unplaced];
}

/** The reasoning that `@langchain/openai` keeps outside the content. */
function reasoningApart({ additional_kwargs: { reasoning, reasoning_content: text } }: AIMessage): Part[] {
  if ((reasoning as Block | undefined)?.id) return reasoningParts(reasoning as Block);
  return typeof text === 'string' ? [{ type: 'reasoning', text }] : [];
}

/** A block as a provider's package writes it, or in LangChain's standard form. */
function blockPart(reply: AIMessage, { thought, thoughtSignature, ...block }: Block): Part {
  const isGemini = providerOf(reply)?.startsWith('google');
  const { signature = thoughtSignature, id } = block;
  const signed =
    isGemini || thoughtSignature ? { google: { thoughtSignature: signature } } : { anthropic: { signature } };
  const providerOptions = signature ? signed : undefined;
  if (block.type === 'redacted_thinking')
    return { type: 'reasoning', text: '', providerOptions: { anthropic: { redactedData: block.data } } };
  if (thought || block.type === 'thinking' || block.type === 'reasoning') {
    const isItem = typeof id === 'string' && id.startsWith('rs_');
    const text = block.thinking ?? block.reasoning ?? block.text ?? '';
    return {
      type: 'reasoning',
      text,
      providerOptions: isItem ? { openai: { itemId: id } } : providerOptions,
    };
  }
  if (block.type !== 'text') return partOf(storedBlock({ ...block, thoughtSignature }));
  return providerOptions
    ? { type: 'text', text: block.text, providerOptions }
    : partOf({ ...block, id: undefined });
}

function callPart(reply: AIMessage, call: StoredCall, blocks: readonly Block[]): Part {
  const { id, extra_content, function: called } = call as Extract<StoredCall, { type: 'function' }>;
  const copies = [...blocks, ...(reply.tool_calls ?? [])] as Block[];
  const thoughtSignature =
    extra_content?.google?.thought_signature ??
    copies.find((copy) => copy.id === id && copy.thoughtSignature)?.thoughtSignature;
  const itemId = callItemIdOf(reply, id);
  const providerOptions = thoughtSignature
    ? { google: { thoughtSignature } }
    : itemId
      ? { openai: { itemId } }
      : undefined;
  return {
    type: 'tool-call',
    toolCallId: id,
    toolName: called.name,
    input: inputOf(called.arguments),
    providerOptions,
  };
}

/** A stream leaves a text in pieces, and Gemini signs the last one, which is often empty and would be dropped. */
function withTextsJoined(parts: readonly Part[]): Part[] {
  const joined: Part[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    const isPiece =
      part.type === 'text' &&
      last?.type === 'text' &&
      !last.providerOptions &&
      !part.providerOptions?.langchain;
    if (isPiece) joined[joined.length - 1] = { ...part, text: String(last.text) + String(part.text) };
    else joined.push(part);
  }
  return joined.filter(({ type, text }) => type !== 'text' || text !== '');
}
