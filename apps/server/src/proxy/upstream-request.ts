import type { IncomingMessage } from 'node:http';
import { type JsonObject, JsonText, writeJson } from '#contracts';
import { addTo } from '#conversation';
import { type Message, objectOf, restoreMessage } from '#messages';
import type { RecordedRequest } from './history/record-request.js';
import { instructionsTextOf, type ProxyCall } from './request/call.js';
import { headersForUpstream, type UpstreamRequest } from './upstream.js';

/** The app's request with the fitted prompt for its messages. Every other field stays the text that was sent. */
export function upstreamRequest(from: IncomingMessage, { call, prompt }: RecordedRequest): UpstreamRequest {
  const { provider, prefill } = call;
  const fields: JsonObject = Object.fromEntries(call.members);
  let messages = prompt.messages.map(({ text }) => text);
  if (instructionsTextOf(call) !== undefined && !needsJoinedInstructions(call)) {
    // The prompt has the instructions joined: as its `system`, or else as its first message.
    messages = withInstructionsAsSent(call, prompt.system ? messages : messages.slice(1));
  } else if (provider.systemField && (prompt.system || call.hasStrictTemplate)) {
    fields[provider.systemField] = prompt.system;
  }
  if (prefill) messages.push(prefill.json);

  const headers = { ...headersForUpstream(from), 'content-type': 'application/json' };
  const draft = { sentFields: call.fields, fields, messages, headers };
  const request = provider.adjustRequest?.(draft, objectOf(prompt.providerOptions?.toJSON())) ?? draft;
  const list = new JsonText(`[${request.messages.join(',')}]`);
  return { headers: request.headers, body: writeJson({ ...request.fields, [provider.messagesField]: list }) };
}

/** A strict template gets them as they were rendered, unless the request has just the one system message that it takes. */
function needsJoinedInstructions({
  hasStrictTemplate,
  takesSystemMessage,
  instructions,
}: ProxyCall): boolean {
  if (!hasStrictTemplate) return false;
  const { field, opening, beforeQuestion, closing } = instructions;
  const [first, ...others] = [...field, ...opening];
  const isAlone = first !== undefined && others.length + beforeQuestion.length + closing.length === 0;
  return !(takesSystemMessage && isAlone && first.entries[0]!.source?.role === 'system');
}

/**
 * The instructions go upstream as they came and where they stood, which keeps their roles and cache marks, and keeps
 * one that changes out of the prefix that the provider caches.
 */
function withInstructionsAsSent(
  { provider, instructions }: ProxyCall,
  prompted: readonly string[],
): string[] {
  const { opening, beforeQuestion, closing } = instructions;
  const lastIndexOf = (isSought: (message: Message) => boolean): number =>
    prompted.findLastIndex((json) => isSought(restoreMessage(provider.format, json)));
  const isQuestion = ({ role }: Message): boolean => role === 'user';
  /** By the index in the prompt that they go before. */
  const inserted = new Map<number, string[]>();

  for (const { json } of opening) addTo(inserted, 0, json);
  for (const { json } of beforeQuestion) addTo(inserted, Math.max(0, lastIndexOf(isQuestion)), json);
  for (const { message, follows } of closing) {
    const [result] = follows?.results ?? [];
    let at = -1;
    if (follows?.role === 'user') at = lastIndexOf(isQuestion);
    else if (result !== undefined) at = lastIndexOf(({ results }) => results.includes(result));
    addTo(inserted, at < 0 ? prompted.length : at + 1, message.json);
  }
  return [
    ...prompted.flatMap((json, index) => [...(inserted.get(index) ?? []), json]),
    ...(inserted.get(prompted.length) ?? []),
  ];
}
