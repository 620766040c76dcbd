import type { AssistantModelMessage, ModelMessage } from 'ai';
import type { Gist } from '../overlap.js';
import type { CallMessage, Content } from './sdk-types.js';

// Turnlog keeps ModelMessages. A middleware sees the stricter messages that the SDK makes of them for a provider.

type Part = Exclude<ModelMessage['content'], string>[number];
type ReplyPart = Exclude<AssistantModelMessage['content'], string>[number];

export function storedMessage(message: CallMessage): ModelMessage {
  if (message.role === 'system') return message;
  const content = message.content.map((part) => {
    if (part.type === 'tool-approval-response') return { ...part, providerExecuted: true };
    if (part.type !== 'file') return part;
    const { originalUrl, data, ...rest } = part;
    return { ...rest, data: originalUrl ?? textOfData(data) };
  });
  return { ...message, content } as ModelMessage;
}

export function callMessages(messages: readonly ModelMessage[]): CallMessage[] {
  return messages.flatMap((message) => {
    if (message.role === 'system') return message;
    const content = partsOf(message).flatMap(callParts);
    return content.length === 0 ? [] : ({ ...message, content } as CallMessage);
  });
}

function callParts(part: Part): object[] {
  if (part.type === 'tool-approval-request') return [];
  if (part.type === 'tool-approval-response') return part.providerExecuted ? [part] : [];
  if (part.type !== 'image' && part.type !== 'file') return [part];
  const location = (part.type === 'image' ? part.image : part.data) as string;
  const [prefix, mediaType = part.mediaType ?? 'image/*'] =
    /^data:([^;,]+)[^,]*;base64,/.exec(location) ?? [];
  const data = prefix ? location.slice(prefix.length) : URL.canParse(location) ? new URL(location) : location;
  const filename = part.type === 'file' ? part.filename : undefined;
  return [{ type: 'file', data, mediaType, filename, providerOptions: part.providerOptions }];
}

/** What the model wrote, as the SDK would send it back in the next step. */
export function replyParts(content: readonly Content[]): ReplyPart[] {
  return content.flatMap((part): ReplyPart | [] => {
    const { providerMetadata: providerOptions } = part;
    switch (part.type) {
      case 'text':
        return part.text === '' ? [] : { type: 'text', text: part.text, providerOptions };
      case 'reasoning':
        return { type: 'reasoning', text: part.text, providerOptions };
      case 'file':
        return { type: 'file', data: textOfData(part.data), mediaType: part.mediaType, providerOptions };
      case 'tool-call': {
        const { type, toolCallId, toolName, providerExecuted } = part;
        return { type, toolCallId, toolName, input: inputOf(part.input), providerExecuted, providerOptions };
      }
      case 'tool-result': {
        const { type, toolCallId, toolName, result: value } = part;
        const output = { type: part.isError ? 'error-json' : 'json', value } as const;
        return part.preliminary ? [] : { type, toolCallId, toolName, output, providerOptions };
      }
      case 'tool-approval-request':
        return { type: part.type, approvalId: part.approvalId, toolCallId: part.toolCallId };
      default:
        return [];
    }
  });
}

export function gistOf(message: ModelMessage): Gist {
  const { role } = message;
  const parts = partsOf(message);
  const idsOf = (type: 'tool-call' | 'tool-result'): string[] =>
    parts.flatMap((part) => (part.type === type ? part.toolCallId : []));
  const [calls, results] = [idsOf('tool-call'), idsOf('tool-result')];
  const files = parts.flatMap((part) => (part.type === 'file' ? [part.data] : []));
  return {
    role,
    key: JSON.stringify(calls.length + results.length > 0 ? [calls, results] : [textOf(message), files]),
    endsTurn: role === 'assistant' && calls.every((id) => results.includes(id)),
  };
}

export function textOf(message: ModelMessage): string {
  return partsOf(message)
    .flatMap((part) => (part.type === 'text' ? part.text : []))
    .join('\n');
}

function partsOf({ content }: ModelMessage): Part[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

/** Arguments that are not JSON are kept as text, and mended in prompts. */
function inputOf(json: string): unknown {
  try {
    return JSON.parse(json.trim() || '{}');
  } catch {
    return json;
  }
}

function textOfData(data: string | URL | Uint8Array): string {
  if (!(data instanceof Uint8Array)) return data.toString();
  return Buffer.from(data.buffer, data.byteOffset, data.byteLength).toString('base64');
}
