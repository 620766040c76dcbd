import { modelMessageSchema } from 'ai';
import type { Format } from '#contracts';
import { checkGemini, checkGeminiElsewhere } from './gemini-problems.js';
import { checkAnthropicOrder, checkChatTemplate } from './order-problems.js';

/** A prompt, with its messages and `system` parsed. */
export interface Prompt {
  readonly messages: readonly any[];
  readonly system?: unknown;
  /** The model that it is sent to, where rules differ by model. */
  readonly model?: string;
}

/** Parses the JSON texts of a rendered prompt. */
export function parsed(prompt: { readonly messages: readonly string[]; readonly system?: string }): Prompt {
  return {
    messages: prompt.messages.map((json) => JSON.parse(json)),
    system: prompt.system === undefined ? undefined : JSON.parse(prompt.system),
  };
}

/** What a provider checks of a request. It shares no code with the library that it judges. */
export class Inspection {
  readonly problems: string[] = [];
  readonly pending = new Set<string>();
  readonly #ids = new Set<string>();
  at = '';

  constructor(readonly model = '') {}

  require(holds: unknown, problem: string) {
    if (!holds) this.problems.push(`${this.at}: ${problem}`);
  }

  text(text: unknown) {
    this.require(typeof text === 'string' && text.trim() !== '', 'blank text');
  }

  call(id: string, name: string, input: unknown, longestId: number) {
    const isValid = /^[A-Za-z0-9_-]+$/.test(id ?? '') && id.length <= longestId;
    this.require(isValid || (id && /gemma|qwen|kimi|deepseek|llama/i.test(this.model)), `bad call id ${id}`);
    this.require(/^[A-Za-z0-9_-]{1,64}$/.test(name ?? ''), `bad tool name ${name}`);
    this.require(!this.#ids.has(id), `repeated call id ${id}`);
    this.require(typeof input === 'object' && input !== null && !Array.isArray(input), 'malformed arguments');
    this.#ids.add(id);
    this.pending.add(id);
  }

  result(id: string) {
    this.require(this.pending.delete(id), `result ${id} has no call`);
  }

  settle() {
    for (const id of this.pending) this.require(false, `call ${id} has no result`);
    this.pending.clear();
  }

  each(messages: readonly any[], check: (message: any, index: number) => void) {
    messages.forEach((message, index) => {
      this.at = `messages[${index}]`;
      check(message, index);
    });
    this.settle();
  }
}

function valueOf(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

function partsOf(content: any, type = 'text'): any[] {
  return typeof content === 'string' ? [{ type, text: content }] : (content ?? []);
}

function checkChat({ messages }: Prompt, check: Inspection) {
  const allowed: Record<string, string[]> = {
    system: ['text'],
    developer: ['text'],
    user: ['text', 'image_url', 'input_audio', 'file'],
    assistant: ['text', 'refusal'],
    tool: ['text'],
    function: ['text'],
  };
  check.each(messages, (message) => {
    const { role, content, tool_calls: calls, function_call: oldCall } = message;
    const isResult = role === 'tool' || role === 'function';
    check.require(role in allowed, `unknown role ${role}`);
    if (isResult) check.result(role === 'tool' ? message.tool_call_id : `function ${message.name}`);
    else check.settle();

    check.require(content != null || calls || oldCall || role === 'function', 'no content');
    check.require(!Array.isArray(content) || content.length > 0, 'no parts');
    const mayBeEmpty = content === '' && (isResult || calls || oldCall);
    for (const part of mayBeEmpty ? [] : partsOf(content)) {
      check.require(allowed[role]?.includes(part.type), `${part.type} in a ${role} message`);
      if (part.type === 'text') check.text(part.text);
    }

    if (oldCall) check.pending.add(`function ${oldCall.name}`);
    check.require(calls == null || (calls.length >= 1 && calls.length <= 128), 'not 1 to 128 calls');
    for (const call of calls ?? []) {
      check.require(call.type === 'function' || call.type === 'custom', 'call without a type');
      if (call.type === 'custom') check.call(call.id, call.custom.name, {}, 40);
      else check.call(call.id, call.function.name, valueOf(call.function.arguments), 40);
    }
  });
}

function checkAnthropicBlock(block: any, role: string, check: Inspection) {
  const isThinking = block.type === 'thinking' || block.type === 'redacted_thinking';
  check.require(
    !/^(image_url|input_|output_|tool-|reasoning|file$)/.test(block.type),
    `foreign ${block.type}`,
  );
  check.require(role === 'assistant' || !(isThinking || block.type === 'tool_use'), `user ${block.type}`);
  check.require(
    role === 'user' || !/^(tool_result|image|document)$/.test(block.type),
    `assistant ${block.type}`,
  );
  if (block.type === 'text') check.text(block.text);
  if (isThinking) check.require((block.signature || block.data) && !block.cache_control, 'bad thinking');
  if (block.type === 'tool_use') check.call(block.id, block.name, block.input, Infinity);
  if (block.type === 'image' && block.source.type === 'base64') {
    check.require(/^image\/(jpeg|png|gif|webp)$/.test(block.source.media_type), 'bad image type');
  }
  if (block.type === 'tool_result' && block.content !== '') {
    for (const inner of partsOf(block.content)) checkAnthropicBlock(inner, role, check);
  }
}

function checkAnthropic({ messages, system }: Prompt, check: Inspection) {
  for (const block of partsOf(system)) check.text(block.text);
  const blocks = messages.flatMap((message) => partsOf(message.content));
  const compactions = blocks.filter((block) => block.type === 'compaction');
  check.require(
    compactions.length <= 1 && (compactions[0] ?? blocks[0]) === blocks[0],
    'compaction not first',
  );
  const first = messages.find(({ role }) => role !== 'system');
  check.require(first?.role === 'user' || compactions.length > 0, 'does not start with the user');
  const nested = blocks.flatMap((block) => (block.type === 'tool_result' ? partsOf(block.content) : []));
  const marked = [...partsOf(system), ...blocks, ...nested].filter((block) => block.cache_control);
  check.require(marked.length <= 4, 'over four cache breakpoints');

  check.each(messages, ({ role, content, ...others }) => {
    check.require(['user', 'assistant', 'system'].includes(role), `role ${role}`);
    const allowed = role === 'system' ? ['clear_at', 'output_config'] : [];
    const extra = Object.keys(others).filter((field) => !allowed.includes(field));
    check.require(extra.length === 0, `extra fields ${extra.join()}`);
    const own = partsOf(content);
    check.require(own.length > 0 || others.output_config, 'no content');
    check.require(!String(own.at(-1)?.type).endsWith('thinking'), 'ends with thinking');
    const leading = own.findIndex((block) => block.type !== 'tool_result');
    for (const [index, block] of own.entries()) {
      if (index === leading) check.settle();
      if (block.type === 'tool_result') check.result(block.tool_use_id);
      checkAnthropicBlock(block, role, check);
    }
    if (leading < 0) check.settle();
  });
}

function checkResponses({ messages }: Prompt, check: Inspection) {
  const callTypes = new Map<string, string>();
  check.each(messages, (item, index) => {
    const type: string = item.type ?? 'message';
    if (type === 'message') {
      check.require(['system', 'developer', 'user', 'assistant'].includes(item.role), `role ${item.role}`);
      if (item.role !== 'assistant') check.settle();
      const kinds = item.role === 'assistant' ? /^(output_text|refusal)$/ : /^input_(text|image|file)$/;
      const parts = partsOf(item.content, item.role === 'assistant' ? 'output_text' : 'input_text');
      check.require(parts.length > 0, 'no content');
      for (const part of parts) {
        check.require(kinds.test(part.type), `${part.type} in a ${item.role} message`);
        if (part.type.endsWith('_text')) check.text(part.text);
      }
    } else if (type === 'reasoning') {
      const next = messages[index + 1];
      check.require(item.id, 'reasoning without an id');
      const follows =
        next && (next.role ?? 'assistant') === 'assistant' && !String(next.type).endsWith('_output');
      check.require(follows, 'reasoning without its following item');
    } else if (type.endsWith('_call_output')) {
      check.result(item.call_id);
      check.require(type === `${callTypes.get(item.call_id)}_output`, `${type} answers another kind of call`);
    } else if (item.call_id !== undefined) {
      callTypes.set(item.call_id, type);
      check.call(
        item.call_id,
        item.name ?? type,
        type === 'function_call' ? valueOf(item.arguments) : {},
        64,
      );
    }
  });
}

function checkAiSdk({ messages }: Prompt, check: Inspection) {
  const approvals = new Map<string, string>();
  check.each(messages, (message, index) => {
    check.require(modelMessageSchema.safeParse(message).success, 'not a ModelMessage');
    if (message.role !== 'tool') check.settle();
    const parts = partsOf(message.content);
    check.require(parts.length > 0, 'no content');
    const isDirective = message.role === 'system' && message.providerOptions?.anthropic;
    for (const part of parts) {
      if (part.type === 'text' && !isDirective) check.text(part.text);
      if (part.type === 'tool-call' && !part.providerExecuted) {
        check.call(part.toolCallId, part.toolName, part.input, 64);
      }
      if (part.type === 'tool-result' && message.role === 'tool') check.result(part.toolCallId);
      if (part.type === 'tool-approval-request') approvals.set(part.approvalId, part.toolCallId);
      if (part.type === 'tool-approval-response')
        check.require(approvals.has(part.approvalId), 'stray approval');
    }
    // The SDK itself runs a call whose approval ends the prompt.
    if (messages.slice(index + 1).length > 0) return;
    for (const part of parts) check.pending.delete(approvals.get(part.approvalId) ?? '');
  });
}

const checks = {
  openai: checkChat,
  anthropic: checkAnthropic,
  'openai-responses': checkResponses,
  'ai-sdk': checkAiSdk,
  gemini: checkGemini,
};

/** What the format's provider would refuse in a prompt. Empty when it is valid. */
export function problemsOf(format: Format, prompt: Prompt): string[] {
  const check = new Inspection(prompt.model);
  check.require(prompt.messages.length > 0, 'no messages');
  check.require(
    ['anthropic', 'gemini'].includes(format) || prompt.system === undefined,
    'a separate system prompt',
  );
  JSON.stringify(prompt, (key, value) => {
    check.require(
      !/\p{Surrogate}/u.test(typeof value === 'string' ? `${key} ${value}` : key),
      'lone surrogate',
    );
    return value;
  });
  checks[format](prompt, check);
  if (format === 'anthropic') checkAnthropicOrder(prompt, check);
  if (format === 'openai') checkChatTemplate(prompt, check);
  if (format === 'openai' || format === 'ai-sdk') checkGeminiElsewhere(prompt, check);
  return check.problems;
}
