import {
  AIMessage,
  type BaseMessage,
  ChatMessage,
  FunctionMessage,
  HumanMessage,
  type MessageContent,
  parseBase64DataUrl,
  SystemMessage,
  type ToolCall,
  ToolMessage,
} from '@langchain/core/messages';
import { type Fingerprint, textOfContent } from '../../fingerprint.js';
import { requireJson, textOfData, unknownFileData } from '../../storable.js';

// LangChain's messages as Chat Completions messages. A block with no counterpart there is kept as it is.

export type Block = { type: string } & Record<string, unknown>;

interface StoredFunction {
  name: string;
  arguments: string;
}

export type StoredCall = {
  id: string;
  /** Where Gemini's Chat Completions endpoint has a call's signature. */
  extra_content?: { google?: { thought_signature?: string | undefined } } | undefined;
} & (
  { type: 'function'; function: StoredFunction } | { type: 'custom'; custom: { name: string; input: string } }
);

export interface StoredMessage {
  role: string;
  content?: string | Block[] | null;
  name?: string | undefined;
  refusal?: unknown;
  reasoning_content?: string | undefined;
  tool_calls?: StoredCall[] | undefined;
  tool_call_id?: string;
  function_call?: StoredFunction | undefined;
}

const roles: Partial<Record<string, string>> = { human: 'user', ai: 'assistant' };
/** In a reply they stand for calls, which are stored as `tool_calls`. */
export const callBlock =
  /^(tool_use|tool_call|tool_call_chunk|invalid_tool_call|input_json_delta|functionCall)$/;
/** Where `@langchain/google-genai` keeps the signatures of a reply's calls, by their ids. */
export const geminiSignatures = '__gemini_function_call_thought_signatures__';

export function storedMessage(message: BaseMessage): StoredMessage {
  if (AIMessage.isInstance(message)) return storedReply(message);
  const role = ChatMessage.isInstance(message) ? message.role : message.type;
  const { content: given, name } = message;
  const content = typeof given === 'string' ? given : (given as Block[]).map(storedBlock);
  // In a run that is read as events, `@langchain/google-genai` gives its calls no ids.
  if (ToolMessage.isInstance(message)) return { role, content, tool_call_id: message.tool_call_id ?? '' };
  return { role: roles[role] ?? role, content, name };
}

function storedReply(reply: AIMessage): StoredMessage {
  const { content: given, name, additional_kwargs: extra } = reply;
  const blocks = typeof given === 'string' ? [] : (given as Block[]);
  // `@langchain/google` sends only the calls that are in the content, with the signatures that they have there.
  const contentBlocks = blocks.filter(({ type }) => !callBlock.test(type) || type === 'functionCall');
  const calls = callsOf(reply, blocks);
  return {
    role: 'assistant',
    content: typeof given === 'string' ? given : contentBlocks.map(storedBlock),
    name,
    refusal: extra.refusal ?? undefined,
    reasoning_content: (extra.reasoning_content as string | null) ?? undefined,
    tool_calls: calls.length > 0 ? calls : undefined,
    function_call: calls.length > 0 ? undefined : extra.function_call,
  };
}

/** A block usually repeats one of `tool_calls`, but in a message that an app has put together it may be alone. */
export function callsOf(reply: AIMessage, blocks: readonly Block[]): StoredCall[] {
  const listed = [
    ...(reply.tool_calls ?? []).map((call) => ({ ...call, args: JSON.stringify(call.args) })),
    ...(reply.invalid_tool_calls ?? []),
  ];
  const ids = new Set<unknown>(listed.map(({ id }) => id));
  const unlisted = blocks
    .filter(({ type, id }) => callBlock.test(type) && Boolean(id) && !ids.has(id))
    .map(({ id, name, input, args = input }) => ({
      id: id as string,
      name: name as string,
      args: typeof args === 'string' ? args : JSON.stringify(args),
    }));
  const asReceived = (reply.additional_kwargs.tool_calls ?? []) as StoredCall[];
  const signatures = reply.additional_kwargs[geminiSignatures] as Partial<Record<string, string>> | undefined;
  return [...listed, ...unlisted].map(({ id = '', name = '', args = '' }) => ({
    id,
    type: 'function',
    function: { name, arguments: args },
    extra_content:
      asReceived.find((call) => call.id === id)?.extra_content ??
      (signatures?.[id] ? { google: { thought_signature: signatures[id] } } : undefined),
  }));
}

/** An attachment must be stored as one, or its base64 would count as text. */
export function storedBlock({ index: _positionInStream, ...block }: Block): Block {
  const { type } = block;
  const source = { ...block, ...(block.metadata as object), ...(block.source as object) };
  const { url, filename, detail, id, fileId = id, ...others } = source as Partial<Record<string, string>>;
  const mediaType = others.mimeType ?? others.mime_type ?? others.media_type ?? 'application/octet-stream';
  const data = textOfData(others.data);
  const inline = data === undefined ? undefined : `data:${mediaType};base64,${data}`;
  if (type === 'image') {
    if (!url && !inline) throw unknownFileData(type);
    return { type: 'image_url', image_url: { url: url ?? inline, detail } };
  }
  if (type === 'audio' && inline) {
    const format = mediaType === 'audio/mpeg' ? 'mp3' : mediaType.replace('audio/', '');
    return { type: 'input_audio', input_audio: { data, format } };
  }
  if (type !== 'file' || 'file' in block) {
    return requireJson({ ...block, data: textOfData(block.data) ?? block.data });
  }
  if (others.text !== undefined) return { type: 'text', text: others.text };
  const file = { file_data: inline, file_url: url, file_id: inline ? undefined : (others.file_id ?? fileId) };
  if (!inline && (others.data !== undefined || !(url ?? file.file_id))) throw unknownFileData(type);
  return { type, file: { ...file, filename } };
}

export function langChainMessage(message: StoredMessage): BaseMessage {
  const { role, name, content: stored } = message;
  const content = (Array.isArray(stored) ? stored.map(langChainBlock) : (stored ?? '')) as MessageContent;
  if (role === 'user') return new HumanMessage({ content, name });
  if (role === 'tool') return new ToolMessage({ content, tool_call_id: message.tool_call_id ?? '' });
  if (role === 'function') return new FunctionMessage({ content, name: name ?? '' });
  if (role !== 'assistant') return new SystemMessage({ content, name });
  const { tool_calls: calls, function_call, reasoning_content } = message;
  const additional_kwargs = {
    ...(function_call && { function_call }),
    ...(reasoning_content != null && { reasoning_content }),
    ...signaturesOf(calls ?? []),
  };
  return new AIMessage({ content, name, tool_calls: calls?.map(langChainCall), additional_kwargs });
}

/** The calls' signatures, in the fields where `@langchain/openai` and `@langchain/google-genai` have them. */
function signaturesOf(calls: readonly StoredCall[]): Record<string, unknown> {
  const signed = calls.filter(({ extra_content }) => extra_content);
  if (signed.length === 0) return {};
  const byId = signed.map(({ id, extra_content }) => [id, extra_content?.google?.thought_signature]);
  return { tool_calls: calls, [geminiSignatures]: Object.fromEntries(byId) };
}

function langChainCall(call: StoredCall): ToolCall {
  const { id } = call;
  if (call.type === 'custom') {
    return { type: 'tool_call', id, name: call.custom.name, args: { input: call.custom.input } };
  }
  // In a prompt, arguments are always a JSON object.
  const args = JSON.parse(call.function.arguments) as Record<string, unknown>;
  return { type: 'tool_call', id, name: call.function.name, args };
}

/** Every provider's package reads `image_url`, but only OpenAI's reads its `file`. */
export function langChainBlock(block: Block): Block {
  if (block.type !== 'file') return block;
  const file = block.file as Record<string, string>;
  const { file_data: dataUrl = '', file_url: url, file_id: id, filename } = file;
  const inline = parseBase64DataUrl({ dataUrl });
  const source = inline ? { source_type: 'base64', ...inline } : { source_type: url ? 'url' : 'id', url, id };
  return { type: 'file', ...source, metadata: { filename } };
}

export function fingerprintOf(message: StoredMessage): Fingerprint {
  const { role, content, tool_calls: calls, tool_call_id: callId, function_call: oldCall } = message;
  return {
    role: role === 'function' ? 'tool' : role,
    key: callId ?? JSON.stringify(calls?.map(({ id }) => id) ?? oldCall ?? content),
    text: callId !== undefined || calls?.length || oldCall ? undefined : textOfContent(content),
    endsTurn: role === 'assistant' && !calls?.length && !oldCall,
  };
}
