import { z } from 'zod';
import { type JsonObject, writeJson } from '#contracts';
import { branchTo, newestLeaf, otherBranches } from './branch.js';
import type { History, HistoryMessage, LeftOut } from './history.js';
import { isObject, listOf, optionalId, optionalText, optionalTime, parseRecord } from './history.js';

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
  sender: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(['human', 'user', 'assistant'])),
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

/** One reply of the export holds a whole tool loop, which the API spells as messages of alternating roles. */
function messagesOf(exported: ExportedMessage, index: number, leftOut: LeftOut): HistoryMessage[] {
  const speaker = exported.sender === 'assistant' ? 'assistant' : 'user';
  const steps: { role: string; content: JsonObject[] }[] = [];
  const add = (role: string, block: JsonObject): void => {
    const step = steps.at(-1);
    if (step?.role === role) step.content.push(block);
    else steps.push({ role, content: [block] });
  };
  const openCalls: { id: string; name: string }[] = [];
  let callCount = 0;
  const call = ({ id, name, input }: Block): void => {
    const made = { id: id || `toolu_${index + 1}_${++callCount}`, name: name ?? 'tool' };
    openCalls.push(made);
    add('assistant', { type: 'tool_use', ...made, input: isObject(input) ? input : {} });
  };
  const answer = (block: Block): void => {
    if (openCalls.length === 0) call({ ...block, id: block.tool_use_id });
    const at = openCalls.findIndex(({ id, name }) =>
      block.tool_use_id ? id === block.tool_use_id : name === block.name,
    );
    const [answered] = openCalls.splice(Math.max(at, 0), 1);
    const result = { tool_use_id: answered?.id, content: resultText(block.content) };
    add('user', { type: 'tool_result', ...result, is_error: block.is_error || undefined });
  };

  for (const block of fileBlocks(exported)) add(speaker, block);
  const hasText = exported.content.some(
    ({ type, text }) => text || type === 'tool_use' || type === 'thinking',
  );
  for (const block of hasText
    ? exported.content
    : [...exported.content, { type: 'text', text: exported.text }]) {
    if (block.type === 'tool_use') call(block);
    else if (block.type === 'tool_result') answer(block);
    else if (block.type === 'thinking') leftOut.add('pieces of reasoning');
    else if (block.text?.trim()) add(speaker, { type: 'text', text: block.text });
    else if (block.type !== 'text') leftOut.add(`blocks of the type ${block.type}`);
  }
  if (steps.length === 0) leftOut.add('empty messages');

  return steps.map(({ role, content }, step) => ({
    message: {
      role,
      content: content.length === 1 && content[0]?.type === 'text' ? content[0].text : content,
    },
    sentAt: exported.created_at,
    sourceId: exported.uuid && (step === 0 ? exported.uuid : `${exported.uuid}#${step + 1}`),
  }));
}

/** A file's text becomes a document, so that what it says is never taken for a rule of the user's. */
function fileBlocks({ attachments, files }: ExportedMessage): JsonObject[] {
  const attached = new Set(attachments.map(({ file_name: name }) => name));
  const all: ExportedMessage['attachments'] = [
    ...attachments,
    ...files.filter((file) => !attached.has(file.file_name)),
  ];
  return all.map(({ file_name: name, extracted_content: data }) =>
    data
      ? {
          type: 'document',
          source: { type: 'text', media_type: 'text/plain', data },
          title: name || undefined,
        }
      : { type: 'text', text: `[file: ${name || 'unnamed'}]` },
  );
}

function resultText(content: unknown): string {
  if (Array.isArray(content)) return content.map(resultText).join('\n');
  if (isObject(content) && content.type === 'text') return resultText(content.text);
  return typeof content === 'string' ? content : content == null ? '' : writeJson(content);
}
