import {
  AIMessage,
  type BaseMessage,
  ChatMessage,
  HumanMessage,
  type MessageContent,
  parseBase64DataUrl,
  SystemMessage,
  ToolMessage,
} from '@langchain/core/messages';
import type { Finish } from '#contracts';
import type { Gist } from '../overlap.js';

// LangChain's messages are stored as Chat Completions messages. A block with no counterpart there is kept as it is.

type Block = { type: string } & Record<string, unknown>;

export interface StoredMessage {
  role: string;
  content?: string | Block[] | null;
  name?: string | undefined;
  tool_calls?: { id: string; type: 'function'; function: { name: string; arguments: string } }[] | undefined;
  tool_call_id?: string;
}

const roles: Partial<Record<string, string>> = { human: 'user', ai: 'assistant' };
/** They repeat the message's `tool_calls`. */
const callBlock = /^(tool_use|tool_call|tool_call_chunk|invalid_tool_call|input_json_delta)$/;

export function storedMessage(message: BaseMessage): StoredMessage {
  const role = ChatMessage.isInstance(message) ? message.role : message.type;
  const { content: given, name } = message;
  const content = typeof given === 'string' ? given : (given as Block[]).flatMap(storedBlock);
  if (ToolMessage.isInstance(message)) return { role, content, tool_call_id: message.tool_call_id };
  if (!AIMessage.isInstance(message)) return { role: roles[role] ?? role, content, name };
  const calls = [
    ...(message.tool_calls ?? []).map((call) => ({ ...call, args: JSON.stringify(call.args) })),
    ...(message.invalid_tool_calls ?? []),
  ].map(({ id = '', name = '', args = '' }) => ({
    id,
    type: 'function' as const,
    function: { name, arguments: args },
  }));
  return { role: 'assistant', content, name, tool_calls: calls.length > 0 ? calls : undefined };
}

/** An attachment must be stored as one, or its base64 would count as text. */
function storedBlock(block: Block): Block | [] {
  const { type, index: _positionInStream, ...fields } = block;
  if (callBlock.test(type)) return [];
  const source = { ...fields, ...(fields.metadata as object), ...(fields.source as object) };
  const { url, data, filename, id, fileId = id, ...others } = source as Partial<Record<string, string>>;
  const mediaType = others.mimeType ?? others.mime_type ?? others.media_type ?? 'application/octet-stream';
  const inline = typeof data === 'string' ? `data:${mediaType};base64,${data}` : undefined;
  if (type === 'image' && (url ?? inline)) return { type: 'image_url', image_url: { url: url ?? inline } };
  if (type === 'audio' && inline) {
    return { type: 'input_audio', input_audio: { data, format: mediaType.replace('audio/', '') } };
  }
  if (type !== 'file' || 'file' in fields) return { type, ...fields };
  if (others.text !== undefined) return { type: 'text', text: others.text };
  return { type, file: { file_data: inline, file_url: url, file_id: inline ? undefined : fileId, filename } };
}

export function langChainMessage(message: StoredMessage): BaseMessage {
  const { role, name, content: stored } = message;
  const content = (Array.isArray(stored) ? stored.map(langChainBlock) : (stored ?? '')) as MessageContent;
  if (role === 'user') return new HumanMessage({ content, name });
  if (role === 'tool') return new ToolMessage({ content, tool_call_id: message.tool_call_id ?? '' });
  if (role !== 'assistant') return new SystemMessage({ content, name });
  // In a prompt, arguments are always a JSON object.
  const calls = message.tool_calls?.map(({ id, function: { name, arguments: args } }) => ({
    type: 'tool_call' as const,
    id,
    name,
    args: JSON.parse(args) as Record<string, unknown>,
  }));
  return new AIMessage({ content, name, tool_calls: calls });
}

/** Every provider's package reads `image_url`, but only OpenAI's reads its `file`. */
function langChainBlock(block: Block): Block {
  if (block.type !== 'file') return block;
  const {
    file_data: dataUrl = '',
    file_url: url,
    file_id: id,
    filename,
  } = block.file as Record<string, string>;
  const inline = parseBase64DataUrl({ dataUrl });
  const source = inline ? { source_type: 'base64', ...inline } : { source_type: url ? 'url' : 'id', url, id };
  return { type: 'file', ...source, metadata: { filename } };
}

export function gistOf({ role, content, tool_calls: calls, tool_call_id: callId }: StoredMessage): Gist {
  const key = callId ?? JSON.stringify(calls?.map(({ id }) => id) ?? content);
  return { role, key, endsTurn: role === 'assistant' && !calls?.length };
}

/** Each provider's package has its own name for the reason. */
export function finishOf({ response_metadata: metadata }: BaseMessage): Finish {
  const said = metadata as Partial<Record<string, string>>;
  const reason =
    said.finish_reason ??
    said.stop_reason ??
    said.stopReason ??
    said.finishReason ??
    said.done_reason ??
    said.status;
  // These two always give a reason, unless their stream ends early.
  if (reason == null) return /^(openai|anthropic)$/.test(said.model_provider ?? '') ? 'error' : 'complete';
  return /length|max_tokens|content_filter|incomplete|in_progress/i.test(reason) ? 'stopped' : 'complete';
}

export function modelOf({ response_metadata: metadata }: BaseMessage): string | undefined {
  const said = metadata as Partial<Record<string, string>>;
  return said.model_name || said.model || undefined;
}
