import { z } from 'zod';
import { type Format, formats, invalidField, type JsonObject, systemMessageOf } from '#contracts';
import type { History, HistoryMessage, LeftOut } from './history.js';
import {
  anyObject,
  isObject,
  listOf,
  optionalId,
  optionalText,
  optionalTime,
  parseRecord,
} from './record-fields.js';

const listSchema = z.object({
  conversationId: optionalId,
  conversation_id: optionalId,
  id: optionalId,
  userId: optionalId,
  title: optionalText,
  metadata: anyObject.nullish(),
  format: z.enum(formats).nullish(),
  system: z.union([z.string(), z.array(anyObject), anyObject]).nullish(),
  tools: z.unknown().optional(),
  messages: z.array(anyObject),
  sentAt: z.union([z.array(optionalTime), optionalTime]).optional(),
  sourceIds: listOf(optionalId),
  offset: z.int().min(0).optional(),
});

const timeFields = ['sentAt', 'createdAt', 'created_at', 'timestamp'];

interface FileTraits {
  /** The types of item or part that only this format has, by which a file's format is recognised. */
  readonly ownTypes?: RegExp;
  readonly refusesMessageId?: true;
  /** Writes out a short form that an SDK takes and its API does not. */
  readonly expand?: (message: JsonObject) => JsonObject;
}

const fileTraits: Partial<Record<Format, FileTraits>> = {
  openai: { refusesMessageId: true },
  anthropic: { ownTypes: /^(tool_use|tool_result|(redacted_)?thinking|document)$/, refusesMessageId: true },
  'openai-responses': { ownTypes: /^((in|out)put_text|input_(image|file)|\w+_call(_output)?)$/ },
  'ai-sdk': { ownTypes: /^tool-(call|result)$/ },
  gemini: { expand: withTextParts },
};

/** Google's SDKs take a string for a text part, and for a content's whole list of parts. */
function withTextParts(message: JsonObject): JsonObject {
  const { content, ...others } = message;
  if (message.role === 'system' && message.parts === undefined)
    return withTextParts({ ...others, parts: content ?? [] });
  if (message.parts == null) return message;
  const parts = [message.parts].flat().map((part) => (typeof part === 'string' ? { text: part } : part));
  return { ...message, parts };
}

/** The body of a request to Gemini, which is also the shape of an example for tuning it. */
export function readContents({ contents, ...request }: JsonObject, leftOut: LeftOut): History {
  // REST has these beside the contents, and the SDKs under `config`.
  const { systemInstruction, system_instruction, tools } = isObject(request.config)
    ? request.config
    : request;
  return readMessageList(
    {
      ...request,
      format: 'gemini',
      messages: contents,
      system: systemInstruction ?? system_instruction,
      tools,
    },
    leftOut,
  );
}

export function isMessage(value: unknown): value is JsonObject {
  if (!isObject(value)) return false;
  return (
    'role' in value ||
    Array.isArray(value.parts) ||
    (typeof value.type === 'string' && /^reasoning$|_call(_output)?$/.test(value.type))
  );
}

/** A fine-tuning example, a bare list of messages, or a line as `POST /v1/imports` takes it. */
export function readMessageList(record: JsonObject, leftOut: LeftOut): History {
  const { messages, sentAt, sourceIds, system, title, tools, ...list } = parseRecord(listSchema, record);
  for (const [name, each] of Object.entries({ sentAt, sourceIds })) {
    if (Array.isArray(each) && each.length > 0 && each.length !== messages.length)
      throw invalidField(name, `has ${each.length} entries for ${messages.length} messages.`);
  }
  const format = list.format ?? formatOf(messages);
  const instructions = system ? [{ message: expanded(systemMessageOf(system), format) }] : [];
  const read = messages.map((message, index): HistoryMessage => {
    const own = readMessage(message, format, ['messages', index], leftOut);
    return {
      message: own.message,
      sentAt: (Array.isArray(sentAt) ? sentAt[index] : undefined) ?? own.sentAt,
      sourceId: sourceIds[index] ?? own.sourceId,
    };
  });
  const hasMetadata = list.metadata != null || title != null || tools != null;
  return {
    conversationId: list.conversationId ?? list.conversation_id ?? list.id,
    userId: list.userId,
    metadata: hasMetadata
      ? { title: title ?? undefined, tools: tools ?? undefined, ...list.metadata }
      : undefined,
    format,
    startedAt: Array.isArray(sentAt) ? undefined : sentAt,
    offset: list.offset,
    messages: [...instructions, ...read],
  };
}

/** A provider would refuse an app's own id, time and training weight, so they are taken off the message. */
function readMessage(
  sent: JsonObject,
  format: Format,
  path: PropertyKey[],
  leftOut: LeftOut,
): HistoryMessage {
  const timeField = timeFields.find((name) => sent[name] != null) ?? 'sentAt';
  const { weight, [timeField]: time, ...message } = sent;
  if (weight !== undefined) leftOut.add('training weights');
  if (typeof message.role === 'string') message.role = message.role.trim().toLowerCase();
  if (fileTraits[format]?.refusesMessageId) delete message.id;
  return {
    message: expanded(message, format),
    sentAt: parseRecord(optionalTime, time, [...path, timeField]),
    sourceId: parseRecord(optionalId, sent.id, [...path, 'id']),
  };
}

function expanded(message: JsonObject, format: Format): JsonObject {
  return fileTraits[format]?.expand?.(message) ?? message;
}

function formatOf(messages: readonly JsonObject[]): Format {
  // The parts of a UIMessage have types, and those of Gemini have none.
  const parts = messages.flatMap((message) => message.parts ?? []);
  if (parts.some((part) => !isObject(part) || !('type' in part))) return 'gemini';
  if (messages.some((message) => Array.isArray(message.parts))) return 'ai-sdk';
  const pieces = messages.flatMap((message) => [message, message.content].flat()).filter(isObject);
  const image = pieces.find(({ type }) => type === 'image');
  const byImage = image && ('source' in image ? 'anthropic' : 'ai-sdk');
  const byType = formats.find((format) =>
    pieces.some(({ type }) => fileTraits[format]?.ownTypes?.test(String(type))),
  );
  return byType ?? byImage ?? 'openai';
}
