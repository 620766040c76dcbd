import type {
  ResponseInputContent,
  ResponseInputItem,
  ResponseOutputText,
  ResponseReasoningItem,
} from 'openai/resources/responses/responses';
import { z } from 'zod';
import { attachmentAt, dataUrlOf, imageUrlOf } from '../../content/attachments.js';
import { textOf, textPart } from '../../content/entry.js';
import type { Attachment, Call, Content, Entry, Part, Reasoning, Result, Role } from '../../content/entry.js';
import { extraFields, isObject, objectOf, objectsOf, stringOf, without } from '../../content/json.js';
import type { JsonObject } from '../../content/json.js';
import { asSent, contentReader, defaultTraits, type Codec } from '../codec/codec.js';
import { forRequest } from './request-fields.js';
import { byRole, byType, foreignParts, optionalText, picked, textOrParts } from '../codec/schema.js';

const text = z.object({ text: z.string() });
const content = textOrParts(
  byType({
    ...foreignParts,
    input_text: text,
    output_text: text,
    refusal: z.object({ refusal: z.string() }),
    input_image: z.object({ image_url: optionalText, file_id: optionalText }),
    input_file: z.object({ file_data: optionalText, file_url: optionalText, file_id: optionalText }),
  }),
);
const textItem = z.object({ content });
const messageItem = byRole({ system: textItem, developer: textItem, user: textItem, assistant: textItem });
const output = z.object({ call_id: z.string(), output: content });
const typedItem = byType({
  message: messageItem,
  reasoning: z.object({
    id: optionalText,
    summary: z.array(text).nullish(),
    encrypted_content: optionalText,
  }),
  function_call: z.object({ call_id: z.string(), name: z.string(), arguments: z.string() }),
  custom_tool_call: z.object({ call_id: z.string(), name: z.string(), input: z.string() }),
  function_call_output: output,
  custom_tool_call_output: output,
});
const schema = picked((item) => (objectOf(item).type == null ? messageItem : typedItem));

const itemFields = ['type', 'id', 'call_id', 'status'];

function readPart(source: JsonObject): Content {
  const sourced = (...known: string[]): Pick<Part, 'source' | 'extra'> => ({
    source,
    extra: extraFields(source, ['type', 'detail', 'file_id', ...known]),
  });
  const file =
    typeof source.file_id === 'string' ? ({ vendor: 'openai', id: source.file_id } as const) : undefined;
  switch (source.type) {
    case 'input_text':
    case 'output_text':
    case 'refusal':
      return {
        kind: 'text',
        text: stringOf(source.text ?? source.refusal) ?? '',
        ...sourced('text', 'refusal'),
      };
    case 'input_image':
      return attachmentAt(stringOf(source.image_url), {
        medium: 'image',
        detail: stringOf(source.detail),
        file,
        ...sourced('image_url'),
      });
    case 'input_file':
      return attachmentAt(stringOf(source.file_data ?? source.file_url), {
        name: stringOf(source.filename),
        file,
        ...sourced('file_data', 'file_url', 'filename'),
      });
    default:
      return { kind: 'opaque', source };
  }
}

const readContent = contentReader(readPart);

function readMessage(source: JsonObject): Entry {
  const role = source.role === 'developer' ? 'system' : (source.role as Role);
  const itemId = role === 'assistant' ? stringOf(source.id) : undefined;
  const parts = readContent(source.content).map((part) =>
    part.kind === 'text' ? { ...part, itemId } : part,
  );
  const extra = extraFields(source, [...itemFields, 'role', 'content', 'phase']);
  return { role, parts, source, extra, verbatim: true };
}

function readReasoning(source: JsonObject): Reasoning {
  const texts = [...objectsOf(source.summary), ...objectsOf(source.content)].map((part) =>
    stringOf(part.text),
  );
  return {
    kind: 'reasoning',
    vendor: 'openai',
    text: texts.join('\n\n'),
    encrypted: stringOf(source.encrypted_content),
    itemId: stringOf(source.id),
    source,
  };
}

/** Computer, shell, patch and custom calls read as function calls whose arguments are their own fields. */
function readCall(source: JsonObject, type: string, id: string): Call {
  const name = stringOf(source.name) ?? type.replace(/_call$/, '');
  const call = { kind: 'call', id, name, itemId: stringOf(source.id), source } as const;
  const known = [...itemFields, 'name'];
  if (type === 'function_call') {
    return {
      ...call,
      arguments: String(source.arguments),
      extra: extraFields(source, [...known, 'arguments']),
    };
  }
  return { ...call, arguments: JSON.stringify(extraFields(source, known) ?? {}), dialect: type };
}

function readResult(source: JsonObject, type: string, id: string): Result {
  const callType = type.replace(/(?:_call)?_output$/, '_call');
  const dialect = callType === 'function_call' ? undefined : callType;
  const result = { kind: 'result', id, source, dialect } as const;
  const value = source.output;
  // Redaction can take a screenshot away. What is left is then an ordinary result.
  if (callType === 'computer_call' && !isObject(value)) return { kind: 'result', id, content: [] };
  if (typeof value === 'string' || callType === 'function_call' || callType === 'custom_tool_call') {
    return { ...result, content: readContent(value), extra: extraFields(source, [...itemFields, 'output']) };
  }
  if (isObject(value) && value.type === 'computer_screenshot') {
    return { ...result, content: [readPart({ detail: 'auto', ...value, type: 'input_image' })] };
  }
  return { ...result, content: [textPart(JSON.stringify(without(source, ['type', 'id', 'call_id'])))] };
}

function read(source: JsonObject): Entry[] {
  const type = stringOf(source.type) ?? 'message';
  if (type === 'message') return [readMessage(source)];
  const only = (role: Role, part: Part): Entry[] => [
    { role, parts: [part], verbatim: part.source === source },
  ];
  if (type === 'reasoning') return only('assistant', readReasoning(source));
  const callId = stringOf(source.call_id ?? (type === 'local_shell_call_output' ? source.id : undefined));
  if (callId !== undefined && source.execution !== 'server') {
    if (type.endsWith('_call')) return only('assistant', readCall(source, type, callId));
    if (/_(?:call|search)_output$/.test(type)) return only('tool', readResult(source, type, callId));
  }
  return only(type === 'mcp_approval_response' ? 'tool' : 'assistant', { kind: 'opaque', source });
}

function writeAttachment(part: Attachment): ResponseInputContent | undefined {
  const fileId = part.file?.vendor === 'openai' ? part.file.id : undefined;
  if (part.medium === 'image') {
    const url = imageUrlOf(part);
    const detail = part.detail === 'low' || part.detail === 'high' ? part.detail : 'auto';
    return (url ?? fileId) ? { type: 'input_image', image_url: url, file_id: fileId, detail } : undefined;
  }
  if (fileId !== undefined) return { type: 'input_file', file_id: fileId };
  if (part.mediaType !== 'application/pdf') return undefined;
  if (part.url !== undefined) return { type: 'input_file', file_url: part.url };
  if (part.base64 === undefined) return undefined;
  return { type: 'input_file', filename: part.name ?? 'document.pdf', file_data: dataUrlOf(part) };
}

function writeInput(parts: readonly Part[]): string | ResponseInputContent[] {
  if (parts.length <= 1 && parts.every((part) => part.kind === 'text' && !part.source))
    return textOf(parts, '');
  return parts.flatMap((part): ResponseInputContent | [] => {
    if (part.source) return asSent<ResponseInputContent>(part.source);
    if (part.kind === 'text') return { type: 'input_text', text: part.text };
    return (part.kind === 'attachment' && writeAttachment(part)) || [];
  });
}

function writeReplyText(all: readonly Part[], source: JsonObject = {}): ResponseInputItem {
  const parts = all.filter((part) => part.kind === 'text');
  const id = parts[0]?.itemId;
  if (id === undefined) {
    return { ...without(source, ['id', 'status']), role: 'assistant', content: textOf(parts, '') };
  }
  const written = parts.map((part): ResponseOutputText =>
    part.source ? asSent(part.source) : { type: 'output_text', text: part.text, annotations: [] },
  );
  return { type: 'message', id, status: 'completed', ...source, role: 'assistant', content: written };
}

function writeReasoning(parts: readonly Reasoning[]): ResponseReasoningItem {
  return {
    type: 'reasoning',
    id: parts[0]?.itemId ?? '',
    summary: parts.flatMap((part) => (part.text ? [{ type: 'summary_text', text: part.text }] : [])),
    encrypted_content: parts.findLast((part) => part.encrypted)?.encrypted,
  };
}

function writeItem(part: Part): ResponseInputItem | undefined {
  if (part.kind === 'call' && part.dialect === undefined) {
    const { id, name, itemId, source } = part;
    return { ...source, type: 'function_call', id: itemId, call_id: id, name, arguments: part.arguments };
  }
  if (part.kind === 'result' && !part.source) {
    return { type: 'function_call_output', call_id: part.id, output: writeInput(part.content) };
  }
  if (!part.source) return undefined;
  if (part.kind !== 'call' && part.kind !== 'result') return asSent(part.source);
  return asSent({ ...part.source, ['call_id' in part.source ? 'call_id' : 'id']: part.id });
}

/** Neighbouring texts, or neighbouring pieces of reasoning, with one item id are one item. */
function runsOf(parts: readonly Part[]): Part[][] {
  const runs: Part[][] = [];
  for (const part of parts) {
    const run = runs.at(-1);
    const last = run?.at(-1);
    const isPiece = part.kind === 'text' || (part.kind === 'reasoning' && !part.source);
    if (run && isPiece && last?.kind === part.kind && last.itemId === part.itemId) run.push(part);
    else runs.push([part]);
  }
  return runs;
}

function write({ role, parts, source }: Entry): ResponseInputItem[] {
  if (role === 'user' || role === 'system') {
    const ownRole = source?.role === 'developer' ? 'developer' : role;
    return [{ ...source, role: ownRole, content: writeInput(parts) }];
  }
  if (role === 'assistant' && (source !== undefined || parts.length === 0))
    return [writeReplyText(parts, source)];
  return runsOf(parts).flatMap((run) => {
    const first = run[0]!;
    if (first.kind === 'text') return writeReplyText(run);
    if (first.kind === 'reasoning' && !first.source) return writeReasoning(run as Reasoning[]);
    return writeItem(first) ?? [];
  });
}

/** OpenAI Responses, where each item is a message. */
export const openaiResponses: Codec = {
  ...defaultTraits,
  messagesAreItems: true,
  repliesSpanMessages: true,
  argumentsAreText: true,
  textPartType: 'input_text',
  schema,
  read,
  write,
  writeAttachment,
  forRequest,
  carriesReasoning: ({ vendor, itemId }) => vendor === 'openai' && Boolean(itemId),
};
