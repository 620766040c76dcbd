import type { AssistantContent, FilePart, ImagePart, ModelMessage, TextPart, ToolResultPart } from 'ai';
import { z } from 'zod';
import { attachmentAt } from '../../content/attachments.js';
import { textOf, textPart } from '../../content/entry.js';
import type { Attachment, Content, Entry, Part, Reasoning, Result, Role } from '../../content/entry.js';
import { extraFields, objectOf, objectsOf, parseJson, stringOf, without } from '../../content/json.js';
import type { JsonObject } from '../../content/json.js';
import { cacheMarks } from '../anthropic/cache-marks.js';
import { fileData, inlineOrReferred, resultFileData, withBareFiles } from './files.js';
import { asSent, defaultTraits, type Codec } from '../codec/codec.js';
import { byRole, byType, foreignParts, picked, refusedType, textOrParts } from '../codec/schema.js';
import { readDirectives, writeSetup } from './system-messages.js';
import { signaturesAt } from '../codec/thought-signatures.js';
import { isUiMessage, modelMessagesOf, uiMessageSchema } from './ui-message.js';

type ReplyPart = Exclude<AssistantContent, string>[number];
type Output = ToolResultPart['output'];
type OutputPart = Extract<Output, { type: 'content' }>['value'][number];

const text = z.object({ text: z.string() });
const textOutput = z.object({ value: z.string() });
const call = z.object({ toolCallId: z.string(), toolName: z.string() });
const result = call.extend({
  output: byType({
    text: textOutput,
    'error-text': textOutput,
    content: z.object({ value: z.array(byType({ text, file: z.object({ data: resultFileData }) })) }),
  }),
});
const onlyInReplies = refusedType('this part belongs in an assistant message');
const userParts = {
  ...foreignParts,
  text,
  image: z.object({ image: fileData }),
  file: z.object({ data: fileData, mediaType: z.string() }),
  reasoning: onlyInReplies,
  'tool-call': onlyInReplies,
  'tool-result': refusedType('this part belongs in a tool message'),
};
const replyPart = byType({ ...userParts, reasoning: text, 'tool-call': call, 'tool-result': result });
const modelMessageSchema = byRole({
  system: z.object({ content: z.string() }),
  user: z.object({ content: textOrParts(byType(userParts)) }),
  assistant: z.object({ content: textOrParts(replyPart) }),
  tool: z.object({ content: z.array(byType({ ...userParts, 'tool-result': result })) }),
});
const schema = picked((message) => (isUiMessage(objectOf(message)) ? uiMessageSchema : modelMessageSchema));

const thoughtSignatures = signaturesAt({
  field: 'providerOptions',
  providers: ['google', 'googleVertex', 'vertex'],
  key: 'thoughtSignature',
  list: 'content',
  reachOnlyGoogle: true,
});

function optionsFor(vendor: string, source: JsonObject): JsonObject {
  return objectOf(objectOf(source.providerOptions)[vendor]);
}

function itemIdOf(source: JsonObject): string | undefined {
  return stringOf(optionsFor('openai', source).itemId);
}

function sourced(source: JsonObject, ...known: string[]): Pick<Part, 'source' | 'extra'> {
  return { source, extra: extraFields(source, ['type', 'providerOptions', ...known]) };
}

function readContent(source: JsonObject, known?: Partial<Attachment>): Content {
  const type = String(source.type);
  if (type === 'text') {
    return { kind: 'text', text: String(source.text), itemId: itemIdOf(source), ...sourced(source, 'text') };
  }
  if (!/^(?:media$|(?:image|file)(?:$|-))/.test(type)) return { kind: 'opaque', source };
  return attachmentAt(stringOf(source.image ?? source.data ?? source.url), {
    medium: type.startsWith('image') ? 'image' : undefined,
    mediaType: stringOf(source.mediaType),
    name: stringOf(source.filename),
    detail: stringOf(optionsFor('openai', source).imageDetail),
    ...known,
    ...sourced(source, 'image', 'data', 'url', 'mediaType', 'filename'),
  });
}

function readOutput({ type, value, reason }: JsonObject): Content[] {
  if (type === 'content') return objectsOf(value).map((part) => readContent(part));
  if (type === 'execution-denied') return [textPart(stringOf(reason) ?? 'The call was denied.')];
  if (type !== 'text' && type !== 'error-text') return [textPart(JSON.stringify(value ?? null))];
  return value === '' ? [] : [textPart(String(value))];
}

function readReasoning(source: JsonObject): Reasoning {
  const { signature, redactedData } = optionsFor('anthropic', source);
  const { reasoningEncryptedContent } = optionsFor('openai', source);
  const itemId = itemIdOf(source);
  const isAnthropic = (signature ?? redactedData) != null;
  return {
    kind: 'reasoning',
    text: String(source.text),
    vendor: isAnthropic ? 'anthropic' : itemId === undefined ? undefined : 'openai',
    signature: stringOf(signature),
    encrypted: stringOf(redactedData ?? reasoningEncryptedContent),
    itemId,
    source,
  };
}

function readPart(source: JsonObject, role: Role): Part {
  const id = String(source.toolCallId);
  const name = String(source.toolName);
  if (source.providerExecuted === true) return { kind: 'opaque', source };
  switch (source.type) {
    case 'reasoning':
      return readReasoning(source);
    case 'tool-call':
      return {
        kind: 'call',
        id,
        name,
        arguments: source.input == null ? '' : JSON.stringify(source.input),
        itemId: itemIdOf(source),
        ...sourced(source, 'toolCallId', 'toolName', 'input', 'providerExecuted'),
      };
    case 'tool-result': {
      if (role === 'assistant') return { kind: 'opaque', source };
      const output = objectOf(source.output);
      const isError = /^error|denied$/.test(String(output.type));
      const known = sourced(source, 'toolCallId', 'toolName', 'output');
      return { kind: 'result', id, name, content: readOutput(output), isError, ...known };
    }
    case 'tool-approval-request':
    case 'tool-approval-response':
      return {
        kind: 'approval',
        approvalId: String(source.approvalId),
        callId: stringOf(source.toolCallId),
        source,
      };
    default:
      return optionsFor('anthropic', source).type === 'compaction'
        ? { kind: 'compaction', source }
        : readContent(source, inlineOrReferred(source));
  }
}

function readModelMessage(source: JsonObject, verbatim: boolean): Entry {
  const role = source.role as Role;
  const plain = stringOf(source.content);
  const parts = plain ? [textPart(plain)] : objectsOf(source.content).map((part) => readPart(part, role));
  return { role, parts, verbatim, ...sourced(source, 'role', 'content'), ...readDirectives(source) };
}

function read(message: JsonObject): Entry[] {
  if (isUiMessage(message)) return modelMessagesOf(message).map((source) => readModelMessage(source, false));
  const bare = withBareFiles(message);
  return [readModelMessage(bare, bare === message)];
}

/** The fields of a part's source, with its OpenAI item id set or removed. */
function linked({ source = {}, itemId }: Pick<Reasoning, 'source' | 'itemId'>): JsonObject {
  if (itemId === itemIdOf(source)) return source;
  const openai = { ...without(optionsFor('openai', source), ['itemId']), itemId };
  return { ...source, providerOptions: { ...objectOf(source.providerOptions), openai } };
}

function writeAttachment(part: Attachment): ImagePart | FilePart | undefined {
  const { medium, base64, url, mediaType, name } = part;
  const location = base64 ?? url;
  if (location === undefined) return undefined;
  if (medium === 'image') return { type: 'image', image: location, mediaType };
  return mediaType === undefined ? undefined : { type: 'file', data: location, mediaType, filename: name };
}

function writeContent(part: Part): TextPart | ImagePart | FilePart | undefined {
  if (part.kind === 'text') return { ...linked(part), type: 'text', text: part.text };
  if (part.source) return asSent(part.source);
  return part.kind === 'attachment' ? writeAttachment(part) : undefined;
}

function writeOutputPart(part: Content): OutputPart {
  if (part.source) return asSent(part.source);
  if (part.kind !== 'attachment') return { type: 'text', text: textOf([part], '') };
  const { url, base64 = '', mediaType = 'image/png', name: filename } = part;
  if (part.medium === 'image') {
    return url === undefined ? { type: 'image-data', data: base64, mediaType } : { type: 'image-url', url };
  }
  return url === undefined
    ? { type: 'file-data', data: base64, mediaType, filename }
    : { type: 'file-url', url };
}

function writeResult({ id, name = 'unknown', content, isError, source }: Result): ToolResultPart {
  if (source) return asSent({ ...source, toolCallId: id, toolName: name });
  const output: Output = content.every((part) => part.kind === 'text')
    ? { type: isError ? 'error-text' : 'text', value: textOf(content, '\n') }
    : { type: 'content', value: content.map(writeOutputPart) };
  return { type: 'tool-result', toolCallId: id, toolName: name, output };
}

function writeReasoning({ vendor, text: thought, signature, encrypted, itemId }: Reasoning): ReplyPart {
  const part = { type: 'reasoning', text: thought } as const;
  if (vendor === 'openai') {
    return { ...part, providerOptions: { openai: { itemId, reasoningEncryptedContent: encrypted } } };
  }
  if (vendor !== 'anthropic') return part;
  return { ...part, providerOptions: { anthropic: signature ? { signature } : { redactedData: encrypted } } };
}

function writeReplyPart(part: Part): ReplyPart | undefined {
  switch (part.kind) {
    case 'text':
      return { ...linked(part), type: 'text', text: part.text };
    case 'reasoning':
      return part.source ? asSent(part.source) : writeReasoning(part);
    case 'call': {
      const input = parseJson(part.arguments);
      return { ...linked(part), type: 'tool-call', toolCallId: part.id, toolName: part.name, input };
    }
    case 'approval':
      return asSent({ ...part.source, toolCallId: part.callId });
    default:
      return part.source && asSent(part.source);
  }
}

function writeSignedPart(part: Part): ReplyPart[] {
  const written = writeReplyPart(part);
  return written ? [thoughtSignatures.addTo(written, part.thoughtSignature)] : [];
}

function write({ role, parts, source }: Entry): ModelMessage[] {
  const isOneText =
    parts.length <= 1 &&
    parts.every((part) => part.kind === 'text' && !part.source && !part.itemId && !part.thoughtSignature);
  if (role === 'tool') {
    const content = parts.map((part) =>
      part.kind === 'result' ? writeResult(part) : asSent<ToolResultPart>(part.source ?? {}),
    );
    return [{ ...source, role, content }];
  }
  if (role === 'system') return [{ ...source, role, content: textOf(parts, '\n') }];
  if (role === 'user') {
    const content = isOneText ? textOf(parts, '') : parts.flatMap((part) => writeContent(part) ?? []);
    return [{ ...source, role, content }];
  }
  const content = isOneText ? textOf(parts, '') : parts.flatMap(writeSignedPart);
  return [{ ...source, role, content }];
}

function withCacheMark(message: JsonObject): JsonObject {
  const anthropic = { ...optionsFor('anthropic', message), cacheControl: { type: 'ephemeral' } };
  return { ...message, providerOptions: { ...objectOf(message.providerOptions), anthropic } };
}

/** The Vercel AI SDK. Reads ModelMessage and UIMessage, and writes ModelMessage. It serves any vendor's models. */
export const aiSdk: Codec = {
  ...defaultTraits,
  resultsNameTheirTool: true,
  partsHaveKinds: true,
  schema,
  thoughtSignatures,
  // Anthropic's limit holds for the marks that Turnlog adds. Those in stored messages are left alone.
  cacheMarks: { ...cacheMarks, countIn: () => 0, addTo: withCacheMark },
  changedPrefixOptions: {
    anthropic: { thinking: { blockBinding: { prefixMismatchBehavior: 'drop_block' } } },
  },
  read,
  write,
  writeAttachment,
  keepsInReply: ({ source }) => source?.type === 'file',
  carriesReasoning({ source, vendor, text: thought, signature, encrypted, itemId }, modelVendor) {
    if (vendor && modelVendor && vendor !== modelVendor) return false;
    return Boolean(
      source ??
      (vendor === undefined || vendor === 'google'
        ? thought
        : vendor === 'openai'
          ? itemId
          : signature || encrypted),
    );
  },
  hasStrictRoles: (modelVendor) => modelVendor === 'anthropic',
  writeSetup,
  hostedLinkOf: ({ type, toolCallId: id }) =>
    typeof id === 'string' && (type === 'tool-call' || type === 'tool-result')
      ? { id, isResult: type === 'tool-result' }
      : undefined,
  isInputOnly: (json) => isUiMessage(objectOf(parseJson(json))),
};
