import { z } from 'zod';
import { fieldPath, instant, invalidField, type JsonObject, JsonText, timeOf } from '#contracts';

// What every format uses to check the fields of a record from a file.

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Throws `invalid_request`, naming the bad field. */
export function parseRecord<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  path: readonly PropertyKey[] = [],
): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw invalidField(
    fieldPath([...path, ...(issue?.path ?? [])]) || 'record',
    issue?.message ?? 'is not valid',
  );
}

export const anyObject = z.record(z.string(), z.unknown());

export function roleAmong<const Role extends string>(roles: readonly Role[]): z.ZodType<Role> {
  return z.string().trim().toLowerCase().pipe(z.enum(roles));
}

export const optionalText = z.string().nullish();

export const optionalId = z
  .union([z.string(), z.number(), z.instanceof(JsonText)], { error: 'expected a string or a number' })
  .nullish()
  .transform((id) => (id instanceof JsonText ? id.text : String(id ?? '')) || undefined);

/** As seconds this is the year 5138, and as milliseconds 1973, so no real time is ambiguous. */
const leastEpochMs = 1e11;
const greatestEpochMs = 1e14;

const epochTime = z
  .union([
    z.number(),
    z
      .string()
      .regex(/^\d{9,}(\.\d+)?$/)
      .transform(Number),
  ])
  .pipe(z.number().min(0).max(greatestEpochMs))
  .transform((time) => Math.round(time < leastEpochMs ? time * 1000 : time));

export const optionalTime = z
  .union([epochTime, instant, z.literal('')], {
    error: 'expected an ISO 8601 time, such as 2026-03-01T09:30:00Z, or seconds since 1970',
  })
  .nullish()
  .transform((time) => (time ? timeOf(time) : undefined));

export function listOf<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}
