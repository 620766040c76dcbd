import type { JsonObject } from '#contracts';
import { Fields, isObject } from './fields.js';
import { mediaParts } from './media.js';
import type { JsonPath, Part } from './part.js';
import { citationParts, proseParts, readPart } from './read-part.js';
import { callParts } from './tool-parts.js';

export interface ReadableMessage {
  readonly role: string;
  /** The speaker's name, or that of the tool that answers. */
  readonly name?: string;
  /** The call that the whole message answers. */
  readonly callId?: string;
  readonly parts: readonly Part[];
}

/** A message of any format, as a person reads it. Only bookkeeping is left out: what is not known is kept as fields. */
export function readMessage(message: JsonObject): ReadableMessage {
  const { role, type, parts, content } = message;
  if (role != null || parts != null) return readWithRole(message, [], 'user');
  // An item of the Responses API, such as a call, has no role and is its own content.
  if (typeof type === 'string')
    return { role: /_(output|response)$/.test(type) ? 'tool' : 'assistant', parts: readPart(message, []) };
  return typeof content === 'string' || Array.isArray(content)
    ? readWithRole(message, [], 'user')
    : { role: 'model', parts: geminiResponseParts(message) };
}

function readWithRole(message: JsonObject, path: JsonPath, defaultRole: string): ReadableMessage {
  const fields = new Fields(message);
  if (message.type === 'message') fields.take('type');
  return {
    role: fields.takeString('role') || defaultRole,
    name: fields.takeString('name'),
    callId: fields.takeString('toolCallId'),
    parts: [
      ...proseParts('reasoning', fields.takeString('reasoningContent', 'reasoning')),
      ...['content', 'parts'].flatMap((field) => contentParts(fields.take(field), [...path, field])),
      ...proseParts('refusal', fields.takeString('refusal')),
      ...citationParts(fields),
      ...audioParts(fields.takeObject('audio')),
      ...[...fields.takeList('toolCalls'), fields.takeObject('functionCall')].flatMap((call) =>
        isObject(call) ? callParts(new Fields(call)) : readPart(call, []),
      ),
      ...fields.rest(),
    ],
  };
}

function contentParts(content: unknown, path: JsonPath): Part[] {
  if (!Array.isArray(content)) return readPart(content, path);
  return content.flatMap((part, index) => readPart(part, [...path, index]));
}

/** A spoken reply of Chat Completions. */
function audioParts(audio: JsonObject | undefined): Part[] {
  if (!audio) return [];
  const fields = new Fields(audio);
  return [...proseParts('transcript', fields.takeString('transcript')), ...mediaParts(fields, 'audio')];
}

/** Gemini's content may be stored inside its candidate or its whole response. The first candidate is the reply. */
function geminiResponseParts(message: JsonObject): Part[] {
  const response = new Fields(message);
  const [first, ...others] = response.takeList('candidates');
  const candidate = isObject(first) ? new Fields(first) : response;
  const path = candidate === response ? ['content'] : ['candidates', 0, 'content'];
  return [
    ...readWithRole(candidate.takeObject('content') ?? {}, path, 'model').parts,
    ...(candidate === response ? [] : candidate.rest()),
    ...others.map((value): Part => ({ kind: 'fields', label: 'other candidate', value })),
    ...response.rest(),
  ];
}
