import { z } from 'zod';
import { invalidField, type JsonObject, writeJson } from '#contracts';
import { tryParseJson } from '../../terminal/text.js';
import { branchTo, newestLeaf, otherBranches } from './branch.js';
import { callMessage, resultMessage } from './chat-calls.js';
import type { History, HistoryMessage, LeftOut } from './history.js';
import { emptyMessages, reasoning } from './history.js';
import { isObject, listOf, optionalId, optionalText, optionalTime, parseRecord } from './record-fields.js';

const conversationSchema = z.object({
  id: optionalId,
  conversation_id: optionalId,
  title: optionalText,
  create_time: optionalTime,
  current_node: optionalText,
  mapping: z.record(
    z.string(),
    z.object({ parent: optionalText, message: z.looseObject({ create_time: optionalTime }).nullish() }),
  ),
});

const messageSchema = z.object({
  id: optionalId,
  author: z.object({ role: z.string().trim().toLowerCase(), name: optionalText }),
  recipient: optionalText,
  content: z.looseObject({ content_type: optionalText, parts: listOf(z.unknown()) }).nullish(),
  metadata: z
    .object({
      is_visually_hidden_from_conversation: z.boolean().nullish(),
      attachments: listOf(z.object({ name: optionalText, mime_type: optionalText })),
    })
    .nullish(),
});

type ExportedMessage = z.infer<typeof messageSchema> & Omit<HistoryMessage, 'message'>;

const reasoningTypes = new Set(['thoughts', 'reasoning_recap']);
const textFields = [
  'title',
  'url',
  'text',
  'result',
  'summary',
  'content',
  'user_profile',
  'user_instructions',
];

export function readChatGpt(record: JsonObject, leftOut: LeftOut): History {
  const conversation = parseRecord(conversationSchema, record);
  const branch = currentBranch(conversation, leftOut);
  const context = branch.findLast(({ content }) => content?.content_type === 'user_editable_context');
  const shown = branch.filter(({ content, metadata }) => {
    const type = content?.content_type ?? '';
    const isHidden = metadata?.is_visually_hidden_from_conversation || type === 'user_editable_context';
    if (isHidden) leftOut.add('hidden messages');
    else if (reasoningTypes.has(type)) leftOut.add(reasoning);
    return !isHidden && !reasoningTypes.has(type);
  });
  return {
    conversationId: conversation.conversation_id ?? conversation.id,
    metadata: {
      source: 'chatgpt',
      title: conversation.title ?? undefined,
      customInstructions: context && textOf(context),
    },
    format: 'openai',
    startedAt: conversation.create_time,
    messages: chatMessages(shown, leftOut),
  };
}

function currentBranch(
  conversation: z.infer<typeof conversationSchema>,
  leftOut: LeftOut,
): ExportedMessage[] {
  const nodes = new Map(Object.entries(conversation.mapping));
  const known = (id: string | null | undefined): string | undefined =>
    id != null && nodes.has(id) ? id : undefined;
  const parentOf = (id: string): string | undefined => known(nodes.get(id)?.parent);
  const sentAt = (id: string): string | undefined => nodes.get(id)?.message?.create_time;
  const ids = [...nodes.keys()];
  const leaf = known(conversation.current_node) ?? newestLeaf(ids, parentOf, sentAt);
  const hasMessage = (id: string): boolean => nodes.get(id)?.message != null;
  const branch = branchTo(leaf, parentOf).filter(hasMessage);
  leftOut.add(otherBranches, ids.filter(hasMessage).length - branch.length);
  return branch.map((id) => {
    const exported = parseRecord(messageSchema, nodes.get(id)?.message, ['mapping', id, 'message']);
    return { ...exported, sentAt: sentAt(id), sourceId: exported.id ?? id };
  });
}

/** The export pairs a result with its call only by their order, so the ids of calls are made here. */
function chatMessages(branch: readonly ExportedMessage[], leftOut: LeftOut): HistoryMessage[] {
  const messages: (HistoryMessage & { message: JsonObject })[] = [];
  let openCall: string | undefined;
  const call = (
    { sentAt }: ExportedMessage,
    sourceId: string | undefined,
    tool: string,
    input: string,
  ): string => {
    const id = `call_${messages.length + 1}`;
    const text = isObject(tryParseJson(input)) ? input : JSON.stringify(input ? { input } : {});
    const name = tool.replaceAll(/[^\w-]/g, '_');
    messages.push({ message: callMessage([{ id, name, arguments: text }]), sentAt, sourceId });
    return id;
  };

  for (const exported of branch) {
    const { author, recipient, sentAt, sourceId } = exported;
    const content = textOf(exported);
    const previous = messages.at(-1)?.message;
    if (author.role === 'assistant' && recipient && recipient !== 'all') {
      openCall = call(exported, sourceId, recipient, content);
    } else if (content.trim() === '' && !(author.role === 'tool' && openCall)) {
      leftOut.add(emptyMessages);
    } else if (author.role === 'tool') {
      // A tool can answer in several messages, and can speak uncalled, as when it reads an upload.
      if (previous?.role === 'tool')
        previous.content = [previous.content, content].filter(Boolean).join('\n\n');
      else {
        const callId = openCall ?? call(exported, `${sourceId}#call`, author.name ?? 'tool', '');
        messages.push({ message: resultMessage(callId, content), sentAt, sourceId });
      }
      openCall = undefined;
    } else if (['system', 'developer', 'user', 'assistant'].includes(author.role)) {
      messages.push({ message: { role: author.role, content }, sentAt, sourceId });
      openCall = undefined;
    } else {
      throw invalidField(`message ${sourceId}`, `its author's role "${author.role}" is not known.`);
    }
  }
  return messages;
}

/** The export holds no file's content in its messages, so a label stands for each. */
function textOf({ content, metadata }: ExportedMessage): string {
  const { content_type: _type, parts = [], ...fields } = content ?? {};
  const hasImages = parts.some((part) => isObject(part) && part.content_type === 'image_asset_pointer');
  const files = (metadata?.attachments ?? [])
    .filter(({ mime_type: type }) => !(hasImages && type?.startsWith('image/')))
    .map(({ name }) => `[file: ${name ?? 'unnamed'}]`);
  const texts = parts.length > 0 ? parts.map(textOfPart) : [textOfFields(fields)];
  return [...files, ...texts].filter(Boolean).join('\n');
}

function textOfPart(part: unknown): string {
  if (!isObject(part)) return typeof part === 'string' ? withoutMarkers(part) : '';
  if (typeof part.text === 'string') return part.text;
  const medium = /image|audio|video/.exec(String(part.content_type))?.[0];
  if (!medium) return textOfFields(part);
  return typeof part.asset_pointer === 'string' ? `[${medium}: ${part.asset_pointer}]` : `[${medium}]`;
}

/** The page draws citations and widgets from markers in private-use characters. A name or a link is part of the sentence. */
function withoutMarkers(text: string): string {
  return text.replaceAll(/\uE200([^\uE200\uE201]*)\uE201/g, (_, marker: string) => {
    const [kind, label = '', target = ''] = marker.split('\uE202');
    if (kind === 'url') return target.startsWith('http') ? `[${label}](${target})` : label;
    if (kind === 'link_title') return label;
    if (kind !== 'entity') return '';
    const entity = tryParseJson(label);
    return Array.isArray(entity) && typeof entity[1] === 'string' ? entity[1] : label;
  });
}

/** New kinds of content appear unannounced. One with no known text field is kept as JSON. */
function textOfFields(fields: JsonObject): string {
  const texts = textFields.map((name) => fields[name]).filter((text) => typeof text === 'string');
  if (texts.length > 0) return texts.filter(Boolean).join('\n');
  return Object.values(fields).some(Boolean) ? writeJson(fields) : '';
}
