import { Buffer } from 'node:buffer';
import type { Format } from '#contracts';
import { counterFor, parseMessage, renderPrompt } from '../index.js';
import type { PromptItem, PromptRequest, TurnItem, TurnMessage } from '../index.js';
import { parsed } from './problems.js';

/** The formats that renderers 1 to 3 recorded prompts in. */
export const earlyFormats = ['openai', 'anthropic', 'openai-responses', 'ai-sdk'] as const;

export function messageOf(format: Format, value: unknown) {
  return parseMessage(format, JSON.stringify(value));
}

/** A PNG's header with the given size, filled up to `bytes`. */
export function pngBase64(width: number, height: number, bytes = 600): string {
  const png = Buffer.alloc(bytes, 'pixels');
  png.write('89504e470d0a1a0a0000000d49484452', 'hex');
  png.writeUInt32BE(width, 16);
  png.writeUInt32BE(height, 20);
  return png.toString('base64');
}

/** A turn whose message ids count from 1. `options` adds to the messages by their index. */
export function turnOf(
  format: Format,
  values: readonly unknown[],
  options: Record<number, Partial<TurnMessage>> = {},
): TurnItem {
  const messages = values.map((value, index) => ({
    message: messageOf(format, value),
    messageId: index + 1,
    ...options[index],
  }));
  return { kind: 'turn', messages };
}

/** Renders, and gives the prompt with its messages parsed and its adjustments by kind. */
export function render(
  format: Format,
  items: readonly PromptItem[],
  { model, ...request }: Partial<PromptRequest> & { model?: string } = {},
) {
  const prompt = renderPrompt({ format, counter: counterFor({ format, model }), items, ...request });
  return {
    ...prompt,
    ...parsed(prompt),
    model,
    texts: prompt.messages,
    kinds: prompt.adjustments.map(({ kind }) => kind),
  };
}

export const user = (content: unknown) => ({ role: 'user', content });
export const assistant = (content: unknown) => ({ role: 'assistant', content });
export const text = (value: string) => ({ type: 'text', text: value });

export const chatCall = (id: string, args = '{}', name = 'lookup') => ({
  id,
  type: 'function',
  function: { name, arguments: args },
});
export const chatCalls = (...ids: string[]) => ({
  ...assistant(null),
  tool_calls: ids.map((id) => chatCall(id)),
});
export const chatResult = (id: string, content: unknown = 'ok') => ({
  role: 'tool',
  tool_call_id: id,
  content,
});

export const thinking = (thought: string) => ({ type: 'thinking', thinking: thought, signature: 'c2lnbmVk' });
export const toolUse = (id: string, input: unknown = {}) => ({ type: 'tool_use', id, name: 'lookup', input });
export const toolResult = (id: string, content: unknown = 'ok') => ({
  type: 'tool_result',
  tool_use_id: id,
  content,
});
export const imageBlock = (data: string) => ({
  type: 'image',
  source: { type: 'base64', media_type: 'image/png', data },
});

export const reasoningItem = (id: string, summary = 'Plan.') => ({
  type: 'reasoning',
  id,
  summary: [{ type: 'summary_text', text: summary }],
  encrypted_content: 'c2VhbGVk',
});
export const callItem = (id: string, args = '{}') => ({
  type: 'function_call',
  id: `fc_${id}`,
  call_id: id,
  name: 'lookup',
  arguments: args,
});
export const outputItem = (id: string, output: unknown = 'ok') => ({
  type: 'function_call_output',
  call_id: id,
  output,
});

export const sdkCall = (id: string, input: unknown = {}) => ({
  type: 'tool-call',
  toolCallId: id,
  toolName: 'lookup',
  input,
});
export const sdkResult = (id: string, output: unknown = { type: 'text', value: 'ok' }) => ({
  type: 'tool-result',
  toolCallId: id,
  toolName: 'lookup',
  output,
});

export const geminiUser = (...parts: unknown[]) => ({ role: 'user', parts });
export const geminiModel = (...parts: unknown[]) => ({ role: 'model', parts });
/** A user's text as a prompt in this format has it. */
export const userIn = (format: Format, said: string) =>
  format === 'gemini' ? geminiUser({ text: said }) : user(said);
export const functionCall = (args: unknown = {}, id?: string, name = 'lookup') => ({
  functionCall: { id, name, args },
});
export const functionResponse = (response: unknown = { output: 'ok' }, id?: string, name = 'lookup') => ({
  functionResponse: { id, name, response },
});
