import type { AgentInputItem } from '@openai/agents';
import type { Finish } from '#contracts';
import { type Fingerprint, textOfContent } from '../fingerprint.js';
import { requireJson, textOfData, unknownFileData } from '../storable.js';

// The SDK's items are stored as the Responses items that it would send for them, with `providerData` spread out.
// An item that is neither a message, reasoning, a call nor a result is kept as it is, and so is a part of an unknown type.

export type StoredItem = Record<string, unknown>;

type Fields = Record<string, unknown> & { providerData?: Record<string, unknown> | undefined };

const resultTypes = new Set([
  'function_call_output',
  'computer_call_output',
  'shell_call_output',
  'apply_patch_call_output',
]);
const callTypes = new Set(['function_call', 'computer_call', 'shell_call', 'apply_patch_call']);
const partType = /^(?:input_(?:text|image|file)|output_text|refusal|audio|image)$/;
const partFields = [
  'text',
  'refusal',
  'detail',
  'filename',
  'promptCacheBreakpoint',
  'audio',
  'format',
  'transcript',
  'image',
];

export function storedItem(item: AgentInputItem): StoredItem {
  return requireJson(responsesItem(item));
}

function responsesItem(item: AgentInputItem): StoredItem {
  const { providerData, callId, ...fields } = item as Fields;
  // Over Chat Completions, `function` repeats the call's name and arguments.
  const { function: _repeated, encryptedContent, ...extra } = providerData ?? {};
  const stored = { ...extra, ...fields, call_id: callId };
  if ('role' in item) return { ...stored, content: storedContent(item.content) };
  switch (item.type) {
    case 'reasoning': {
      const summary = item.content.map((part) => retyped(part, 'input_text', 'summary_text'));
      const encrypted_content = encryptedContent ?? extra.encrypted_content;
      return { ...stored, rawContent: undefined, content: item.rawContent, summary, encrypted_content };
    }
    case 'function_call_result':
      return { ...stored, type: 'function_call_output', name: undefined, output: storedOutput(item.output) };
    case 'computer_call_result':
      return { ...stored, type: 'computer_call_output', output: storedScreenshot(item.output) };
    case 'compaction':
      return { type: item.type, id: item.id, encrypted_content: item.encrypted_content };
    default:
      return callTypes.has(item.type) || resultTypes.has(item.type) ? stored : item;
  }
}

/** A part of reasoning differs between the SDK and the API only in its type. */
function retyped(part: Fields, from: string, to: string): Fields {
  return part.type === from ? { type: to, text: part.text } : part;
}

function storedScreenshot(output: Fields): StoredItem {
  const { type, data, providerData } = output;
  return type === 'computer_screenshot' ? { ...providerData, type, image_url: data } : output;
}

function storedOutput(output: string | Fields | Fields[]): unknown {
  if (typeof output === 'string' || Array.isArray(output)) return storedContent(output);
  if (output.type === 'text' && !output.providerData) return output.text;
  const type = String(output.type);
  return [storedPart(/^(?:text|image|file)$/.test(type) ? { ...output, type: `input_${type}` } : output)];
}

function storedContent(content: string | Fields[]): unknown {
  return typeof content === 'string' ? content : content.map(storedPart);
}

function storedPart(part: Fields): StoredItem {
  if (!partType.test(String(part.type))) return part;
  const { providerData, ...own } = part;
  const isAttachment = own.type === 'input_image' || own.type === 'input_file';
  return { ...providerData, ...(isAttachment ? storedAttachment(own) : own) };
}

function storedAttachment({ image, file, ...fields }: Fields): StoredItem {
  const given = image ?? file;
  if (given === undefined) return fields;
  const source = (typeof given === 'string' ? { url: given } : given) as Partial<Record<string, string>>;
  const { mediaType = 'application/octet-stream', filename = fields.filename, id, fileId = id } = source;
  const data = textOfData(source.data);
  const url = source.url ?? (data?.startsWith('data:') === false ? `data:${mediaType};base64,${data}` : data);
  if (url === undefined && fileId === undefined) throw unknownFileData(String(fields.type));
  const urlField = image ? 'image_url' : /^https?:/.test(url ?? '') ? 'file_url' : 'file_data';
  return { ...fields, [urlField]: url, file_id: fileId, filename };
}

export function agentItems(items: readonly StoredItem[]): AgentInputItem[] {
  // The SDK wants a result to name its tool, and the Responses API names it only in the call.
  const names = new Map<unknown, unknown>();
  return items.map((item) => {
    if (item.type === 'function_call') names.set(item.call_id, item.name);
    return agentItem(item, names.get(item.call_id)) as AgentInputItem;
  });
}

function agentItem(item: StoredItem, toolName: unknown): Fields {
  const { call_id: callId, ...fields } = item;
  if (item.role !== undefined) return agentMessage(item);
  switch (item.type) {
    case 'reasoning': {
      const { summary, content: rawContent, ...rest } = item;
      const content = ((summary ?? []) as Fields[]).map((part) =>
        retyped(part, 'summary_text', 'input_text'),
      );
      return { ...withProviderData(rest, 'id'), content, ...(rawContent != null && { rawContent }) };
    }
    case 'function_call':
      return {
        ...withProviderData(fields, 'id', 'name', 'namespace', 'arguments', 'status', 'caller'),
        callId,
      };
    case 'function_call_output': {
      const { output, ...rest } = fields;
      const own = withProviderData(rest, 'id', 'namespace', 'status', 'caller');
      const result = { callId, name: toolName ?? callId, output: agentContent(output) };
      return { status: 'completed', ...own, type: 'function_call_result', ...result };
    }
    case 'computer_call_output': {
      const { output, ...rest } = fields;
      const screenshot = agentScreenshot(output as StoredItem);
      return { ...withProviderData(rest, 'id'), type: 'computer_call_result', callId, output: screenshot };
    }
    default: {
      if (!callTypes.has(String(item.type)) && !resultTypes.has(String(item.type))) return item;
      const own = ['id', 'status', 'caller', 'action', 'actions', 'operation', 'output', 'maxOutputLength'];
      return { ...withProviderData(fields, ...own), callId };
    }
  }
}

function agentMessage({ content, ...rest }: StoredItem): Fields {
  const message = withProviderData(rest, 'id', 'role', 'status', 'phase');
  if (rest.role === 'user') return { ...message, content: agentContent(content) };
  const parts =
    typeof content === 'string' ? [{ type: 'output_text', text: content }] : (content as StoredItem[]);
  if (rest.role === 'assistant')
    return { type: 'message', status: 'completed', ...message, content: agentContent(parts) };
  return { ...message, role: 'system', content: parts.map(({ text }) => text).join('\n') };
}

function agentScreenshot(output: StoredItem): Fields {
  const { image_url: data, ...fields } = output;
  return output.type === 'computer_screenshot' ? { ...withProviderData(fields), data } : output;
}

function agentContent(content: unknown): unknown {
  return Array.isArray(content) ? content.map(agentPart) : content;
}

function agentPart(stored: StoredItem): Fields {
  if (!partType.test(String(stored.type))) return stored;
  const { image_url, file_id: id, file_url: url, file_data, ...part } = stored;
  const converted = withProviderData(part, ...partFields);
  if (part.type === 'input_image') return { ...converted, image: image_url ?? { id } };
  return part.type === 'input_file'
    ? { ...converted, file: file_data ?? (url ? { url } : { id }) }
    : converted;
}

/** Keeps `type` and the named fields, and moves all others into `providerData`. */
function withProviderData(fields: StoredItem, ...names: string[]): Fields {
  const isOwn = ([name]: [string, unknown]): boolean => name === 'type' || names.includes(name);
  const entries = Object.entries(fields);
  const others = entries.filter((entry) => !isOwn(entry));
  return {
    ...Object.fromEntries(entries.filter(isOwn)),
    ...(others.length > 0 && { providerData: Object.fromEntries(others) }),
  };
}

export function fingerprintOf(item: StoredItem): Fingerprint {
  const { type, call_id: callId, content, id } = item;
  const { role = resultTypes.has(String(type)) ? 'tool' : 'assistant' } = item;
  return {
    role: String(role),
    key: JSON.stringify([callId ?? content ?? id]),
    text: callId === undefined && content !== undefined ? textOfContent(content) : undefined,
    // A compaction item is last only where it was made between two runs.
    endsTurn: type === 'compaction' || (item.role === 'assistant' && item.phase !== 'commentary'),
  };
}

export function finishOf(items: readonly StoredItem[]): Finish {
  const last = items.findLast((item) => fingerprintOf(item).role === 'assistant');
  return last?.status === 'incomplete' ? 'stopped' : 'complete';
}
