import { isUtf8 } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import { invalidField } from '#contracts';

const required = 'is required. Name the conversation in this header';

/** Node reads a header as Latin-1. `curl` sends UTF-8 in it, and `fetch` can send only the encoded form. */
const id = z
  .string(required)
  .min(1, required)
  .transform((value, context) => {
    const bytes = Buffer.from(value, 'latin1');
    try {
      return decodeURIComponent(isUtf8(bytes) ? bytes.toString() : value);
    } catch {
      context.addIssue('is not valid percent-encoded UTF-8. Write a "%" in an id as "%25"');
      return z.NEVER;
    }
  });

const tokens = z
  .string()
  .regex(/^[1-9]\d{0,7}$/, 'expected a whole number of tokens from 1 to 99999999, in digits only')
  .transform(Number);

const turn = z
  .string()
  .regex(/^\d{1,9}$/, 'expected the number of a turn, in digits only')
  .transform(Number);

const flag = z.stringbool('expected true or false');

const fields = {
  'Turnlog-Conversation': id,
  'Turnlog-User': id.optional(),
  'Turnlog-User-Memory': flag.optional(),
  'Turnlog-Fork-Of': id.optional(),
  'Turnlog-Fork-Turn': turn.optional(),
  'Turnlog-Budget': tokens.optional(),
  'Turnlog-Window': tokens.optional(),
  'Turnlog-History': z.enum(['whole', 'new'], 'expected whole or new').optional(),
  'Turnlog-Recall': flag.optional(),
  'Idempotency-Key': z.string().min(1, 'must not be empty').optional(),
};
const schema = z.object(fields);

export interface ProxyHeaders {
  readonly conversationId: string;
  readonly userId: string | undefined;
  readonly userMemory: boolean | undefined;
  /** The conversation to fork, and its last turn to copy, if this one does not exist yet. */
  readonly forkOf: string | undefined;
  readonly forkTurn: number | undefined;
  readonly budget: number | undefined;
  readonly windowTokens: number | undefined;
  /** Whether `messages` is the whole history or only what is new, if the app says which. */
  readonly history: 'whole' | 'new' | undefined;
  readonly wantsRecall: boolean;
  readonly idempotencyKey: string | undefined;
  /** Known from the header in which the official SDKs number their attempts. */
  readonly isRetry: boolean;
}

export function readHeaders({ headersDistinct: headers }: IncomingMessage): ProxyHeaders {
  const given = Object.keys(fields).map((name) => {
    const values = headers[name.toLowerCase()] ?? [];
    if (values.length > 1) throw invalidField(name, 'is given more than once.');
    return [name, values[0]];
  });
  const { data, error } = schema.safeParse(Object.fromEntries(given));
  if (error) throw invalidField(String(error.issues[0]?.path[0]), `${error.issues[0]?.message}.`);
  if (data['Turnlog-Fork-Turn'] !== undefined && data['Turnlog-Fork-Of'] === undefined)
    throw invalidField('Turnlog-Fork-Of', 'is required with Turnlog-Fork-Turn.');
  return {
    conversationId: data['Turnlog-Conversation'],
    userId: data['Turnlog-User'],
    userMemory: data['Turnlog-User-Memory'],
    forkOf: data['Turnlog-Fork-Of'],
    forkTurn: data['Turnlog-Fork-Turn'],
    budget: data['Turnlog-Budget'],
    windowTokens: data['Turnlog-Window'],
    history: data['Turnlog-History'],
    wantsRecall: data['Turnlog-Recall'] ?? false,
    idempotencyKey: data['Idempotency-Key'],
    isRetry: Number(headers['x-stainless-retry-count']?.[0]) > 0,
  };
}
