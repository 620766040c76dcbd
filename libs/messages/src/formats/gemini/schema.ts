import { z } from 'zod';
import { inBothCases, isObject, objectOf } from '../../content/json.js';
import { optionalText, picked } from '../codec/schema.js';
import { isCandidate, isUsageOnly } from './spelling.js';

type Fields = Readonly<Record<string, z.ZodType>>;

/** An object whose fields are all optional, and may be in camelCase or snake_case. */
function inEitherCase(fields: Fields): z.ZodObject {
  const spellings = Object.entries(fields).flatMap(([key, field]) =>
    inBothCases([key]).map((spelling) => [spelling, field.nullish()]),
  );
  return z.object(Object.fromEntries(spellings));
}

function refused(error: string): z.ZodType {
  return z.never({ error });
}

function oneOrMany(item: z.ZodType): z.ZodType {
  const list = z.array(item, { error: 'expected an array of parts' });
  return picked((value) => (isObject(value) ? item : list));
}

const base64 = z.string({ error: 'expected base64, since JSON cannot carry bytes' });
const media = {
  inlineData: inEitherCase({ mimeType: z.string() }).extend({ data: base64 }),
  fileData: inEitherCase({ mimeType: z.string(), fileUri: z.string() }),
};
const named = z.object({ name: z.string(), id: optionalText });
const anyPart = {
  ...media,
  type: refused('a Gemini part has no type; set format to the one that this message is in'),
  text: z.string(),
  thought: z.boolean(),
  thoughtSignature: base64,
  functionCall: refused('this part belongs in a content whose role is "model"'),
  functionResponse: refused('this part belongs in a content whose role is "user"'),
};
const functionResponse = named.extend({ parts: z.array(inEitherCase(media)).nullish() });

const notContent = refused('a Gemini content has "parts"; set format to the one that this message is in');
const reply = z.object({
  content: notContent.nullish(),
  parts: oneOrMany(inEitherCase({ ...anyPart, functionCall: named })).nullish(),
});
const instruction = z.object({ parts: oneOrMany(inEitherCase(anyPart)) });
const userContent = z.object({
  // Google's older SDKs and samples give function responses the role `function` or `tool`.
  role: z.enum(['user', 'function', 'tool', ''], { error: 'expected "user" or "model"' }).nullish(),
  content: notContent.nullish(),
  parts: oneOrMany(inEitherCase({ ...anyPart, functionResponse })),
});
const candidate = z.object({ content: reply.nullish() });
const noCandidate = { error: 'expected a candidate; a response to a blocked prompt has none to append' };
const response = z.object({ candidates: z.array(candidate, noCandidate).min(1, noCandidate) });

export const schema = picked((value) => {
  const message = objectOf(value);
  if (isUsageOnly(message)) return reply;
  if ((message.candidates ?? message.promptFeedback ?? message.prompt_feedback) != null) return response;
  if (isCandidate(message)) return candidate;
  return message.role === 'model' ? reply : message.role === 'system' ? instruction : userContent;
});
