import type { AgentInputItem } from '@openai/agents';
import type { Gist } from '../overlap.js';

// The SDK's items are stored as the Responses items that it would send for them, with `providerData` spread out.
// An item that is neither a message, reasoning, a call nor a result is kept as it is.

export type StoredItem = Record<string, unknown>;

type Fields = Record<string, unknown> & { providerData?: Record<string, unknown> | undefined };

const resultTypes = new Set([
  'function_call_output',
  'computer_call_output',
  'shell_call_output',
  'apply_patch_call_output',
]);
const callTypes = new Set(['function_call', 'computer_call', 'shell_call', 'apply_patch_call']);

export function storedItem(item: AgentInputItem): StoredItem {
  const { providerData, callId, ...fields } = item as Fields;
  // Over Chat Completions, `function` repeats the call's name and arguments.
  const { function: _repeated, encryptedContent, ...extra } = providerData ?? {};
  const stored = { ...extra, ...fields, call_id: callId };
  if ('role' in item) return { ...stored, content: storedContent(item.content) };
  switch (item.type) {
    case 'reasoning': {
      const summary = item.content.map(({ text }) => ({ type: 'summary_text', text }));
      const encrypted = encryptedContent ?? extra.encrypted_content;
      return {
        ...stored,
        rawContent: undefined,
        content: item.rawContent,
        summary,
        encrypted_content: encrypted,
      };
    }
    case 'function_call_result':
      return { ...stored, type: 'function_call_output', name: undefined, output: storedOutput(item.output) };
    case 'computer_call_result':
      return {
        ...stored,
        type: 'computer_call_output',
        output: { type: item.output.type, image_url: item.output.data },
      };
    default:
      return callTypes.has(item.type) || resultTypes.has(item.type) ? stored : item;
  }
}

function storedOutput(output: string | Fields | Fields[]): unknown {
  if (typeof output === 'string' || Array.isArray(output)) return storedContent(output);
  return output.type === 'text'
    ? output.text
    : [storedPart({ ...output, type: `input_${String(output.type)}` })];
}

function storedContent(content: string | Fields[]): unknown {
  return typeof content === 'string' ? content : content.map(storedPart);
}

function storedPart({ providerData, ...part }: Fields): StoredItem {
  const { image, file, ...fields } = part;
  if (part.type !== 'input_image' && part.type !== 'input_file') return { ...providerData, ...part };
  const given = image ?? file;
  const source = (typeof given === 'string' ? { url: given } : { ...(given as object) }) as Partial<
    Record<string, string>
  >;
  const {
    data,
    mediaType = 'application/octet-stream',
    filename = fields.filename,
    id,
    fileId = id,
  } = source;
  const url = source.url ?? (data?.startsWith('data:') === false ? `data:${mediaType};base64,${data}` : data);
  const urlField = image ? 'image_url' : /^https?:/.test(url ?? '') ? 'file_url' : 'file_data';
  return { ...providerData, ...fields, [urlField]: url, file_id: fileId, filename };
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
      const content = ((summary ?? []) as StoredItem[]).map(({ text }) => ({ type: 'input_text', text }));
      return { ...gather(rest, 'id'), content, ...(rawContent != null && { rawContent }) };
    }
    case 'function_call':
      return { ...gather(fields, 'id', 'name', 'namespace', 'arguments', 'status', 'caller'), callId };
    case 'function_call_output': {
      const { output, ...rest } = fields;
      const result = {
        type: 'function_call_result',
        callId,
        name: toolName ?? callId,
        output: agentContent(output),
      };
      return { status: 'completed', ...gather(rest, 'id', 'namespace', 'status', 'caller'), ...result };
    }
    case 'computer_call_output': {
      const { output, ...rest } = fields;
      const screenshot = { type: 'computer_screenshot', data: (output as StoredItem).image_url };
      return { ...gather(rest, 'id'), type: 'computer_call_result', callId, output: screenshot };
    }
    default: {
      if (!callTypes.has(String(item.type)) && !resultTypes.has(String(item.type))) return item;
      const own = ['id', 'status', 'caller', 'action', 'actions', 'operation', 'output', 'maxOutputLength'];
      return { ...gather(fields, ...own), callId };
    }
  }
}

function agentMessage({ content, ...rest }: StoredItem): Fields {
  const message = gather(rest, 'id', 'role', 'status', 'phase');
  if (rest.role === 'user') return { ...message, content: agentContent(content) };
  const parts =
    typeof content === 'string' ? [{ type: 'output_text', text: content }] : (content as StoredItem[]);
  if (rest.role === 'assistant')
    return { type: 'message', status: 'completed', ...message, content: agentContent(parts) };
  return { ...message, role: 'system', content: parts.map(({ text }) => text).join('\n') };
}

function agentContent(content: unknown): unknown {
  if (!Array.isArray(content)) return content;
  return content.map(({ image_url, file_id: id, file_url: url, file_data, ...part }: StoredItem) => {
    const gathered = gather(
      part,
      'text',
      'refusal',
      'detail',
      'filename',
      'promptCacheBreakpoint',
      'audio',
      'format',
      'transcript',
      'image',
    );
    if (part.type === 'input_image') return { ...gathered, image: image_url ?? { id } };
    return part.type === 'input_file'
      ? { ...gathered, file: file_data ?? (url ? { url } : { id }) }
      : gathered;
  });
}

/** Keeps `type` and the named fields, and moves all others into `providerData`. */
function gather(fields: StoredItem, ...names: string[]): Fields {
  const isOwn = ([name]: [string, unknown]): boolean => name === 'type' || names.includes(name);
  const entries = Object.entries(fields);
  const others = entries.filter((entry) => !isOwn(entry));
  return {
    ...Object.fromEntries(entries.filter(isOwn)),
    ...(others.length > 0 && { providerData: Object.fromEntries(others) }),
  };
}

export function gistOf(item: StoredItem): Gist {
  const {
    type,
    role = resultTypes.has(String(type)) ? 'tool' : 'assistant',
    call_id: callId,
    content,
    id,
  } = item;
  return {
    role: String(role),
    key: JSON.stringify([callId ?? content ?? id]),
    endsTurn: item.role === 'assistant' && item.phase !== 'commentary',
  };
}
