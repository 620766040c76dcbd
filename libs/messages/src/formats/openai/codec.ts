import type {
  ChatCompletionAssistantMessageParam,
  ChatCompletionContentPart,
  ChatCompletionContentPartText,
  ChatCompletionMessageParam,
  ChatCompletionMessageToolCall,
} from 'openai/resources/chat/completions';
import { z } from 'zod';
import { attachmentAt, dataUrlOf, imageUrlOf } from '../../content/attachments.js';
import { namedCall, textOf } from '../../content/entry.js';
import type { Attachment, Call, Content, Entry, Part, Result } from '../../content/entry.js';
import {
  extraFields,
  isObject,
  objectOf,
  objectsOf,
  parseJson,
  stringOf,
  without,
  type JsonObject,
} from '../../content/json.js';
import { asSent, contentReader, defaultTraits, type Codec } from '../codec/codec.js';
import { byRole, byType, foreignParts, optionalText, textOrParts } from '../codec/schema.js';
import { signaturesAt } from '../codec/thought-signatures.js';
import { forRequest, mayHaveRefusedFields } from './request-fields.js';

const content = textOrParts(
  byType({
    ...foreignParts,
    text: z.object({ text: z.string() }),
    refusal: z.object({ refusal: z.string() }),
    image_url: z.object({ image_url: z.union([z.object({ url: z.string() }), z.string()]) }),
    input_audio: z.object({ input_audio: z.object({ data: z.string(), format: z.string() }) }),
    file: z.object({ file: z.object({ file_data: optionalText, file_id: optionalText }) }),
  }),
);
const functionCall = z.object({ name: z.string(), arguments: optionalText });
const toolCall = byType(
  { custom: z.object({ id: z.string(), custom: z.object({ name: z.string(), input: z.string() }) }) },
  z.object({ id: z.string(), function: functionCall }),
);
const textMessage = z.object({ content, name: optionalText });
const schema = byRole({
  system: textMessage,
  developer: textMessage,
  user: textMessage,
  assistant: z.object({
    content: content.nullish(),
    name: optionalText,
    tool_calls: z.array(toolCall).nullish(),
    function_call: functionCall.nullish(),
  }),
  tool: z.object({ content: content.nullish(), tool_call_id: z.string() }),
  function: z.object({ content: content.nullish(), name: z.string() }),
});

const thoughtSignatures = signaturesAt({
  field: 'extra_content',
  providers: ['google'],
  key: 'thought_signature',
  list: 'tool_calls',
  reachOnlyGoogle: false,
});

const replyFields = ['content', 'tool_calls', 'function_call', 'refusal', 'reasoning_content', 'audio'];
const audioFormats = new Map<string | undefined, 'wav' | 'mp3'>([
  ['audio/wav', 'wav'],
  ['audio/mp3', 'mp3'],
  ['audio/mpeg', 'mp3'],
]);

function readPart(source: JsonObject): Content {
  const type = String(source.type);
  const body = objectOf(source[type]);
  const sourced = { source, extra: extraFields(source, ['type', type, 'cache_control']) };
  switch (type) {
    case 'text':
    case 'refusal':
      return { kind: 'text', text: String(source[type]), ...sourced };
    case 'image_url':
      return attachmentAt(stringOf(body.url ?? source.image_url), {
        medium: 'image',
        detail: stringOf(body.detail),
        ...sourced,
      });
    case 'input_audio':
      return attachmentAt(stringOf(body.data), { mediaType: `audio/${String(body.format)}`, ...sourced });
    case 'file':
      return attachmentAt(stringOf(body.file_data), {
        name: stringOf(body.filename),
        file: typeof body.file_id === 'string' ? { vendor: 'openai', id: body.file_id } : undefined,
        ...sourced,
      });
    default:
      return { kind: 'opaque', source };
  }
}

const readContent = contentReader(readPart);

function readCall(source: JsonObject): Call {
  const isCustom = source.type === 'custom';
  const body = objectOf(isCustom ? source.custom : source.function);
  return {
    kind: 'call',
    id: String(source.id),
    name: String(body.name),
    arguments: isCustom ? JSON.stringify({ input: body.input }) : (stringOf(body.arguments) ?? ''),
    source,
    extra: extraFields(source, ['id', 'type', 'function', 'custom', 'index']),
  };
}

function readReply(source: JsonObject): Entry {
  const said = readContent(source.content);
  const refusalOrTranscript =
    said.length > 0 ? [] : readContent(source.refusal ?? objectOf(source.audio).transcript);
  const calls = objectsOf(source.tool_calls).map(readCall);
  const untyped = calls.some((call) => call.source?.type == null);
  if (isObject(source.function_call)) {
    const call = readCall({ id: source.function_call.name, function: source.function_call });
    calls.push({ ...call, dialect: namedCall });
  }
  const thought = stringOf(source.reasoning_content);
  const reasoning: Part[] = thought === undefined ? [] : [{ kind: 'reasoning', text: thought, source }];
  const noCalls = Array.isArray(source.tool_calls) && source.tool_calls.length === 0;
  const noParts = Array.isArray(source.content) && source.content.length === 0;
  const faulty = untyped || noCalls || noParts || refusalOrTranscript.length > 0;
  return {
    role: 'assistant',
    name: stringOf(source.name),
    parts: [...reasoning, ...said, ...refusalOrTranscript, ...calls],
    source,
    extra: extraFields(source, ['role', 'name', ...replyFields]),
    verbatim: !faulty,
    faulty,
  };
}

function readResult(source: JsonObject): Entry {
  const isNamed = source.role === 'function';
  const result: Result = {
    kind: 'result',
    id: String(isNamed ? source.name : source.tool_call_id),
    name: stringOf(source.name),
    content: readContent(source.content),
    dialect: isNamed ? namedCall : undefined,
    extra: extraFields(source, ['role', 'content', 'name', 'tool_call_id']),
  };
  const faulty = !isNamed && result.content.length === 0 && source.content !== '';
  return { role: 'tool', parts: [faulty ? result : { ...result, source }], verbatim: !faulty, faulty };
}

function read(source: JsonObject): Entry[] {
  if (source.role === 'assistant') return [readReply(source)];
  if (source.role === 'tool' || source.role === 'function') return [readResult(source)];
  const role = source.role === 'user' ? 'user' : 'system';
  const extra = extraFields(source, ['role', 'name', 'content']);
  const parts = readContent(source.content);
  return [{ role, name: stringOf(source.name), parts, source, extra, verbatim: true }];
}

function writeAttachment(part: Attachment): ChatCompletionContentPart | undefined {
  if (part.medium === 'image') {
    const url = imageUrlOf(part);
    const detail = part.detail === 'low' || part.detail === 'high' ? part.detail : undefined;
    return url === undefined ? undefined : { type: 'image_url', image_url: { url, detail } };
  }
  if (part.file?.vendor === 'openai') return { type: 'file', file: { file_id: part.file.id } };
  if (part.base64 === undefined) return undefined;
  const format = audioFormats.get(part.mediaType);
  if (format) return { type: 'input_audio', input_audio: { data: part.base64, format } };
  if (part.mediaType !== 'application/pdf') return undefined;
  return { type: 'file', file: { filename: part.name ?? 'document.pdf', file_data: dataUrlOf(part) } };
}

function writePart(part: Part): ChatCompletionContentPart | undefined {
  if (part.source) return asSent(part.source);
  if (part.kind === 'text') return { type: 'text', text: part.text };
  return part.kind === 'attachment' ? writeAttachment(part) : undefined;
}

function isPlainText(part: Part): boolean {
  return part.kind === 'text' && !part.source;
}

function writeText(parts: readonly Part[], separator: string): string | ChatCompletionContentPartText[] {
  if (parts.every(isPlainText)) return textOf(parts, separator);
  return parts.map((part) => asSent(part.source ?? { type: 'text', text: textOf([part], '') }));
}

function writeCall({ id, name, arguments: text, source }: Call): ChatCompletionMessageToolCall {
  if (source?.type !== 'custom')
    return { ...source, id, type: 'function', function: { name, arguments: text } };
  const input = stringOf(objectOf(parseJson(text)).input) ?? text;
  return { ...source, id, type: 'custom', custom: { name, input } };
}

function writeReply({ parts, name, source = {} }: Entry): ChatCompletionAssistantMessageParam {
  const said = parts.filter((part) => part.kind !== 'call' && part.kind !== 'reasoning');
  const calls = parts.filter((part) => part.kind === 'call');
  const named = calls.find((call) => call.dialect === namedCall);
  const toolCalls = calls
    .filter((call) => call !== named)
    .map((call) => thoughtSignatures.addTo(writeCall(call), call.thoughtSignature));
  const reasoning = parts.find((part) => part.kind === 'reasoning');
  return {
    ...thoughtSignatures.addTo(
      without(source, replyFields),
      said.findLast((part) => part.thoughtSignature)?.thoughtSignature,
    ),
    role: 'assistant',
    name,
    content: said.length === 0 ? null : writeText(said, ''),
    ...(reasoning && { reasoning_content: reasoning.text }),
    tool_calls: toolCalls.length === 0 ? undefined : toolCalls,
    function_call: named && { name: named.name, arguments: named.arguments },
  };
}

function writeResult({ id, content: parts, source, dialect }: Result): ChatCompletionMessageParam {
  if (source) return asSent(dialect === namedCall ? source : { ...source, tool_call_id: id });
  return { role: 'tool', tool_call_id: id, content: writeText(parts, '\n') };
}

function write(entry: Entry): ChatCompletionMessageParam[] {
  const { role, parts, name, source } = entry;
  switch (role) {
    case 'assistant':
      return [writeReply(entry)];
    case 'tool':
      return parts.filter((part) => part.kind === 'result').map(writeResult);
    case 'system': {
      const ownRole = source?.role === 'developer' ? 'developer' : 'system';
      return [{ ...source, role: ownRole, name, content: writeText(parts, '\n') }];
    }
    case 'user': {
      const isOneText = parts.length <= 1 && parts.every(isPlainText);
      const written = isOneText ? textOf(parts, '') : parts.flatMap((part) => writePart(part) ?? []);
      return [{ ...source, role, name, content: written }];
    }
  }
}

/** OpenAI Chat Completions, which most other servers speak too. */
export const openai: Codec = {
  ...defaultTraits,
  longestCallId: 40,
  mostCallsPerMessage: 128,
  repliesHoldResults: false,
  resultsHoldAttachments: false,
  argumentsAreText: true,
  schema,
  thoughtSignatures,
  read,
  write,
  writeAttachment,
  forRequest,
  mayHaveRefusedFields,
  carriesReasoning: (reasoning) => reasoning.source !== undefined,
};
