import { z } from 'zod';
import { JsonText } from '../json/json-text.js';
import { formats } from '../vocabulary.js';

// A schema's input is the form on the wire, and its output is what the server works with.

export type JsonObject = Record<string, unknown>;

/** JSON that is kept as it was sent. Over gRPC it travels as text: `jsonText` tells the mapping so. */
function exactJson<Wire>(
  kind: 'object' | 'array' | 'value',
  description: string,
): z.ZodType<JsonText, Wire | JsonText> {
  const opening = { object: '{', array: '[', value: '' }[kind];
  return z
    .unknown()
    .refine((value) => value !== undefined, 'is required')
    .transform((value) => JsonText.of(value))
    .refine(({ text }) => text.trimStart().startsWith(opening), `expected a JSON ${kind}`)
    .meta({ ...(kind !== 'value' && { type: kind }), description, jsonText: true }) as z.ZodType<
    JsonText,
    Wire | JsonText
  >;
}

export const message = exactJson<object>('object', "A chat message in the request's `format`, kept exactly.");
export const tools = exactJson<readonly object[]>('array', "Tool definitions in the request's `format`.");
export const jsonObject = (description: string): z.ZodType<JsonText, object> =>
  exactJson<object>('object', description);
export const jsonValue = (description: string): z.ZodType<JsonText> =>
  exactJson<unknown>('value', description);

export const id = z.string().min(1);
export const conversationId = id.describe('Chosen by the caller: any text, case-sensitive.');
export const userId = id.describe('The user who owns the conversation.');
export const turnNumber = z.int().min(1);
export const revision = z.int().min(0);
export const format = z.enum(formats).describe('The format of the messages. Default: `openai`.');

export function words(maxLength: number): z.ZodString {
  return z.string().max(maxLength).regex(/\S/, 'must not be blank');
}

export const reason = words(10_000).describe('Why, for the audit trail.');

export const loose = z
  .boolean()
  .optional()
  .describe('Match the text whatever its case, Unicode form, spaces and dashes.');

export const idempotencyKey = id
  .optional()
  .describe('A retry with the same key, within 24 hours, gets the first answer and changes nothing.');

export const expectedHistoryRevision = revision
  .optional()
  .describe('Refuse with `revision_conflict` unless the history is at this revision.');

const isoTime = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** A time in a request, as milliseconds. */
export const instant = z
  .string()
  .transform((text, context) => {
    const [, date = '', time = '00:00', zone = 'Z'] = isoTime.exec(text.trim()) ?? [];
    const parsed = Date.parse(`${date}T${time}${zone.length === 3 ? `${zone}:00` : zone.toUpperCase()}`);
    if (z.iso.date().safeParse(date).success && !Number.isNaN(parsed)) return parsed;
    context.addIssue('expected an ISO 8601 time, such as 2026-03-01T09:30:00Z');
    return z.NEVER;
  })
  .describe('An ISO 8601 time. Without an offset it is UTC.');

/** A time in an answer. */
export const time = z.string().meta({ format: 'date-time' });

export function timeOf(milliseconds: number): string {
  return new Date(milliseconds).toISOString();
}

export function timeIfAny(milliseconds: number | undefined): string | undefined {
  return milliseconds === undefined ? undefined : timeOf(milliseconds);
}

export const maxPageSize = 1000;

export const page = {
  limit: z.int().min(1).max(maxPageSize).optional().describe('Default: 1000.'),
  cursor: z.string().max(100).optional().describe('The `nextCursor` of the page before.'),
};

export const newestFirst = z.boolean().optional().describe('Page from the end towards the start.');

export const nextCursor = z.string().optional().describe('Present while there is more.');

export const pastState = {
  atRevision: revision.optional().describe('As it was at this `revision`.'),
  at: instant.optional().describe('As it was at this time.'),
};

export const timeSpan = { since: instant.optional(), until: instant.optional() };

export const turnRange = { firstTurn: z.int(), lastTurn: z.int() };
