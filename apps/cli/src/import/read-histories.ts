import { createHash } from 'node:crypto';
import { type JsonObject, JsonText, TurnlogError, writeJson } from '#contracts';
import { type JsonRecord, jsonRecords, wholeFile } from './files/json-records.js';
import { aiStudioPromptsIn, isAiStudioReply, readAiStudio } from './formats/ai-studio.js';
import { readChatGpt } from './formats/chatgpt.js';
import { readClaudeAi } from './formats/claude-ai.js';
import { ClaudeCodeLog, isLogEntry } from './formats/claude-code.js';
import { RolloutFiles } from './files/rollout-files.js';
import { CodexLog, readCodexSession } from './formats/codex/rollout.js';
import type { History, LeftOut } from './formats/history.js';
import { isObject } from './formats/record-fields.js';
import {
  isLibreChatExport,
  isLibreChatMessage,
  libreChatConversationsIn,
  readLibreChat,
} from './formats/librechat.js';
import { isMessage, readContents, readMessageList } from './formats/message-list.js';
import { isOpenWebUiChat, readOpenWebUi } from './formats/open-webui/chat.js';
import { readSessions } from './formats/sessions.js';
import { readShareGpt } from './formats/sharegpt.js';
import { unsupportedRecord } from './formats/unsupported.js';

export type ReadResult = { readonly place: string } & (
  | { readonly history: History & { readonly conversationId: string } }
  | { readonly problem: string; readonly isSideFile?: boolean }
);

/** What some formats need beyond a file's content. */
export interface Surroundings {
  readonly fileName?: string;
  readonly rollouts?: RolloutFiles;
}

type Reader = (record: JsonObject, leftOut: LeftOut, fileName?: string) => History;

const unknownShape =
  'is not a conversation: expected `mapping` (ChatGPT), `chat_messages` (Claude.ai), `chat` (Open WebUI), ' +
  '`chunkedPrompt` (AI Studio), `conversations` (ShareGPT) or `messages`, a message, or a line of a Claude Code ' +
  'or Codex log.';

/** The conversations of one file, whatever its format. A bad record is reported, and the others are still read. */
export function readHistories(
  bytes: AsyncIterable<Buffer>,
  leftOut: LeftOut,
  surroundings?: Surroundings,
): AsyncGenerator<ReadResult> {
  return historiesIn(jsonRecords(bytes, isRecord), leftOut, surroundings);
}

/** The same, from the records of a file that was split by `isRecord`. */
export async function* historiesIn(
  records: AsyncIterable<JsonRecord>,
  leftOut: LeftOut,
  { fileName, rollouts = new RolloutFiles() }: Surroundings = {},
): AsyncGenerator<ReadResult> {
  const ids = new ContentIds();
  const claudeCode = new ClaudeCodeLog(leftOut);
  const codex = new CodexLog(leftOut);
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
  /** Undefined for a record of no known format. */
  const resultsOf = (place: string, value: unknown): ReadResult[] | undefined => {
    if (!isObject(value)) return undefined;
    const reader = readerOf(value);
    if (reader) return attempt(place, () => [reader(value, leftOut, fileName)]);
    if (isLogEntry(value)) return attempt(place, () => (claudeCode.add(value), []));
    if (codex.takes(value)) return attempt(place, () => (codex.add(value), []));
    if (!isMessage(value) && !isLibreChatMessage(value)) return undefined;
    looseMessages.push(value);
    return [];
  };

  let isFirst = true;
  let isUnsupportedFile = false;
  for await (const record of rollouts.withEarlierLines(records)) {
    const { place } = record;
    if ('problem' in record) yield record;
    for (const value of 'value' in record ? conversationsIn(record.value) : []) {
      const results = resultsOf(place, value);
      // A file of an unsupported kind is reported once, and not for each of its records.
      const unsupported = isFirst && !results ? unsupportedRecord(value) : undefined;
      if (unsupported) yield { place: wholeFile, ...unsupported };
      if (unsupported) isUnsupportedFile = true;
      isFirst = false;
      yield* results ?? (isUnsupportedFile ? [] : [{ place, problem: unknownShape }]);
    }
  }
  const titles = await rollouts.titles();
  yield* attempt(wholeFile, () => [...claudeCode.histories(), ...codex.histories(titles)]);
  if (looseMessages.length > 0)
    yield* conversationsIn(looseMessages).flatMap((value) => resultsOf(wholeFile, value) ?? []);
}

export function readerOf(value: unknown): Reader | undefined {
  if (!isObject(value)) return undefined;
  if ('mapping' in value) return readChatGpt;
  if ('chat_messages' in value) return readClaudeAi;
  if ('chunkedPrompt' in value) return readAiStudio;
  if (isLibreChatExport(value)) return readLibreChat;
  if (isOpenWebUiChat(value)) return readOpenWebUi;
  // Only the logs of Gemini CLI have this field, and their messages are in no provider's format.
  if ('messages' in value) return 'projectHash' in value ? undefined : readMessageList;
  if (Array.isArray(value.contents) && value.contents.some(isMessage)) return readContents;
  if (isObject(value.session) && Array.isArray(value.items)) return readCodexSession;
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
  if (isMessage(element) || isShareGptMessage(element) || isLibreChatMessage(element)) return false;
  if (list === 'sessions' && isObject(element) && !('id' in element || 'conversationId' in element))
    return false;
  return list === undefined || readerOf(element) !== undefined;
}

/** Most records are one conversation, and a bare list of messages is one too. */
function conversationsIn(value: unknown): unknown[] {
  if (isObject(value) && isObject(value.comparisonPrompt)) return aiStudioPromptsIn(value.comparisonPrompt);
  if (!Array.isArray(value)) return [value];
  if (value.some(isLibreChatMessage)) return libreChatConversationsIn(value);
  if (value.some(isAiStudioReply)) return [{ chunkedPrompt: { chunks: value } }];
  return [value.some(isShareGptMessage) ? { conversations: value } : { messages: value }];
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
