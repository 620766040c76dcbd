import { type JsonObject, JsonText, writeJson } from '#contracts';
import { leavingCacheMarksFor, type Message, objectOf, parseJson, restoreMessage } from '#messages';
import type { Asked } from './history/record-request.js';
import { allOf, type ProxyCall, textOf } from './request/read-call.js';

type Prompt = Asked['prompt'];

export interface UpstreamRequest {
  readonly body: string;
  /** Anthropic betas that this prompt needs. */
  readonly betas: readonly string[];
}

/** The app's request with the fitted prompt for its messages. Every other field stays the text that was sent. */
export function upstreamRequest(call: ProxyCall, prompt: Prompt): UpstreamRequest {
  const members = new Map<string, unknown>(call.members);
  let messages = withInstructions(call, prompt);
  let betas: string[] = [];

  if (call.provider.format === 'anthropic') {
    if (textOf(allOf(call.instructions)) === undefined && prompt.system) members.set('system', prompt.system);
    if (call.prefill) messages.push(call.prefill.json);
    if (messages.some((json) => json.includes('cache_control'))) {
      const values = ['system', 'tools'].map((name) => parseJson(writeJson(members.get(name))));
      const { cache_control } = call.fields;
      messages = leavingCacheMarksFor([...values.flat(), { cache_control }], messages);
    }
    const needed = objectOf(objectOf(prompt.providerOptions?.toJSON()).anthropic);
    const thinking: JsonObject = { type: 'adaptive', ...objectOf(call.fields.thinking) };
    if (needed.thinking && thinking.type !== 'disabled') {
      members.set('thinking', { ...objectOf(needed.thinking), ...thinking });
      betas = needed.betas as string[];
    }
  }
  members.set('messages', new JsonText(`[${messages.join(',')}]`));
  return { body: writeJson(Object.fromEntries(members)), betas };
}

/**
 * The prompt has the request's system messages as one text. They go upstream as they came and where they stood,
 * which keeps their roles and cache marks, and a changing one out of the cached prefix.
 */
function withInstructions({ provider: { format }, instructions, sent }: ProxyCall, prompt: Prompt): string[] {
  const messages = prompt.messages.map(({ text }) => text);
  if (textOf(allOf(instructions)) === undefined) return messages;
  if (format === 'openai') messages.shift();

  // Anthropic's `system` is among the instructions, and not among the messages.
  const asSent = (list: readonly Message[]): string[] =>
    list.filter((message) => sent.includes(message)).map(({ json }) => json);
  const question =
    instructions.beforeQuestion.length > 0
      ? messages.findLastIndex((json) => restoreMessage(format, json).role === 'user')
      : 0;
  return [
    ...asSent(instructions.opening),
    ...messages.slice(0, question),
    ...asSent(instructions.beforeQuestion),
    ...messages.slice(question),
    ...asSent(instructions.closing),
  ];
}
