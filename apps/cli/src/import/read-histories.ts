import { createHash } from 'node:crypto';
import { type JsonObject, JsonText, TurnlogError, writeJson } from '#contracts';
import { type JsonRecord, jsonRecords } from './files/json-records.js';
import { readChatGpt } from './formats/chatgpt.js';
import { readClaudeAi } from './formats/claude-ai.js';
import { ClaudeCodeLog, isLogEntry } from './formats/claude-code.js';
import { type History, isObject, type LeftOut } from './formats/history.js';
import { isMessage, readContents, readMessageList } from './formats/message-list.js';
import { readSessions } from './formats/sessions.js';
import { readShareGpt } from './formats/sharegpt.js';

export type ReadResult = { readonly place: string } & (
  { readonly history: History & { readonly conversationId: string } } | { readonly problem: string }
);

type Reader = (record: JsonObject, leftOut: LeftOut) => History;

const unknownShape =
  'is not a conversation: expected `mapping` (ChatGPT), `chat_messages` (Claude.ai), `conversations` (ShareGPT) ' +
  'or `messages`, a message, or a line of a Claude Code log.';
export const wholeFile = 'whole file';

/** The conversations of one file, whatever its format. A bad record is reported, and the others are still read. */
export function readHistories(bytes: AsyncIterable<Buffer>, leftOut: LeftOut): AsyncGenerator<ReadResult> {
  return historiesIn(jsonRecords(bytes, isRecord), leftOut);
}

/** The same, from the records of a file that was split by `isRecord`. */
export async function* historiesIn(
  records: AsyncIterable<JsonRecord>,
  leftOut: LeftOut,
): AsyncGenerator<ReadResult> {
  const ids = new ContentIds();
  const log = new ClaudeCodeLog(leftOut);
  const looseMessages: unknown[] = [];
  const attempt = (place: string, read: () => History[]): ReadResult[] => {
    try {
      return read().map((history) => ({
        place,
        history: { ...history, conversationId: history.conversationId ?? ids.next(history) },
      }));
    } catch (error) {
      if (error instanceof RangeError) return [{ place, problem: 'is nested too deeply.' }];
      if (error instanceof TurnlogError) return [{ place, problem: error.message }];
      throw error;
    }
  };

  for await (const record of records) {
    if ('problem' in record) {
      yield record;
      continue;
    }
    const { place } = record;
    const value = Array.isArray(record.value) ? asRecord(record.value) : record.value;
    const reader = readerOf(value);
    if (reader) yield* attempt(place, () => [reader(value as JsonObject, leftOut)]);
    else if (isLogEntry(value)) yield* attempt(place, () => (log.add(value), []));
    else if (isMessage(value)) looseMessages.push(value);
    else yield { place, problem: unknownShape };
  }
  yield* attempt(wholeFile, () => log.histories());
  if (looseMessages.length > 0)
    yield* attempt(wholeFile, () => [readMessageList({ messages: looseMessages }, leftOut)]);
}

export function readerOf(value: unknown): Reader | undefined {
  if (!isObject(value)) return undefined;
  if ('mapping' in value) return readChatGpt;
  if ('chat_messages' in value) return readClaudeAi;
  if ('messages' in value) return readMessageList;
  if (Array.isArray(value.contents) && value.contents.some(isMessage)) return readContents;
  if (Array.isArray(value.sessions) && value.sessions.every(isSession)) return readSessions;
  if (!Array.isArray(value.conversations)) return undefined;
  if (!value.conversations.some(isMessage)) return readShareGpt;
  return (record, leftOut) => readMessageList({ ...record, messages: record.conversations }, leftOut);
}

function isShareGptMessage(value: unknown): boolean {
  return isObject(value) && 'from' in value && 'value' in value;
}

function isSession(value: unknown): boolean {
  return isObject(value) && 'messages' in value;
}

/** A list of `sessions` is the parts of one conversation, unless its elements have ids of their own. */
export function isRecord(element: unknown, list: string | undefined): boolean {
  if (isMessage(element) || isShareGptMessage(element)) return false;
  if (list === 'sessions' && isObject(element) && !('id' in element || 'conversationId' in element))
    return false;
  return list === undefined || readerOf(element) !== undefined;
}

function asRecord(list: unknown[]): JsonObject {
  return list.some(isShareGptMessage) ? { conversations: list } : { messages: list };
}

/** Ids for conversations that have none. They depend on what is said, never on how or where it is saved. */
class ContentIds {
  private readonly seen = new Map<string, number>();

  next({ messages, metadata, userId, startedAt }: History): string {
    const hash = createHash('sha256');
    for (const part of [{ metadata, userId, startedAt }, ...messages]) hash.update(writeJson(sorted(part)));
    const id = `import-${hash.digest('hex').slice(0, 24)}`;
    const count = (this.seen.get(id) ?? 0) + 1;
    this.seen.set(id, count);
    return count === 1 ? id : `${id}-${count}`;
  }
}

function sorted(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sorted);
  if (!isObject(value) || value instanceof JsonText) return value;
  const names = Object.keys(value).sort();
  return Object.fromEntries(names.map((name) => [name, sorted(value[name])]));
}
