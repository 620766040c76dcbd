import type { IncomingMessage } from 'node:http';
import { type JsonObject, JsonText, writeJson } from '#contracts';
import { type Message, objectOf, restoreMessage } from '#messages';
import type { RecordedRequest } from './history/record-request.js';
import { allInstructions, type ProxyCall, textOf } from './request/read-call.js';
import { headersForUpstream, type UpstreamRequest } from './upstream.js';

type Prompt = RecordedRequest['prompt'];

/** The app's request with the fitted prompt for its messages. Every other field stays the text that was sent. */
export function upstreamRequest(from: IncomingMessage, call: ProxyCall, prompt: Prompt): UpstreamRequest {
  const { provider, prefill } = call;
  const fields: JsonObject = Object.fromEntries(call.members);
  let messages = prompt.messages.map(({ text }) => text);
  if (textOf(allInstructions(call.instructions)) !== undefined)
    messages = withInstructionsAsSent(call, messages);
  else if (provider.systemField && prompt.system) fields[provider.systemField] = prompt.system;
  if (prefill) messages.push(prefill.json);

  const draft = { sentFields: call.fields, fields, messages, headers: headersForUpstream(from) };
  const request = provider.adjustRequest?.(draft, objectOf(prompt.providerOptions?.toJSON())) ?? draft;
  const list = new JsonText(`[${request.messages.join(',')}]`);
  return { headers: request.headers, body: writeJson({ ...request.fields, [provider.messagesField]: list }) };
}

/**
 * The prompt has the request's system messages joined into one. They go upstream as they came and where they stood,
 * which keeps their roles and cache marks, and keeps one that changes out of the prefix that the provider caches.
 */
function withInstructionsAsSent({ provider, instructions, sent }: ProxyCall, prompted: string[]): string[] {
  // Without a `systemField`, the joined one is the prompt's first message.
  const messages = provider.systemField ? prompted : prompted.slice(1);
  // The instructions also hold the content of the `systemField`, which must not become a message.
  const asSent = (list: readonly Message[]): string[] =>
    list.filter((message) => sent.includes(message)).map(({ json }) => json);
  const question =
    instructions.beforeQuestion.length > 0
      ? messages.findLastIndex((json) => restoreMessage(provider.format, json).role === 'user')
      : 0;
  return [
    ...asSent(instructions.opening),
    ...messages.slice(0, question),
    ...asSent(instructions.beforeQuestion),
    ...messages.slice(question),
    ...asSent(instructions.closing),
  ];
}
