import { z } from 'zod';
import type { JsonObject } from '#contracts';
import { branchTo, newestLeaf, otherBranches } from './branch.js';
import type { History, HistoryMessage, LeftOut } from './history.js';
import { emptyMessages, reasoning } from './history.js';
import {
  isObject,
  listOf,
  optionalId,
  optionalText,
  optionalTime,
  parseRecord,
  roleAmong,
} from './record-fields.js';
import { Steps } from './steps.js';

const blockSchema = z.object({
  type: z.string(),
  text: optionalText,
  id: optionalText,
  tool_use_id: optionalText,
  name: optionalText,
  input: z.unknown().optional(),
  content: z.unknown().optional(),
  is_error: z.boolean().nullish(),
});

const messageSchema = z.object({
  uuid: optionalId,
  parent_message_uuid: optionalText,
  sender: roleAmong(['human', 'user', 'assistant']),
  created_at: optionalTime,
  text: optionalText,
  content: listOf(blockSchema),
  attachments: listOf(z.object({ file_name: optionalText, extracted_content: optionalText })),
  files: listOf(z.object({ file_name: optionalText })),
});

const conversationSchema = z.object({
  uuid: optionalId,
  name: optionalText,
  created_at: optionalTime,
  current_leaf_message_uuid: optionalText,
  chat_messages: listOf(messageSchema),
});

type Block = z.infer<typeof blockSchema>;
type ExportedMessage = z.infer<typeof messageSchema>;

export function readClaudeAi(record: JsonObject, leftOut: LeftOut): History {
  const conversation = parseRecord(conversationSchema, record);
  const branch = currentBranch(conversation.chat_messages, conversation.current_leaf_message_uuid);
  leftOut.add(otherBranches, conversation.chat_messages.length - branch.length);
  return {
    conversationId: conversation.uuid,
    metadata: { source: 'claude.ai', title: conversation.name || undefined },
    format: 'anthropic',
    startedAt: conversation.created_at,
    messages: branch.flatMap((exported, index) => messagesOf(exported, index, leftOut)),
  };
}

function currentBranch(all: ExportedMessage[], leafId: string | null | undefined): ExportedMessage[] {
  const byId = new Map(all.map((exported) => [exported.uuid, exported]));
  if (!all.some((exported) => byId.has(exported.parent_message_uuid ?? ''))) return all;
  const before = new Map(all.map((exported, index) => [exported, all[index - 1]]));
  const parentOf = (exported: ExportedMessage): ExportedMessage | undefined =>
    exported.parent_message_uuid === undefined
      ? before.get(exported)
      : byId.get(exported.parent_message_uuid ?? '');
  const leaf = byId.get(leafId ?? '') ?? newestLeaf(all, parentOf, (exported) => exported.created_at);
  return branchTo(leaf, parentOf);
}

function messagesOf(exported: ExportedMessage, index: number, leftOut: LeftOut): HistoryMessage[] {
  const speaker = exported.sender === 'assistant' ? 'assistant' : 'user';
  const steps = new Steps();
  const openCalls: { id: string; name: string }[] = [];
  let callCount = 0;
  const call = ({ id, name, input }: Block): void => {
    const made = { id: id || `toolu_${index + 1}_${++callCount}`, name: name ?? 'tool' };
    openCalls.push(made);
    steps.call(made.id, made.name, isObject(input) ? input : {});
  };
  const answer = (block: Block): void => {
    if (openCalls.length === 0) call({ ...block, id: block.tool_use_id });
    const at = openCalls.findIndex(({ id, name }) =>
      block.tool_use_id ? id === block.tool_use_id : name === block.name,
    );
    const [answered] = openCalls.splice(Math.max(at, 0), 1);
    steps.result(answered?.id, block.content, block.is_error);
  };

  for (const file of filesOf(exported)) steps.file(speaker, file.file_name, file.extracted_content);
  const hasText = exported.content.some(
    ({ type, text }) => text || type === 'tool_use' || type === 'thinking',
  );
  for (const block of hasText
    ? exported.content
    : [...exported.content, { type: 'text', text: exported.text }]) {
    if (block.type === 'tool_use') call(block);
    else if (block.type === 'tool_result') answer(block);
    else if (block.type === 'thinking') leftOut.add(reasoning);
    else if (block.text?.trim()) steps.text(speaker, block.text);
    else if (block.type !== 'text') leftOut.add(`blocks of the type ${block.type}`);
  }
  if (steps.isEmpty) leftOut.add(emptyMessages);
  return steps.messages({ sentAt: exported.created_at, sourceId: exported.uuid });
}

function filesOf({ attachments, files }: ExportedMessage): ExportedMessage['attachments'] {
  const attached = new Set(attachments.map(({ file_name: name }) => name));
  return [...attachments, ...files.filter((file) => !attached.has(file.file_name))];
}
