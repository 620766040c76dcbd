import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import type { Prompt } from './problems.js';

const plain = { disallowedSpecial: new Set<string>() };
const leastImageTokens = 1;

/** The o200k tokens of a text, by gpt-tokenizer. */
export function oracleTokens(text: string): number {
  return countTokens(text, plain);
}

function sum<T>(items: readonly T[] | null | undefined, tokensOf: (item: T) => number): number {
  return (items ?? []).reduce((total, item) => total + tokensOf(item), 0);
}

function texts(...values: unknown[]): number {
  return sum(values, (value) => (typeof value === 'string' ? oracleTokens(value) : 0));
}

function call(id: unknown, name: unknown, input: unknown): number {
  return 10 + texts(id, name, typeof input === 'string' ? input : JSON.stringify(input));
}

function content(value: any): number {
  if (value?.parts) return sum(value.parts, geminiPart);
  return Array.isArray(value) ? sum(value, part) : texts(value);
}

function output({ type, value, reason }: any): number {
  return type.endsWith('json') ? texts(JSON.stringify(value)) : content(value ?? reason);
}

function part(block: any): number {
  switch (block.type) {
    case 'tool_use':
      return call(block.id, block.name, block.input);
    case 'tool-call':
      return call(block.toolCallId, block.toolName, block.input);
    case 'tool_result':
      return texts(block.tool_use_id) + content(block.content);
    case 'tool-result':
      return texts(block.toolCallId, block.toolName) + output(block.output);
    default:
      if (/image|file|audio|document/.test(block.type)) return leastImageTokens;
      return texts(block.text, block.thinking, block.refusal);
  }
}

function geminiPart({
  text,
  functionCall,
  functionResponse,
  inlineData,
  fileData,
  thoughtSignature,
}: any): number {
  // A signature stands for thinking of about a token for every five of its characters.
  const thinking = Math.floor((thoughtSignature?.length ?? 0) / 5);
  if (functionCall) return thinking + call(functionCall.id, functionCall.name, functionCall.args ?? {});
  if (!functionResponse) return (inlineData ?? fileData) ? leastImageTokens : texts(text);
  const { id, name, response, parts } = functionResponse;
  const values = Object.values(response).map((value) =>
    typeof value === 'string' ? value : JSON.stringify(value),
  );
  return texts(id, name, ...values) + sum(parts, geminiPart);
}

function message(item: any): number {
  if (item.parts) return 4 + sum(item.parts, geminiPart);
  const calls = [
    ...(item.tool_calls ?? []),
    ...(item.function_call ? [{ function: item.function_call }] : []),
  ];
  return (
    4 +
    content(item.content) +
    content(item.output) +
    texts(
      item.tool_call_id,
      item.reasoning_content,
      ...(item.summary ?? []).map((summary: any) => summary.text),
    ) +
    (item.type === 'function_call' ? call(item.call_id, item.name, item.arguments) : texts(item.call_id)) +
    (item.role && item.name ? 1 + texts(item.name) : 0) +
    sum(calls, ({ id, function: body, custom }) =>
      call(id, (body ?? custom).name, body?.arguments ?? custom?.input),
    )
  );
}

/**
 * An independent count of a prompt in any format, by OpenAI's rule for messages. It is exact for text and
 * a floor for attachments and sealed data, so a prompt's own count is never below it.
 */
export function promptTokensOf({ messages, system }: Prompt): number {
  return 3 + sum(messages, message) + (system === undefined ? 0 : 4 + content(system));
}
