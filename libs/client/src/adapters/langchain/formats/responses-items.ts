import type { AIMessage } from '@langchain/core/messages';
import type { Block } from './chat.js';
import { customPart, type Part } from './parts.js';

// `@langchain/openai` keeps a reply of the Responses API as `response_metadata.output`, and sends that back as it is.
// Where that is missing, or the model has `zdrEnabled`, it uses `additional_kwargs`.

const callItemIds = '__openai_function_call_ids__';
const customCallItemIds = '__openai_custom_tool_call_ids__';

/** The reply's parts, or undefined if it has no output items or has been changed since they were made. */
export function partsOfOutput(reply: AIMessage, calls: readonly Part[]): Part[] | undefined {
  const { output } = reply.response_metadata as { output?: unknown };
  if (!Array.isArray(output) || output.length === 0) return undefined;
  const parts = (output as Block[]).flatMap((item) => partsOfItem(item, calls));
  const said = parts.map(({ type, text }) => (type === 'text' ? text : '')).join('');
  const { refusal = '' } = reply.additional_kwargs as { refusal?: string };
  const hasAllCalls = parts.filter(({ type }) => type === 'tool-call').length === calls.length;
  return hasAllCalls && said === reply.text + refusal ? parts : undefined;
}

function partsOfItem(item: Block, calls: readonly Part[]): Part[] {
  const itemId = item.id as string | undefined;
  if (item.type === 'reasoning') return reasoningParts(item);
  if (item.type === 'message') {
    const providerOptions = { openai: { itemId, phase: item.phase ?? undefined } };
    return (item.content as Block[]).map(({ text, refusal }) => ({
      type: 'text',
      text: text ?? refusal,
      providerOptions,
    }));
  }
  if (!/^(?:function|custom_tool|computer)_call$/.test(item.type)) return [customPart({ item })];
  const langchain = item.type === 'function_call' ? undefined : { itemType: item.type };
  return calls
    .filter(({ toolCallId }) => toolCallId === item.call_id)
    .map((call) => ({ ...call, providerOptions: { openai: { itemId }, langchain } }));
}

export function reasoningParts({ id, summary, encrypted_content }: Block): Part[] {
  const texts = ((summary ?? []) as Block[]).map(({ text }) => text);
  return (texts.length > 0 ? texts : ['']).map((text, index) => ({
    type: 'reasoning',
    text,
    providerOptions: {
      openai: {
        itemId: id as string,
        reasoningEncryptedContent: index === 0 ? (encrypted_content ?? undefined) : undefined,
      },
    },
  }));
}

export function callItemIdOf({ additional_kwargs: extra }: AIMessage, callId: string): string | undefined {
  return (extra[callItemIds] as Record<string, string> | undefined)?.[callId];
}

/** What a reply with these parts needs in `additional_kwargs` and in `response_metadata.output`. */
export function responsesFields(parts: readonly Part[]): { extra: object; output?: Block[] } {
  const items: Block[] = [];
  for (const item of parts.flatMap(itemOf)) {
    const last = items.at(-1);
    const list = item.type === 'message' ? 'content' : item.type === 'reasoning' ? 'summary' : undefined;
    if (!list || last?.type !== item.type || last.id !== item.id) items.push(item);
    else {
      last[list] = [last[list], item[list]].flat();
      last.encrypted_content ??= item.encrypted_content;
    }
  }
  if (items.every(({ id }) => id === undefined)) return { extra: {} };
  const idsOf = (type: string): object =>
    Object.fromEntries(items.filter((item) => item.type === type).map(({ call_id, id }) => [call_id, id]));
  const extra = {
    reasoning: items.findLast(({ type }) => type === 'reasoning'),
    [callItemIds]: idsOf('function_call'),
    [customCallItemIds]: idsOf('custom_tool_call'),
  };
  return { extra, output: items };
}

function itemOf(part: Part): Block[] {
  const { type, text, toolCallId: call_id, toolName: name, input } = part;
  const { openai: { itemId: id, phase, reasoningEncryptedContent } = {}, langchain } =
    part.providerOptions ?? {};
  if (type === 'text') {
    const content = [{ type: 'output_text', text, annotations: [] }];
    return [{ type: 'message', id, role: 'assistant', status: 'completed', phase, content }];
  }
  if (type === 'reasoning' && id !== undefined) {
    const summary = text ? [{ type: 'summary_text', text }] : [];
    return [{ type, id, summary, encrypted_content: reasoningEncryptedContent }];
  }
  if (type !== 'tool-call') return langchain?.item ? [langchain.item] : [];
  if (!langchain?.itemType)
    return [{ type: 'function_call', id, call_id, name, arguments: JSON.stringify(input) }];
  // The arguments of such a call are its item's own `input` or `action`.
  const own = langchain.itemType === 'custom_tool_call' ? { name } : { status: 'completed' };
  return [{ ...(input as object), type: langchain.itemType, id, call_id, ...own }];
}
