import type { IncomingMessage } from 'node:http';
import {
  exactElements,
  exactMembers,
  invalidField,
  type JsonObject,
  JsonText,
  type Limits,
  readJson,
  writeJson,
} from '#contracts';
import { checkLimits } from '#memory';
import { isObject, type Message, objectOf, parseJson, parseMessage } from '#messages';
import { giveWay } from '#pacing';
import type { Provider } from '../../providers/provider.js';
import { readBody } from '../../rest/read-body.js';
import { isOptionKey, type OptionSources, type ProxyOptions, readOptions } from './options.js';

/** Parsing pauses after this many characters, to let other requests run. */
const stepLength = 64 * 1024;

/** Stands for an item of an earlier reply. */
export interface ItemReference {
  readonly itemId: string;
}

/** An app's request, read without a look at the conversation. */
export interface ProxyRequest extends ProxyOptions {
  readonly provider: Provider;
  readonly fields: JsonObject;
  /** The fields that are meant for the upstream, each as the text that was sent. */
  readonly members: ReadonlyMap<string, JsonText>;
  readonly model: string | undefined;
  /** Every message of the request. */
  readonly sent: readonly (Message | ItemReference)[];
  /** The content of the provider's `systemField`, as a message. */
  readonly system: Message | undefined;
  /** The response that the request continues from. */
  readonly previousResponseId: string | undefined;
  /** Whether the app expects the server to keep the history, so that it sends each message once. */
  readonly isChained: boolean;
}

export async function readRequest(
  request: IncomingMessage,
  { provider, inUrl }: { provider: Provider; inUrl: OptionSources['inUrl'] },
  limits: Limits,
): Promise<ProxyRequest> {
  const text = await readBody(request, limits.requestBytes);
  const fields = readJson(text, limits.jsonDepth);
  if (!isObject(fields)) throw invalidField('body', 'expected a JSON object.');
  const members = exactMembers(text);
  const state = provider.items?.serverStateOf(fields);
  const metadata = parseJson(members.get('metadata')?.text ?? 'null');
  const body = { ...fields, metadata };
  const options = readOptions({ request, inUrl, body, providersConversationId: state?.conversationId });
  const { model } = fields;
  if (model != null && typeof model !== 'string') throw invalidField('model', 'expected a string.');

  const previousResponseId = state?.previousResponseId;
  const isChained = (previousResponseId ?? state?.conversationId) !== undefined;
  const given = messageTexts(provider, fields, members, isChained);
  checkLimits('resendMessages', { ...options, messages: given }, limits);
  return {
    ...options,
    history: options.history ?? (isChained ? 'new' : undefined),
    provider,
    fields,
    members: membersForUpstream(provider, members, objectOf(metadata)),
    model: model || undefined,
    sent: await parseMessages(provider, given),
    system: systemOf(provider, fields),
    previousResponseId,
    isChained,
  };
}

function messageTexts(
  { messagesField, items }: Provider,
  fields: JsonObject,
  members: ReadonlyMap<string, JsonText>,
  mayBeEmpty: boolean,
): JsonText[] {
  const given = fields[messagesField] ?? [];
  if (items && typeof given === 'string') return [JsonText.of({ role: 'user', content: given })];
  if (!Array.isArray(given) || (given.length === 0 && !mayBeEmpty))
    throw invalidField(messagesField, `expected ${items ? 'text or ' : ''}a list of at least one message.`);
  return given.every((message) => message instanceof JsonText)
    ? given
    : exactElements(members.get(messagesField)!.text);
}

async function parseMessages(
  { format, messagesField, items }: Provider,
  given: readonly JsonText[],
): Promise<ProxyRequest['sent']> {
  const messages: (Message | ItemReference)[] = [];
  let sincePause = 0;
  for (const [index, { text }] of given.entries()) {
    if ((sincePause += text.length) > stepLength) {
      await giveWay();
      sincePause = 0;
    }
    const itemId = items?.referenceIn(text);
    messages.push(itemId === undefined ? parseMessage(format, text, [messagesField, index]) : { itemId });
  }
  return messages;
}

function systemOf({ format, systemField }: Provider, fields: JsonObject): Message | undefined {
  if (!systemField || fields[systemField] == null) return undefined;
  return parseMessage(format, writeJson({ role: 'system', content: fields[systemField] }), [systemField]);
}

/** Without Turnlog's options, and without the fields that would make the upstream add a history of its own. */
function membersForUpstream(
  { items }: Provider,
  sent: ReadonlyMap<string, JsonText>,
  metadata: JsonObject,
): Map<string, JsonText> {
  const members = new Map(sent);
  for (const name of items?.stateFields ?? []) members.delete(name);
  if (!Object.keys(metadata).some(isOptionKey)) return members;
  const others = [...exactMembers(sent.get('metadata')!.text)].filter(([key]) => !isOptionKey(key));
  // Chat Completions refuses even empty metadata unless the completion is stored.
  if (others.length === 0) members.delete('metadata');
  else members.set('metadata', JsonText.of(Object.fromEntries(others)));
  return members;
}
