import type {
  ContentBlockParam,
  DocumentBlockParam,
  ImageBlockParam,
  MessageParam,
  TextBlockParam,
  ToolResultBlockParam,
} from '@anthropic-ai/sdk/resources/messages';
import { z } from 'zod';
import { attachmentAt, imageTypeOf } from '../../content/attachments.js';
import { textOf } from '../../content/entry.js';
import type { Attachment, Content, Entry, Part, Result, Role } from '../../content/entry.js';
import { extraFields, objectOf, objectsOf, parseJson, stringOf, without } from '../../content/json.js';
import type { JsonObject } from '../../content/json.js';
import { imageRules } from '../../tokens/image-tokens.js';
import { asSent, contentReader, defaultTraits, type Codec, type HostedLink } from '../codec/codec.js';
import { byRole, byType, foreignParts, optionalText, refusedType, textOrParts } from '../codec/schema.js';
import { cacheMarks } from './cache-marks.js';
import { forRequest } from './request-fields.js';
import { readDirectives, writeSetup } from './system-messages.js';

type ContentParam = TextBlockParam | ImageBlockParam | DocumentBlockParam;

const sourcedBlock = z.object({
  source: byType({
    base64: z.object({ data: z.string(), media_type: z.string() }),
    text: z.object({ data: z.string() }),
    url: z.object({ url: z.string() }),
  }),
});
const onlyInReplies = refusedType('this block belongs in an assistant message');
const blocks = {
  ...foreignParts,
  text: z.object({ text: z.string() }),
  image: sourcedBlock,
  document: sourcedBlock,
  thinking: onlyInReplies,
  redacted_thinking: onlyInReplies,
  tool_use: onlyInReplies,
  tool_result: refusedType('this block belongs directly in a user message'),
};
const plainContent = textOrParts(byType(blocks));
const toolResult = z.object({ tool_use_id: z.string(), content: plainContent.nullish() });
const replyBlock = byType({
  ...blocks,
  thinking: z.object({ thinking: z.string(), signature: optionalText }),
  redacted_thinking: z.object({ data: z.string() }),
  tool_use: z.object({ id: z.string(), name: z.string() }),
});
const schema = byRole({
  system: z
    .object({ content: plainContent.optional(), output_config: z.unknown().optional() })
    .refine(({ content, output_config: config }) => content !== undefined || config != null, {
      path: ['content'],
      error: 'expected text or a list of blocks',
    }),
  user: z.object({ content: textOrParts(byType({ ...blocks, tool_result: toolResult })) }),
  assistant: z.object({ content: textOrParts(replyBlock) }),
});

const responseFields =
  'id type model usage stop_reason stop_sequence stop_details container context_management'.split(' ');

function sourced(source: JsonObject, ...known: string[]): Pick<Part, 'source' | 'extra'> {
  return { source, extra: extraFields(source, ['type', 'cache_control', ...known]) };
}

function readAttachment(block: JsonObject): Attachment {
  const body = objectOf(block.source);
  const inline = body.type === 'text' ? body.data : (body.content ?? block.content);
  return attachmentAt(stringOf(body.type === 'base64' ? body.data : body.url), {
    medium: block.type === 'image' ? 'image' : 'file',
    mediaType: stringOf(body.media_type) ?? (block.type === 'image' ? undefined : 'application/pdf'),
    name: stringOf(block.title),
    text: inline == null ? undefined : textOf(readContent(inline), '\n'),
    file: typeof body.file_id === 'string' ? { vendor: 'anthropic', id: body.file_id } : undefined,
    ...(block.type === 'search_result' ? sourced(block, 'content') : sourced(block, 'source')),
  });
}

function readContentBlock(block: JsonObject): Content {
  switch (block.type) {
    case 'text':
      return { kind: 'text', text: stringOf(block.text) ?? '', ...sourced(block, 'text') };
    case 'image':
    case 'document':
    case 'search_result':
      return readAttachment(block);
    default:
      return { kind: 'opaque', source: block };
  }
}

const readContent = contentReader(readContentBlock);

function readBlock(block: JsonObject): Part {
  switch (block.type) {
    case 'thinking':
    case 'redacted_thinking':
      return {
        kind: 'reasoning',
        vendor: 'anthropic',
        text: stringOf(block.thinking) ?? '',
        signature: stringOf(block.signature),
        encrypted: stringOf(block.data),
        source: without(block, ['cache_control']),
      };
    case 'tool_use':
      return {
        kind: 'call',
        id: String(block.id),
        name: String(block.name),
        arguments: block.input == null ? '' : JSON.stringify(block.input),
        ...sourced(block, 'id', 'name', 'input'),
      };
    case 'tool_result':
      return {
        kind: 'result',
        id: String(block.tool_use_id),
        content: readContent(block.content),
        isError: block.is_error === true || block.status === 'failed',
        ...sourced(block, 'tool_use_id', 'content', 'is_error'),
      };
    case 'compaction':
      return { kind: 'compaction', source: block };
    default:
      return readContentBlock(block);
  }
}

function read(message: JsonObject): Entry[] {
  const stored = objectsOf(message.content);
  const parts = stored.length === 0 ? readContent(message.content) : stored.map(readBlock);
  const faulty =
    responseFields.some((field) => field in message) ||
    stored.some((block, index) => block.cache_control != null && parts[index]?.kind === 'reasoning');
  const source = faulty ? without(message, responseFields) : message;
  const role = parts.some((part) => part.kind === 'result') ? 'tool' : (message.role as Role);
  const extra = extraFields(source, ['role', 'content']);
  return [{ role, parts, source, extra, verbatim: !faulty, faulty, ...readDirectives(message) }];
}

function writeAttachment(part: Attachment): ImageBlockParam | DocumentBlockParam | undefined {
  const { url, base64: data, name: title } = part;
  if (part.medium === 'image') {
    if (url !== undefined) return { type: 'image', source: { type: 'url', url } };
    const type = imageTypeOf(part);
    return type && data ? { type: 'image', source: { type: 'base64', media_type: type, data } } : undefined;
  }
  if (part.mediaType !== 'application/pdf') return undefined;
  if (url !== undefined) return { type: 'document', source: { type: 'url', url }, title };
  if (!data) return undefined;
  return { type: 'document', source: { type: 'base64', media_type: part.mediaType, data }, title };
}

function writeContent(part: Content): ContentParam | undefined {
  if (part.source) return asSent(part.source);
  if (part.kind === 'text') return { type: 'text', text: part.text };
  return part.kind === 'attachment' ? writeAttachment(part) : undefined;
}

function onlyText(parts: readonly Part[]): string | undefined {
  const [first] = parts;
  return parts.length === 1 && first?.kind === 'text' && !first.source ? first.text : undefined;
}

function writeResult({ id, content, isError, source }: Result): ToolResultBlockParam {
  if (source) return asSent({ ...source, tool_use_id: id });
  const written = onlyText(content) ?? content.flatMap((part) => writeContent(part) ?? []);
  return {
    type: 'tool_result',
    tool_use_id: id,
    content: written.length === 0 ? undefined : written,
    is_error: isError || undefined,
  };
}

function writeBlock(part: Part): ContentBlockParam | undefined {
  switch (part.kind) {
    case 'reasoning':
      if (part.source) return asSent(part.source);
      if (part.signature) return { type: 'thinking', thinking: part.text, signature: part.signature };
      return { type: 'redacted_thinking', data: part.encrypted ?? '' };
    case 'call': {
      const { source, id, name } = part;
      return { ...source, type: 'tool_use', id, name, input: parseJson(part.arguments) };
    }
    case 'result':
      return writeResult(part);
    case 'approval':
      return undefined;
    default:
      return writeContent(part);
  }
}

function write({ role, parts, source, isInPlace }: Entry): MessageParam[] {
  if (isInPlace) return [asSent({ ...source, role, content: onlyText(parts) ?? parts.map(writeBlock) })];
  const text = parts.length === 0 ? '' : onlyText(parts);
  if (role === 'system') {
    const texts = parts.filter((part) => part.kind === 'text');
    const content = texts.map((part): TextBlockParam => ({ ...part.source, type: 'text', text: part.text }));
    return [{ ...source, role, content: text ?? content }];
  }
  const content = text ?? parts.flatMap((part) => writeBlock(part) ?? []);
  return [role === 'assistant' ? { ...source, role, content } : { ...source, role: 'user', content }];
}

/** The text of a single plain instruction, or else the blocks of all. */
function writeSystem(instructions: readonly Entry[]): string | undefined {
  const contents = instructions.map(({ source }) => source?.content);
  if (contents.length <= 1) return contents[0] === undefined ? undefined : JSON.stringify(contents[0]);
  return JSON.stringify(
    contents.flatMap((text) => (typeof text === 'string' ? { type: 'text', text } : text)),
  );
}

function hostedLinkOf({ type, id, tool_use_id: callId }: JsonObject): HostedLink | undefined {
  if (typeof callId === 'string') return { id: callId, isResult: true };
  return typeof id === 'string' && String(type).endsWith('_tool_use') ? { id, isResult: false } : undefined;
}

/** Anthropic Messages. */
export const anthropic: Codec = {
  ...defaultTraits,
  maker: 'anthropic',
  resultsInUserMessage: true,
  responseFields,
  imageRule: imageRules.claude,
  toolPromptTokens: 346,
  schema,
  cacheMarks,
  changedPrefixOptions: {
    anthropic: {
      betas: ['thinking-binding-controls-2026-08-01'],
      thinking: { block_binding: { prefix_mismatch_behavior: 'drop_block' } },
    },
  },
  read,
  write,
  writeSystem,
  writeSetup,
  forRequest,
  hostedLinkOf,
  hasStrictRoles: () => true,
  keepsPlainSystemInPlace: true,
  writeAttachment,
  carriesReasoning: ({ vendor, signature, encrypted }) =>
    vendor === 'anthropic' && Boolean(signature || encrypted),
};
