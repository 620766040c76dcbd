import { z } from 'zod';
import type { JsonObject } from '#contracts';
import { currentBranchOf, type Linked, otherBranches } from './branch.js';
import type { History, LeftOut } from './history.js';
import { emptyMessages, failedReplies, reasoning } from './history.js';
import {
  anyObject,
  isObject,
  listOf,
  optionalId,
  optionalText,
  optionalTime,
  parseRecord,
} from './record-fields.js';
import { Steps, withInstructions } from './steps.js';

const conversationSchema = z.object({
  conversationId: optionalId,
  title: optionalText,
  options: z.object({ promptPrefix: optionalText, system: optionalText }).nullish(),
  messages: listOf(anyObject),
  messagesTree: listOf(anyObject),
});

const nodeSchema = z.object({
  messageId: optionalId,
  parentMessageId: optionalId,
  conversationId: optionalId,
  // A dump of LibreChat's MongoDB wraps each time in an object.
  createdAt: z.preprocess((time) => (isObject(time) ? time.$date : time), optionalTime).optional(),
  children: listOf(anyObject),
});

const additions = {
  files: listOf(z.object({ filename: optionalText, type: optionalText, text: optionalText })),
  quotes: listOf(z.string()),
};

/** Agents save `name` and `args`. The Assistants API has a field for each type of call. */
const callSchema = z.object({
  id: optionalText,
  type: optionalText,
  name: optionalText,
  args: z.unknown().optional(),
  output: z.unknown().optional(),
  function: z.looseObject({ name: optionalText }).nullish(),
  code_interpreter: anyObject.nullish(),
});

const partSchema = z.object({
  type: optionalText,
  text: z.union([z.string(), z.object({ value: optionalText }).transform(({ value }) => value)]).nullish(),
  tool_call: callSchema.nullish(),
  image_file: z.object({ filename: optionalText }).nullish(),
  image_url: z.object({ url: optionalText }).nullish().catch(undefined),
  steer: optionalText,
  ...additions,
});

const messageSchema = z.object({
  isCreatedByUser: z.boolean().nullish(),
  sender: optionalText,
  text: optionalText,
  content: listOf(partSchema.nullable()),
  error: z.unknown().optional(),
  ...additions,
});

type Part = z.infer<typeof partSchema>;

interface Node extends Linked {
  readonly conversationId?: string;
  readonly saved: JsonObject;
}

const noParent = '00000000-0000-0000-0000-000000000000';
const thinkingBlock = /^\s*:::thinking\b[^]*?(?:\n:::\s*|$)/;
/** The page draws citations from private-use characters, which models also write as escapes. */
const citationMarker = /(?:\uE202|\\ue202)turn\d+[a-z]+\d+|[\uE200-\uE206]|\\ue20[0-6]/g;

export function isLibreChatMessage(value: unknown): value is JsonObject {
  return isObject(value) && 'messageId' in value && ('isCreatedByUser' in value || 'sender' in value);
}

export function isLibreChatExport({ messages, messagesTree }: JsonObject): boolean {
  return Array.isArray(messagesTree) || (Array.isArray(messages) && messages.some(isLibreChatMessage));
}

/** A bare list of messages, as a dump of the database is, may mix many conversations. */
export function libreChatConversationsIn(messages: readonly unknown[]): JsonObject[] {
  const byId = new Map<unknown, unknown[]>();
  for (const message of messages) {
    const id = isObject(message) ? message.conversationId : undefined;
    if (!byId.has(id)) byId.set(id, []);
    byId.get(id)!.push(message);
  }
  return Array.from(byId.values(), (some) => ({ messages: some }));
}

export function readLibreChat(record: JsonObject, leftOut: LeftOut): History {
  const { conversationId, title, options, messages, messagesTree } = parseRecord(conversationSchema, record);
  const nodes = flattened([...messagesTree, ...messages]);
  const branch = currentBranchOf(nodes);
  leftOut.add(otherBranches, nodes.length - branch.length);
  const said = branch.flatMap(({ saved, id, sentAt }, index) => {
    const message = parseRecord(messageSchema, saved, [`message ${id}`]);
    return stepsOf(message, index, leftOut).messages({ sentAt, sourceId: id });
  });
  return {
    // The page calls a chat "new" until it has been reloaded.
    conversationId: [conversationId, branch.at(-1)?.conversationId].find((id) => id && id !== 'new'),
    metadata: { source: 'librechat', title: title || undefined },
    format: 'anthropic',
    messages: withInstructions(options?.promptPrefix || options?.system, said),
  };
}

/** A recursive export nests each message in its parent, so a long chat is too deep for a recursive function. */
function flattened(roots: readonly JsonObject[]): Node[] {
  const nodes: Node[] = [];
  const rest: { saved: JsonObject; nestedIn?: string }[] = roots.map((saved) => ({ saved })).reverse();
  for (let next = rest.pop(); next; next = rest.pop()) {
    const { saved, nestedIn } = next;
    const node = parseRecord(nodeSchema, saved, [`message ${nodes.length + 1}`]);
    const { messageId: id, conversationId, createdAt: sentAt } = node;
    const parentId = nestedIn ?? node.parentMessageId;
    nodes.push({ id, conversationId, sentAt, saved, parentId: parentId === noParent ? null : parentId });
    for (const child of node.children.toReversed()) rest.push({ saved: child, nestedIn: id });
  }
  return nodes;
}

function stepsOf(message: z.infer<typeof messageSchema>, index: number, leftOut: LeftOut): Steps {
  const { isCreatedByUser, sender, text, error } = message;
  const role = (isCreatedByUser ?? sender?.trim().toLowerCase() === 'user') ? 'user' : 'assistant';
  const steps = new Steps('paragraphs');
  const parts = message.content.filter((part) => part !== null);
  const addText = (said: string | null | undefined): void => {
    if (role === 'user') return steps.text(role, said);
    if (thinkingBlock.test(said ?? '')) leftOut.add(reasoning);
    steps.text(role, said?.replace(thinkingBlock, '').replaceAll(citationMarker, ''));
  };

  addFilesAndQuotes(steps, role, message);
  for (const [at, part] of parts.entries()) {
    if (part.type === 'text') addText(part.text);
    else if (part.type === 'think') leftOut.add(reasoning);
    else if (part.tool_call) addCall(steps, part.tool_call, `call_${index + 1}_${at + 1}`);
    else if (part.image_file || part.image_url)
      steps.image(role, part.image_file?.filename, part.image_url?.url);
    else if (part.type === 'steer') {
      // What the user typed while the agent was working.
      addFilesAndQuotes(steps, 'user', part);
      steps.text('user', part.steer);
    } else leftOut.add(`blocks of the type ${part.type}`);
  }
  // Beside parts, `text` is a copy of theirs. In a failed reply it is the error.
  const hasTextPart = parts.some((part) => part.type === 'text' && part.text?.trim());
  if (!hasTextPart && (role === 'user' || !error)) addText(text);
  if (steps.isEmpty) leftOut.add(error ? failedReplies : emptyMessages);
  return steps;
}

function addFilesAndQuotes(
  steps: Steps,
  role: 'user' | 'assistant',
  { files, quotes }: Pick<Part, 'files' | 'quotes'>,
): void {
  for (const { filename, type, text } of files) {
    if (type?.startsWith('image/') && !text) steps.image(role, filename);
    else steps.file(role, filename, text);
  }
  for (const quote of quotes) steps.text(role, quote.replaceAll(/^/gm, '> '));
}

function addCall(steps: Steps, call: z.infer<typeof callSchema>, madeId: string): void {
  const { function: named, code_interpreter: code } = call;
  const id = call.id || madeId;
  steps.call(
    id,
    call.name || named?.name || call.type || 'tool',
    call.args ?? named?.arguments ?? code?.input,
  );
  steps.result(id, call.output ?? named?.output ?? code?.outputs);
}
