import { z } from 'zod';
import type { JsonObject } from '#contracts';
import { tryParseJson } from '../../../terminal/text.js';
import { currentBranchOf, otherBranches } from '../branch.js';
import type { History, HistoryMessage, LeftOut } from '../history.js';
import { emptyMessages, failedReplies } from '../history.js';
import {
  anyObject,
  isObject,
  listOf,
  optionalId,
  optionalText,
  optionalTime,
  parseRecord,
  roleAmong,
} from '../record-fields.js';
import { Steps, withInstructions } from '../steps.js';
import { Reply } from './reply.js';

const fileSchema = z.object({
  type: optionalText,
  name: optionalText,
  url: optionalText,
  content_type: optionalText,
  content: optionalText.catch(undefined),
  // What `file` holds differs by version and by the kind of attachment.
  file: z
    .object({ data: z.object({ content: optionalText }) })
    .optional()
    .catch(undefined),
});

const partSchema = z.object({ text: optionalText, image_url: z.object({ url: z.string() }).nullish() });

const messageSchema = z.object({
  // Some versions save a reply without its role.
  role: roleAmong(['system', 'user', 'assistant']).default('assistant'),
  content: z.union([z.string(), z.array(partSchema)]).nullish(),
  output: z.array(anyObject).catch([]),
  merged: z.object({ content: optionalText }).nullish(),
  files: listOf(fileSchema),
  error: z.unknown().optional(),
});

/** Only a message on the current branch has to be more than this. */
const nodeSchema = z.looseObject({
  id: optionalId,
  parentId: z.union([z.null(), optionalId]).optional(),
  childrenIds: z.array(optionalId).catch([]),
  timestamp: optionalTime,
});

const chatSchema = z.object({
  id: optionalId,
  title: optionalText,
  timestamp: optionalTime,
  system: optionalText,
  params: z.object({ system: optionalText }).nullish(),
  history: z
    .object({ currentId: optionalId, messages: z.record(z.string(), nodeSchema).nullish() })
    .nullish(),
  messages: listOf(nodeSchema),
});

/** A row of Open WebUI's table of chats, which is what its exports hold, or a record around a plain list. */
const rowSchema = z.object({
  id: optionalId,
  conversationId: optionalId,
  userId: optionalId,
  conversation_id: optionalId,
  user_id: optionalId,
  metadata: anyObject.nullish(),
  title: optionalText,
  created_at: optionalTime,
});

/** Temporary chats have no id of their own. */
const placeholderId = /^(?:local|temporary)(?::|$)/;

/** An exported row, the chat in it, or a list of its messages. */
export function isOpenWebUiChat(record: JsonObject): boolean {
  const { history, messages } = chatIn(record);
  if (isObject(history) && isObject(history.messages)) return true;
  if (!Array.isArray(messages)) return false;
  if (!('messages' in record)) return true;
  if (!messages.every(isObject) || messages.some((message) => 'parts' in message)) return false;
  const isPlain = ({ content, role }: JsonObject): boolean => typeof content === 'string' && role !== 'tool';
  const has = (field: string): boolean => messages.some((message) => field in message);
  return has('childrenIds') || (has('parentId') && !has('tool_calls') && messages.every(isPlain));
}

export function readOpenWebUi(record: JsonObject, leftOut: LeftOut): History {
  const row = parseRecord(rowSchema, record);
  const inner = chatIn(record);
  const path = inner === record ? [] : ['chat'];
  const chat = parseRecord(chatSchema, inner, path);
  // `messages` is a copy of one branch, and is not kept up to date.
  const tree = Object.entries(chat.history?.messages ?? {});
  const saved =
    tree.length > 0
      ? tree.map(([id, node]) => ({ node, id, path: [...path, 'history', 'messages', id] }))
      : chat.messages.map((node, index) => ({ node, id: node.id, path: [...path, 'messages', index] }));
  // Some versions save a reply without its `parentId`. The question may still list it as a child.
  const listedBy = new Map(saved.flatMap(({ node, id }) => node.childrenIds.map((child) => [child, id])));
  const parentIdOf = ({ node, id }: (typeof saved)[number]): string | null | undefined =>
    node.parentId ?? listedBy.get(id) ?? (node.role === 'user' ? node.parentId : undefined);
  const branch = currentBranchOf(
    saved.map((one) => ({ ...one, parentId: parentIdOf(one), sentAt: one.node.timestamp })),
    chat.history?.currentId,
  );
  leftOut.add(otherBranches, saved.length - branch.length);
  const messages = branch.flatMap(({ node, id, sentAt, path: at }, index): HistoryMessage[] =>
    stepsOf(parseRecord(messageSchema, node, at), index, leftOut).messages({ sentAt, sourceId: id }),
  );
  const id = row.conversationId ?? row.conversation_id ?? row.id ?? chat.id;
  return {
    conversationId: placeholderId.test(id ?? '') ? undefined : id,
    userId: row.userId,
    metadata: {
      source: 'open-webui',
      title: row.title || chat.title || undefined,
      sourceUserId: row.user_id,
      ...row.metadata,
    },
    format: 'anthropic',
    startedAt: row.created_at ?? chat.timestamp,
    messages: withInstructions(chat.params?.system ?? chat.system, messages),
  };
}

function chatIn(record: JsonObject): JsonObject {
  // A dump of the database has the chat as JSON text.
  const chat = typeof record.chat === 'string' ? tryParseJson(record.chat) : record.chat;
  return isObject(chat) && ('history' in chat || 'messages' in chat) ? chat : record;
}

function stepsOf(message: z.infer<typeof messageSchema>, index: number, leftOut: LeftOut): Steps {
  const { role, content, output, merged, files, error } = message;
  const steps = new Steps('paragraphs');
  const parts = Array.isArray(content) ? content : [{ text: content }];
  if (role !== 'assistant') {
    addFiles(steps, role, files);
    for (const { text, image_url: image } of parts) {
      if (image) steps.image(role, undefined, image.url);
      else steps.text(role, text);
    }
  } else if (error !== true) {
    // Where `error` is just `true`, the content is the error's text.
    const reply = new Reply(steps, index, leftOut);
    if (!merged?.content) reply.addOutput(output);
    if (steps.isEmpty) reply.addContent(merged?.content || parts.map(({ text }) => text ?? '').join(''));
    addFiles(steps, role, files);
  }
  if (steps.isEmpty) leftOut.add(error ? failedReplies : emptyMessages);
  return steps;
}

function addFiles(
  steps: Steps,
  role: 'system' | 'user' | 'assistant',
  files: z.infer<typeof fileSchema>[],
): void {
  for (const { type, name, url, content_type: mediaType, content, file } of files) {
    if (type === 'image' || mediaType?.startsWith('image/')) steps.image(role, name, url);
    else steps.file(role, name, file?.data.content ?? content);
  }
}
