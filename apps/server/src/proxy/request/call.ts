import { writeJson } from '#contracts';
import { type Message, type ModelRules, objectOf, parseJson, restoreMessage } from '#messages';
import type { ProxyRequest } from './read-request.js';

/** The system messages that belong to this request and not to the history, grouped by where they stood in it. */
export interface Instructions {
  /** The content of the provider's `systemField`. */
  readonly field: readonly Message[];
  readonly opening: readonly Message[];
  readonly beforeQuestion: readonly Message[];
  /** Each with the message of the history that it followed, unless that is the last. */
  readonly closing: readonly { readonly message: Message; readonly follows?: Message }[];
}

/** An app's request, taken apart. */
export interface ProxyCall extends ProxyRequest {
  /** The messages that belong in the history. */
  readonly messages: readonly Message[];
  readonly instructions: Instructions;
  /** The start of the reply, if the provider allows that and the app has sent one. */
  readonly prefill: Message | undefined;
  /** Whether the model's chat template allows a system message only at the start, or none. */
  readonly hasStrictTemplate: boolean;
  readonly takesSystemMessage: boolean;
}

/** What is known of the conversation and the model. */
export interface CallFacts {
  readonly rules: ModelRules;
  readonly hasTurns: boolean;
  readonly storedInstructions: string | undefined;
}

/** `sent` is the request's messages, with its references resolved. */
export function callOf(request: ProxyRequest, sent: readonly Message[], facts: CallFacts): ProxyCall {
  const { systemMessages, alternatingRoles = false } = facts.rules;
  const hasStrictTemplate = alternatingRoles || systemMessages === 'first' || systemMessages === 'none';
  const end = request.provider.allowsPrefill
    ? sent.findLastIndex(({ role }) => role !== 'assistant') + 1
    : sent.length;
  const said = sent.slice(0, end);

  const firstSaid = said.findIndex((message) => !isInstruction(request, message));
  const leading = firstSaid < 0 ? said : said.slice(0, firstSaid);
  const opening = leading.filter((message) => !isUpdate(request, message, { ...facts, leading, said }));
  // A provider that keeps the history keeps these too. A strict template needs the renderer to mend them.
  const keepsLater = request.isChained || request.provider.keepsSystemMessages === true || hasStrictTemplate;
  const { messages, ...later } = splitLater(
    request,
    said.filter((message) => !opening.includes(message)),
    keepsLater,
  );
  const instructions = { field: request.system ? [request.system] : [], opening, ...later };
  const template = { hasStrictTemplate, takesSystemMessage: systemMessages !== 'none' };
  const call = { ...request, ...template, messages, instructions, prefill: asOne(sent.slice(end)) };
  return request.isChained ? withStoredInstructions(call, facts.storedInstructions) : call;
}

function isInstruction({ provider }: ProxyRequest, message: Message): boolean {
  const kind = provider.items?.kindOf(message);
  return message.role === 'system' || kind === 'setting' || kind === 'command';
}

/** Whether a system message at the start of the request goes on from the stored history, and does not open it. */
function isUpdate(
  request: ProxyRequest,
  message: Message,
  { hasTurns, storedInstructions, leading, said }: CallFacts & Record<'leading' | 'said', readonly Message[]>,
): boolean {
  if (request.provider.items?.kindOf(message) === 'command') return true;
  if (!hasTurns || request.history === 'whole') return false;
  if (request.isChained) return message.role === 'system' && textOf(leading) !== storedInstructions;
  const hasDirectives = message.isTurnScoped || message.changesSetup !== undefined;
  return hasDirectives && !said.some(({ role }) => role === 'assistant');
}

/**
 * Apps put what changes with each call, such as the time or retrieved text, around the latest question. Those system
 * messages are instructions, unless `keepsAll`. One that stands among the older turns is history.
 */
function splitLater(
  request: ProxyRequest,
  sent: readonly Message[],
  keepsAll: boolean,
): Pick<ProxyCall, 'messages'> & Pick<Instructions, 'beforeQuestion' | 'closing'> {
  const question = sent.findLastIndex(({ role }) => role === 'user');
  const isSaid = (message: Message): boolean => !isInstruction(request, message);
  const lastReply = sent.findLastIndex(
    (message, index) => index < question && message.role === 'assistant' && isSaid(message),
  );
  const lastSaid = sent.findLastIndex(isSaid);
  const messages: Message[] = [];
  const beforeQuestion: Message[] = [];
  const closing: Instructions['closing'][number][] = [];
  for (const [index, message] of sent.entries()) {
    const isCommand = request.provider.items?.kindOf(message) === 'command';
    if (!isCommand && (keepsAll || index < lastReply || isSaid(message))) messages.push(message);
    else if (index < question) beforeQuestion.push(message);
    else closing.push({ message, follows: index < lastSaid ? messages.at(-1) : undefined });
  }
  return { messages, beforeQuestion, closing };
}

/** The provider reads neighbouring assistant messages as one. An app sends several when a reply has paused twice. */
function asOne(replies: readonly Message[]): Message | undefined {
  if (replies.length <= 1) return replies[0];
  const content = replies.flatMap(({ json }) => {
    const own = objectOf(parseJson(json)).content;
    return typeof own === 'string' ? [{ type: 'text', text: own }] : own;
  });
  return restoreMessage(replies[0]!.format, writeJson({ role: 'assistant', content }));
}

/** A request's instructions replace the stored ones. This keeps those, where the request has no opening of its own. */
export function withStoredInstructions(call: ProxyCall, content: string | undefined): ProxyCall {
  const { instructions, provider, isChained } = call;
  const opening = [...(isChained ? [] : instructions.field), ...instructions.opening];
  const isReplaced = opening.some(({ role }) => role === 'system');
  if (!content || isReplaced || allInstructions(instructions).length === 0) return call;
  const stored = restoreMessage(provider.format, writeJson({ role: 'system', content }));
  return { ...call, instructions: { ...instructions, opening: [...instructions.opening, stored] } };
}

export function allInstructions({ field, opening, beforeQuestion, closing }: Instructions): Message[] {
  return [...field, ...opening, ...beforeQuestion, ...closing.map(({ message }) => message)];
}

/** All the instructions as one text, which is counted and recorded. One that is more than words counts as its JSON. */
export function instructionsTextOf({ instructions }: ProxyCall): string | undefined {
  const texts = allInstructions(instructions).flatMap((message) =>
    message.isWords && !message.changesSetup ? (textOf([message]) ?? []) : message.json,
  );
  return texts.join('\n\n') || undefined;
}

/** Undefined if they hold no text. */
export function textOf(messages: readonly Message[]): string | undefined {
  return messages.flatMap(({ passages }) => passages.map(({ text }) => text)).join('\n\n') || undefined;
}
