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
import type { Finish } from '#contracts';
import { type Fingerprint, textOfContent } from '../fingerprint.js';
import { requireJson, textOfData, unknownFileData } from '../storable.js';

// LangChain's messages are stored as Chat Completions messages. A block with no counterpart there is kept as it is.

type Block = { type: string } & Record<string, unknown>;

interface StoredFunction {
  name: string;
  arguments: string;
}

type StoredCall =
  | { id: string; type: 'function'; function: StoredFunction }
  | { id: string; type: 'custom'; custom: { name: string; input: string } };

export interface StoredMessage {
  role: string;
  content?: string | Block[] | null;
  name?: string | undefined;
  refusal?: unknown;
  tool_calls?: StoredCall[] | undefined;
  tool_call_id?: string;
  function_call?: StoredFunction | undefined;
}

const roles: Partial<Record<string, string>> = { human: 'user', ai: 'assistant' };
/** In a reply they stand for calls, which are stored as `tool_calls`. */
const callBlock = /^(tool_use|tool_call|tool_call_chunk|invalid_tool_call|input_json_delta)$/;

export function storedMessage(message: BaseMessage): StoredMessage {
  if (AIMessage.isInstance(message)) return storedReply(message);
  const role = ChatMessage.isInstance(message) ? message.role : message.type;
  const { content: given, name } = message;
  const content = typeof given === 'string' ? given : (given as Block[]).map(storedBlock);
  if (ToolMessage.isInstance(message)) return { role, content, tool_call_id: message.tool_call_id };
  return { role: roles[role] ?? role, content, name };
}

function storedReply(reply: AIMessage): StoredMessage {
  const { content: given, name, additional_kwargs: extra } = reply;
  const blocks = typeof given === 'string' ? [] : (given as Block[]);
  const contentBlocks = blocks.filter(({ type }) => !callBlock.test(type));
  const calls = callsOf(reply, blocks);
  return {
    role: 'assistant',
    content: typeof given === 'string' ? given : contentBlocks.map(storedBlock),
    name,
    refusal: extra.refusal ?? undefined,
    tool_calls: calls.length > 0 ? calls : undefined,
    function_call: calls.length > 0 ? undefined : extra.function_call,
  };
}

/** A block usually repeats one of `tool_calls`, but in a message that an app has put together it may be alone. */
function callsOf(reply: AIMessage, blocks: readonly Block[]): StoredCall[] {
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
  return [...listed, ...unlisted].map(({ id = '', name = '', args = '' }) => ({
    id,
    type: 'function',
    function: { name, arguments: args },
  }));
}

/** An attachment must be stored as one, or its base64 would count as text. */
function storedBlock({ index: _positionInStream, ...block }: Block): Block {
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
  const { tool_calls: calls, function_call } = message;
  const additional_kwargs = function_call ? { function_call } : {};
  return new AIMessage({ content, name, tool_calls: calls?.map(langChainCall), additional_kwargs });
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
function langChainBlock(block: Block): Block {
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

/** Each provider's package has its own name for the finish reason. */
const reasonFields = ['finish_reason', 'stop_reason', 'stopReason', 'finishReason', 'done_reason', 'status'];

export function finishOf({ response_metadata: metadata }: BaseMessage): Finish {
  const fields = metadata as Partial<Record<string, string>>;
  const reason = reasonFields.map((name) => fields[name]).find((value) => value != null);
  // These two always give a reason, unless their stream ends early.
  if (reason == null) return /^(openai|anthropic)$/.test(fields.model_provider ?? '') ? 'error' : 'complete';
  return /length|max_tokens|content_filter|incomplete|in_progress/i.test(reason) ? 'stopped' : 'complete';
}

export function modelOf({ response_metadata: metadata }: BaseMessage): string | undefined {
  const fields = metadata as Partial<Record<string, string>>;
  return fields.model_name || fields.model || undefined;
}
