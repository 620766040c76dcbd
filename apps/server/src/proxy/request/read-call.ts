import type { IncomingMessage } from 'node:http';
import {
  exactMembers,
  invalidField,
  type JsonObject,
  JsonText,
  type Limits,
  readJson,
  writeJson,
} from '#contracts';
import { checkLimits } from '#memory';
import { isObject, type Message, parseMessage } from '#messages';
import { giveWay } from '#pacing';
import type { Provider } from '../../providers/provider.js';
import { readBody } from '../../rest/read-body.js';
import { type ProxyHeaders, readHeaders } from './read-headers.js';

/** Parsing pauses after so many characters, to let other requests run. */
const stepLength = 64 * 1024;

/** The system messages that belong to this request and not to the history, grouped by where they stood in it. */
export interface Instructions {
  readonly opening: readonly Message[];
  readonly beforeQuestion: readonly Message[];
  readonly closing: readonly Message[];
}

/** An app's request, taken apart. */
export interface ProxyCall extends ProxyHeaders {
  readonly provider: Provider;
  readonly fields: JsonObject;
  /** The same fields, each as the text that was sent. */
  readonly members: ReadonlyMap<string, JsonText>;
  readonly model: string | undefined;
  /** Every message of the request. */
  readonly sent: readonly Message[];
  /** Those of them that belong in the history. */
  readonly messages: readonly Message[];
  readonly instructions: Instructions;
  /** The start of the reply, if the provider allows that and the app has sent one. */
  readonly prefill: Message | undefined;
}

export async function readCall(
  request: IncomingMessage,
  provider: Provider,
  limits: Limits,
): Promise<ProxyCall> {
  const headers = readHeaders(request);
  const text = await readBody(request, limits.requestBytes);
  const fields = readJson(text, limits.jsonDepth);
  if (!isObject(fields)) throw invalidField('body', 'expected a JSON object.');
  const { format, messagesField, systemField } = provider;
  const { model, [messagesField]: given } = fields;
  checkLimits('resendMessages', { ...headers, messages: given }, limits);
  if (model != null && typeof model !== 'string') throw invalidField('model', 'expected a string.');

  const sent = await parseMessages(provider, given);
  const prefill = provider.allowsPrefill && sent.at(-1)?.role === 'assistant' ? sent.at(-1) : undefined;
  const split = splitInstructions(prefill ? sent.slice(0, -1) : sent);
  if (systemField && fields[systemField] != null) {
    const json = writeJson({ role: 'system', content: fields[systemField] });
    split.instructions.opening.unshift(parseMessage(format, json, [systemField]));
  }
  const members = exactMembers(text);
  return { ...headers, provider, fields, members, model: model || undefined, sent, ...split, prefill };
}

async function parseMessages({ format, messagesField }: Provider, given: unknown): Promise<Message[]> {
  if (!Array.isArray(given) || given.length === 0) {
    throw invalidField(messagesField, 'expected a list of at least one message.');
  }
  const messages: Message[] = [];
  let sincePause = 0;
  for (const [index, message] of given.entries()) {
    const { text } = JsonText.of(message);
    if ((sincePause += text.length) > stepLength) {
      await giveWay();
      sincePause = 0;
    }
    messages.push(parseMessage(format, text, [messagesField, index]));
  }
  return messages;
}

/**
 * Apps put what changes with each call, such as the time or retrieved text, at the start or around the latest question.
 * Those system messages are instructions. One that stands among the older turns is history.
 */
function splitInstructions(sent: readonly Message[]): {
  messages: Message[];
  instructions: Record<keyof Instructions, Message[]>;
} {
  const question = sent.findLastIndex(({ role }) => role === 'user');
  const lastReply = sent.findLastIndex(({ role }, index) => index < question && role === 'assistant');
  const messages: Message[] = [];
  const instructions: Record<keyof Instructions, Message[]> = {
    opening: [],
    beforeQuestion: [],
    closing: [],
  };
  for (const [index, message] of sent.entries()) {
    if (message.role !== 'system') messages.push(message);
    else if (messages.length === 0) instructions.opening.push(message);
    else if (index < lastReply) messages.push(message);
    else instructions[index < question ? 'beforeQuestion' : 'closing'].push(message);
  }
  return { messages, instructions };
}

export function allInstructions({ opening, beforeQuestion, closing }: Instructions): Message[] {
  return [...opening, ...beforeQuestion, ...closing];
}

/** Undefined if they hold no text. */
export function textOf(messages: readonly Message[]): string | undefined {
  return messages.flatMap(({ passages }) => passages.map(({ text }) => text)).join('\n\n') || undefined;
}
