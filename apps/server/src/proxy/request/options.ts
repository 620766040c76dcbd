import { isUtf8 } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import { invalidField, type JsonObject } from '#contracts';
import { objectOf } from '#messages';

// An option can be given in three places. `Turnlog-Fork-Of` is the header of what the base URL calls `fork-of`, and
// the request's `metadata` calls `turnlog_fork_of`. Errors name an option by its header.

const text = z.string().min(1, 'must not be empty').optional();

const tokens = z
  .string()
  .regex(/^[1-9]\d{0,7}$/, 'expected a whole number of tokens from 1 to 99999999, in digits only')
  .transform(Number);

const turn = z
  .string()
  .regex(/^\d{1,9}$/, 'expected the number of a turn, in digits only')
  .transform(Number);

const flag = z.stringbool('expected true or false');

const schema = z.object({
  'Turnlog-Conversation': text,
  'Turnlog-Conversation-Field': text,
  'Turnlog-Conversation-Header': text.refine(
    (name = '') => !/auth|key|token|secret|cookie/i.test(name),
    'names a header that may hold a secret, which would be stored as the id',
  ),
  'Turnlog-User': text,
  'Turnlog-User-Memory': flag.optional(),
  'Turnlog-Fork-Of': text,
  'Turnlog-Fork-Turn': turn.optional(),
  'Turnlog-Budget': tokens.optional(),
  'Turnlog-Window': tokens.optional(),
  'Turnlog-History': z.enum(['whole', 'new'], 'expected whole or new').optional(),
  'Turnlog-Recall': flag.optional(),
});

const headerNames = Object.keys(schema.shape);
const urlNameOf = (header: string): string => header.slice('Turnlog-'.length).toLowerCase();
const metadataKeyOf = (header: string): string => header.toLowerCase().replaceAll('-', '_');

export interface ProxyOptions {
  readonly conversationId: string;
  readonly userId: string | undefined;
  readonly userMemory: boolean | undefined;
  /** The conversation to fork, and its last turn to copy, if this one does not exist yet. */
  readonly forkOf: string | undefined;
  readonly forkTurn: number | undefined;
  readonly budget: number | undefined;
  readonly windowTokens: number | undefined;
  /** Whether the messages are the whole history or only what is new, if the app says which. */
  readonly history: 'whole' | 'new' | undefined;
  readonly wantsRecall: boolean;
  readonly idempotencyKey: string | undefined;
  /** Known from the header in which the official SDKs number their attempts. */
  readonly isRetry: boolean;
}

export interface OptionSources {
  readonly request: IncomingMessage;
  readonly inUrl: readonly (readonly [name: string, value: string])[];
  /** The request's body, with its `metadata` parsed. */
  readonly body: JsonObject;
  /** The conversation that the body names in the provider's own way. */
  readonly providersConversationId: string | undefined;
}

export function isOptionName(name: string): boolean {
  return headerNames.some((header) => urlNameOf(header) === name);
}

export function isOptionKey(metadataKey: string): boolean {
  return metadataKey.startsWith('turnlog_');
}

export function readOptions(sources: OptionSources): ProxyOptions {
  const { request, body } = sources;
  const unknown = Object.keys(objectOf(body.metadata)).find(
    (key) => isOptionKey(key) && !headerNames.some((header) => metadataKeyOf(header) === key),
  );
  if (unknown) throw invalidField(`metadata.${unknown}`, 'is no option of the proxy.');
  const given = headerNames.map((name) => [name, optionOf(sources, name)]);
  const { data, error } = schema.safeParse(Object.fromEntries(given));
  if (error) throw invalidField(String(error.issues[0]?.path[0]), `${error.issues[0]?.message}.`);
  if (data['Turnlog-Fork-Turn'] !== undefined && data['Turnlog-Fork-Of'] === undefined)
    throw invalidField('Turnlog-Fork-Of', 'is required with Turnlog-Fork-Turn.');
  const idempotencyKey = onlyValue('Idempotency-Key', request.headersDistinct['idempotency-key']);
  if (idempotencyKey === '') throw invalidField('Idempotency-Key', 'must not be empty.');
  return {
    conversationId: data['Turnlog-Conversation'] ?? conversationIdElsewhere(sources, data),
    userId: data['Turnlog-User'],
    userMemory: data['Turnlog-User-Memory'],
    forkOf: data['Turnlog-Fork-Of'],
    forkTurn: data['Turnlog-Fork-Turn'],
    budget: data['Turnlog-Budget'],
    windowTokens: data['Turnlog-Window'],
    history: data['Turnlog-History'],
    wantsRecall: data['Turnlog-Recall'] ?? false,
    idempotencyKey,
    isRetry: Number(request.headersDistinct['x-stainless-retry-count']?.[0]) > 0,
  };
}

/** A header comes before the base URL, and that before `metadata`. */
function optionOf({ request, inUrl, body }: OptionSources, header: string): unknown {
  const fromUrl = inUrl.flatMap(([name, value]) => (name === urlNameOf(header) ? value : []));
  const encoded =
    onlyValue(header, request.headersDistinct[header.toLowerCase()]) ?? onlyValue(header, fromUrl);
  if (encoded !== undefined) return decoded(header, encoded);
  const value = objectOf(body.metadata)[metadataKeyOf(header)];
  return typeof value === 'number' || typeof value === 'boolean' ? String(value) : (value ?? undefined);
}

/**
 * Fields such as `user` and `prompt_cache_key` are often the same in many chats, which they would merge. So another
 * field or header names the conversation only where the caller has said that it does.
 */
function conversationIdElsewhere(
  { request, body, providersConversationId }: OptionSources,
  { 'Turnlog-Conversation-Header': header, 'Turnlog-Conversation-Field': field }: z.infer<typeof schema>,
): string {
  if (header !== undefined) {
    const value = onlyValue(header, request.headersDistinct[header.toLowerCase()]);
    if (value) return decoded(header, value);
    throw invalidField(
      header,
      'is required, since Turnlog-Conversation-Header says that it names the conversation.',
    );
  }
  if (field !== undefined) {
    const value = field.split('.').reduce<unknown>((holder, name) => objectOf(holder)[name], body);
    if (typeof value === 'string' && value !== '') return value;
    throw invalidField(
      field,
      'expected text, since Turnlog-Conversation-Field says that it names the conversation.',
    );
  }
  if (providersConversationId !== undefined) return providersConversationId;
  throw invalidField(
    'Turnlog-Conversation',
    'is required. Name the conversation in this header, in the base URL as /proxy/conversation/ID/…, or in ' +
      'metadata.turnlog_conversation.',
  );
}

function onlyValue(name: string, values: readonly string[] = []): string | undefined {
  if (values.length > 1) throw invalidField(name, 'is given more than once.');
  return values[0];
}

/** Node reads a header as Latin-1. `curl` sends UTF-8 in it, and `fetch` can send only the encoded form. */
function decoded(name: string, value: string): string {
  const bytes = Buffer.from(value, 'latin1');
  try {
    return decodeURIComponent(isUtf8(bytes) ? bytes.toString() : value);
  } catch {
    throw invalidField(name, 'is not valid percent-encoded UTF-8. Write a "%" in an id as "%25".');
  }
}
