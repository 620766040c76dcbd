import { z } from 'zod';
import { type JsonObject, writeJson } from '#contracts';
import { emptyMessages, reasoning } from '../history.js';
import { listOf, optionalText, parseRecord } from '../record-fields.js';

const partSchema = z.object({
  type: z.string(),
  text: optionalText,
  image_url: optionalText,
  detail: optionalText,
});

const messageSchema = z.object({
  role: z.string().trim().toLowerCase(),
  content: z.union([z.string().transform((text) => [{ type: 'text', text }]), z.array(partSchema)]),
  phase: optionalText,
  internal_chat_message_metadata_passthrough: z.object({ content_item_kinds: listOf(z.string()) }).nullish(),
});

const call = { call_id: z.string(), name: z.string(), namespace: z.string().optional().catch(undefined) };
const functionCallSchema = z.object({ ...call, arguments: z.string() });
const customCallSchema = z.object({ ...call, input: z.string() });
const outputSchema = z.object({
  call_id: z.string(),
  output: z.union([
    z.string(),
    z.array(partSchema),
    z.object({ content: z.string() }).transform(({ content }) => content),
  ]),
});

type Part = z.infer<typeof partSchema>;

const ownNotes = "instructions and notes of Codex's own";

/** The elements that Codex sends in the user's name. */
const contextTags = [
  'environment_context',
  'user_instructions',
  'user_shell_command',
  'user_action',
  'turn_aborted',
  'skill',
  'subagent_notification',
  'recommended_plugins',
  'hook_prompt',
  'goal_context',
  'codex_internal_context',
  'external_\\w+',
];
const contextElement = new RegExp(`^<(${contextTags.join('|')})[\\s>][^]*</\\1>$`, 'i');
const contextOpenings = [
  /^# AGENTS\.md instructions\b[^]*<\/INSTRUCTIONS>$/,
  /^Warning: (?:apply_patch was requested via|The maximum number of unified exec|Your account was flagged)/,
];
/** Newer versions say what each part of a message is. These kinds are, or may be, the user's. */
const usersKind = /^(?:user\.(?!goal)|images\.|audio\.|unknown$|$)/;
const labels = new Map([
  ['input_image', '[image]'],
  ['input_audio', '[audio]'],
]);
const imageTag = /^(?:<image(?:\sname=[^\n]*)?>|<\/image>)$/;
/** The IDE extension puts its open tabs and the selection above what was typed. */
const ideContext = /^\s*# Context from my IDE setup:[^]*?\n## My request(?: for Codex)?:\s*/;

/**
 * A logged item as the Responses API takes it, or the name under which it counts as left out.
 * Reasoning is encrypted for the account that made it, and the API refuses an item's id without its reasoning, so
 * both are left out.
 */
export function responsesItemOf(item: JsonObject): JsonObject | string {
  const { type = 'message' } = item;
  switch (type) {
    case 'message':
      return messageOf(parseRecord(messageSchema, item));
    case 'function_call':
      return { type, ...parseRecord(functionCallSchema, item) };
    case 'custom_tool_call':
      return { type, ...parseRecord(customCallSchema, item) };
    case 'local_shell_call':
      // Codex answers it with a `function_call_output`.
      return responsesItemOf({
        type: 'function_call',
        call_id: item.call_id ?? item.id,
        name: 'shell',
        arguments: writeJson(item.action),
      });
    case 'function_call_output':
    case 'custom_tool_call_output': {
      if (item.call_id == null) return ownNotes;
      const { call_id: callId, output } = parseRecord(outputSchema, item);
      return { type, call_id: callId, output: typeof output === 'string' ? output : inputOf(output) };
    }
    case 'image_generation_call':
      return {
        role: 'assistant',
        content: typeof item.revised_prompt === 'string' ? `[image: ${item.revised_prompt}]` : '[image]',
      };
    default:
      return type === 'reasoning' ? reasoning : `items of the type ${String(type)}`;
  }
}

function messageOf(message: z.infer<typeof messageSchema>): JsonObject | string {
  const { role, phase } = message;
  const parts: Part[] = message.content;
  if (role === 'assistant') {
    const content = parts.map(({ text }) => text ?? '').join('');
    return content.trim() ? { role, content, phase: phase ?? undefined } : emptyMessages;
  }
  const kinds = message.internal_chat_message_metadata_passthrough?.content_item_kinds ?? [];
  const isTyped = ({ text }: Part, index: number): boolean => {
    const kind = kinds.length === parts.length ? kinds[index]! : '';
    return usersKind.test(kind) && (kind.startsWith('user.') || !isContext(text?.trim() ?? ''));
  };
  const typed = role === 'user' ? parts.filter(isTyped) : [];
  if (typed.length === 0) return ownNotes;
  const content = inputOf(typed.map((part) => ({ ...part, text: part.text?.replace(ideContext, '') })));
  return content === '' ? emptyMessages : { role, content };
}

function isContext(text: string): boolean {
  return contextElement.test(text) || contextOpenings.some((opening) => opening.test(text));
}

function inputOf(parts: readonly Part[]): string | JsonObject[] {
  const input = parts.flatMap<JsonObject & { text?: string }>(({ type, text, image_url: url, detail }) => {
    if (url)
      return {
        type: 'input_image',
        image_url: url,
        detail: detail === 'low' || detail === 'high' ? detail : 'auto',
      };
    const said = text ?? labels.get(type);
    return said?.trim() && !imageTag.test(said) ? { type: 'input_text', text: said } : [];
  });
  return input.length > 1 || input[0]?.type === 'input_image' ? input : (input[0]?.text ?? '');
}
