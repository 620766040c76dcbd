import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  importLineSchema,
  invalidField,
  JsonText,
  type Limits,
  parseRequest,
  readJson,
  TurnlogError,
} from '#contracts';
import type { NewMessage } from '#conversation';
import { parseMessage } from '#messages';
import { checkLimits } from '../api/limits.js';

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
  if (typeof fields !== 'object' || fields === null || Array.isArray(fields)) {
    throw invalidField('line', 'expected a JSON object with conversationId and messages.');
  }
  return { ...fields };
}

export async function parseLine(fields: Record<string, unknown>, limits: Limits): Promise<ImportLine> {
  checkLimits(fields, limits);
  const line = parseRequest(importLineSchema, fields);
  const { conversationId, userId, metadata, format = 'openai', sentAt, sourceIds, offset = 0 } = line;
  const metadataText = metadata instanceof JsonText ? metadata.text : undefined;
  if (metadataText?.startsWith('{') === false) throw invalidField('metadata', 'expected a JSON object');
  for (const [name, list] of Object.entries({ sentAt, sourceIds })) {
    if (!Array.isArray(list) || list.length === line.messages.length) continue;
    throw invalidField(name, `has ${list.length} entries for ${line.messages.length} messages.`);
  }

  const messages: ImportedMessage[] = [];
  for (const texts of inSteps(line.messages, ({ text }) => text.length)) {
    for (const { text } of texts) {
      const index = messages.length;
      const path = ['messages', index];
      messages.push({
        message: parseMessage(format, text, path),
        path,
        sentAt: typeof sentAt === 'number' ? sentAt : sentAt?.[index],
        sourceId: sourceIds?.[index] ?? undefined,
        sourceIndex: offset + index,
      });
    }
    await nextTurn();
  }
  return { conversationId, userId, metadata: metadataText, offset, messages };
}

function inSteps<Item>(items: readonly Item[], lengthOf: (item: Item) => number): Item[][] {
  const steps: Item[][] = [];
  let characters = 0;
  for (const item of items) {
    const last = steps.at(-1);
    characters += lengthOf(item);
    if (last && last.length < step.messages && characters <= step.characters) last.push(item);
    else {
      steps.push([item]);
      characters = lengthOf(item);
    }
  }
  return steps;
}

export function messageSteps(messages: readonly ImportedMessage[]): ImportedMessage[][] {
  return inSteps(messages, ({ message }) => message.json.length);
}
