import { z } from 'zod';
import type { Format } from '#contracts';
import { objectOf, objectsOf, stringOf, type JsonObject } from '../../content/json.js';

type Schemas = Readonly<Record<string, z.ZodType>>;

export const optionalText = z.string().nullish();

/** Checks a value against the schema picked for it. Unlike a union, this reports the very field at fault. */
export function picked(pick: (value: unknown) => z.ZodType): z.ZodType {
  return z.unknown().superRefine((value, context) => {
    const issue = pick(value).safeParse(value).error?.issues[0];
    if (issue) context.addIssue({ code: 'custom', path: issue.path, message: issue.message });
  });
}

function byField(field: string, schemas: Schemas, otherwise: z.ZodType): z.ZodType {
  const known = new Map(Object.entries(schemas));
  return picked((value) => known.get(stringOf(objectOf(value)[field]) ?? '') ?? otherwise);
}

const geminiMessage = z.never({ error: 'this message belongs to the format "gemini"; set format to that' });

function isFromGemini({ role, content, parts, candidates }: JsonObject): boolean {
  if (role === 'model' || (role == null && candidates != null)) return true;
  return (role ?? 'user') === 'user' && content == null && objectsOf(parts).some(({ type }) => type == null);
}

export function byRole(schemas: Schemas): z.ZodType {
  const own = byField('role', schemas, z.object({ role: z.enum(Object.keys(schemas)) }));
  return picked((value) => (isFromGemini(objectOf(value)) ? geminiMessage : own));
}

/** Providers add types all the time, so one that is not listed passes. */
export function byType(schemas: Schemas, otherwise: z.ZodType = z.object({ type: z.string() })): z.ZodType {
  return byField('type', schemas, otherwise);
}

export function textOrParts(part: z.ZodType): z.ZodType {
  const text = z.string({ error: 'expected a string or an array of parts' });
  const parts = z.array(part);
  return picked((value) => (Array.isArray(value) ? parts : text));
}

export function refusedType(problem: string): z.ZodType {
  return z.object({ type: z.never({ error: problem }) });
}

function partOf(format: Format): z.ZodType {
  return refusedType(`this part belongs to the format "${format}"; set format to that`);
}

/** Another format's parts would pass as unknown ones, and then break prompts or drop out of them. Own types override these. */
export const foreignParts: Schemas = {
  text: partOf('openai'),
  image_url: partOf('openai'),
  image: refusedType('this part belongs to the format "anthropic" or "ai-sdk"; set format to that'),
  input_text: partOf('openai-responses'),
  output_text: partOf('openai-responses'),
  input_image: partOf('openai-responses'),
  input_file: partOf('openai-responses'),
  tool_use: partOf('anthropic'),
  tool_result: partOf('anthropic'),
  'tool-call': partOf('ai-sdk'),
  'tool-result': partOf('ai-sdk'),
};
