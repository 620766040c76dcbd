import { z } from 'zod';
import { type Format, formats, invalidField, type JsonObject } from '#contracts';
import type { History, HistoryMessage, LeftOut } from './history.js';
import { isObject, listOf, optionalId, optionalText, optionalTime, parseRecord } from './history.js';

const object = z.record(z.string(), z.unknown());

const listSchema = z.object({
  conversationId: optionalId,
  conversation_id: optionalId,
  id: optionalId,
  userId: optionalId,
  title: optionalText,
  metadata: object.nullish(),
  format: z.enum(formats).nullish(),
  system: z.union([z.string(), z.array(object)]).nullish(),
  tools: z.unknown().optional(),
  messages: z.array(object),
  sentAt: z.union([z.array(optionalTime), optionalTime]).optional(),
  sourceIds: listOf(optionalId),
  offset: z.int().min(0).optional(),
});

const timeFields = ['sentAt', 'createdAt', 'created_at', 'timestamp'];

/** `ownTypes` are the types of item or part that only this format has, by which a file's format is recognised. */
const fileTraits: Partial<Record<Format, { ownTypes?: RegExp; refusesMessageId?: true }>> = {
  openai: { refusesMessageId: true },
  anthropic: { ownTypes: /^(tool_use|tool_result|(redacted_)?thinking|document)$/, refusesMessageId: true },
  'openai-responses': { ownTypes: /^((in|out)put_text|input_(image|file)|\w+_call(_output)?)$/ },
  'ai-sdk': { ownTypes: /^tool-(call|result)$/ },
};

export function isMessage(value: unknown): value is JsonObject {
  if (!isObject(value)) return false;
  return (
    'role' in value || (typeof value.type === 'string' && /^reasoning$|_call(_output)?$/.test(value.type))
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
    messages: system ? [{ message: { role: 'system', content: system } }, ...read] : read,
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
    message,
    sentAt: parseRecord(optionalTime, time, [...path, timeField]),
    sourceId: parseRecord(optionalId, sent.id, [...path, 'id']),
  };
}

function formatOf(messages: readonly JsonObject[]): Format {
  if (messages.some(({ parts }) => Array.isArray(parts))) return 'ai-sdk';
  const pieces = messages.flatMap((message) => [message, message.content].flat()).filter(isObject);
  const image = pieces.find(({ type }) => type === 'image');
  const byImage = image && ('source' in image ? 'anthropic' : 'ai-sdk');
  const byType = formats.find((format) =>
    pieces.some(({ type }) => fileTraits[format]?.ownTypes?.test(String(type))),
  );
  return byType ?? byImage ?? 'openai';
}
