import { importLineSchema, invalidField, JsonText, parseRequest, readJson, TurnlogError } from '#contracts';
import type { Limits } from '#contracts';
import type { NewMessage } from '#conversation';
import { isObject } from '#messages';
import { checkLimits } from '../core/index.js';
import { newMessages } from '../turns/new-messages.js';

/** One step of an import takes a few milliseconds, and other requests run between steps. */
const step = { messages: 64, characters: 64 * 1024 };

export interface ImportedMessage extends NewMessage {
  readonly sourceIndex: number;
}

export interface ImportLine {
  readonly conversationId: string;
  readonly userId?: string;
  /** JSON text. */
  readonly metadata?: string;
  readonly offset: number;
  readonly messages: readonly ImportedMessage[];
}

/** The fields of a line as they were sent, under the limits of a request. */
export function fieldsOf(text: string, { requestBytes, jsonDepth }: Limits): Record<string, unknown> {
  if (Buffer.byteLength(text) > requestBytes) {
    const detail = `line: is over ${requestBytes} bytes. Send the conversation in several lines, each with its offset.`;
    throw new TurnlogError('too_large', detail, { path: 'line' });
  }
  const fields = readJson(text.trim(), jsonDepth, 'line');
  if (isObject(fields)) return fields;
  throw invalidField('line', 'expected a JSON object with conversationId and messages.');
}

export async function parseLine(fields: Record<string, unknown>, limits: Limits): Promise<ImportLine> {
  checkLimits('importConversations', fields, limits);
  const line = parseRequest(importLineSchema, fields);
  const { conversationId, userId, metadata, offset = 0 } = line;
  const metadataText = metadata instanceof JsonText ? metadata.text : undefined;
  if (metadataText?.startsWith('{') === false) throw invalidField('metadata', 'expected a JSON object');
  const sent = await newMessages(line, { isResent: true });
  const messages = sent.map((message, index) => ({ ...message, sourceIndex: offset + index }));
  return { conversationId, userId, metadata: metadataText, offset, messages };
}

export function messageSteps(messages: readonly ImportedMessage[]): ImportedMessage[][] {
  const steps: ImportedMessage[][] = [];
  let characters = 0;
  for (const imported of messages) {
    const last = steps.at(-1);
    const { length } = imported.message.json;
    characters += length;
    if (last && last.length < step.messages && characters <= step.characters) last.push(imported);
    else {
      steps.push([imported]);
      characters = length;
    }
  }
  return steps;
}
