import { inBothCases, isObject, objectOf, objectsOf, type JsonObject } from '../../content/json.js';

// Google's API reads its fields in camelCase or snake_case, and Python's SDK writes a null for each that is unset.
// `@google/genai` leaves out any field that is not in camelCase, so prompts always use that spelling.

/** Fields that hold an app's own JSON, whose keys and nulls are its data. */
const dataFields = new Set(['args', 'response', 'partMetadata']);

function camelCase(key: string): string {
  return key.replace(/(?<=[a-z])_([a-z])/g, (_match, letter: string) => letter.toUpperCase());
}

/** The value in camelCase and without nulls, or the value itself where it is so already. */
export function respelled(value: unknown): unknown {
  if (Array.isArray(value)) {
    const items = value.map(respelled);
    return items.every((item, index) => item === value[index]) ? value : items;
  }
  if (!isObject(value)) return value;
  const fields = Object.entries(value)
    .filter(([, field]) => field !== null)
    .map(
      ([key, field]) => [camelCase(key), dataFields.has(camelCase(key)) ? field : respelled(field)] as const,
    );
  const isSame =
    fields.length === Object.keys(value).length && fields.every(([key, field]) => value[key] === field);
  return isSame ? value : Object.fromEntries(fields);
}

/** A candidate holds a content, unless the reply was blocked. */
export function isCandidate(message: JsonObject): boolean {
  if (message.role != null || message.parts != null) return false;
  return isObject(message.content) || (message.finishReason ?? message.finish_reason) != null;
}

/** A stream may end with a response that has only its token counts. One to a blocked prompt has feedback too. */
export function isUsageOnly(message: JsonObject): boolean {
  const has = (field: string): boolean => inBothCases([field]).some((key) => message[key] != null);
  return (
    has('usageMetadata') &&
    !['role', 'parts', 'promptFeedback'].some(has) &&
    objectsOf(message.candidates).length === 0
  );
}

/** The content in a message, which may also be a whole response or one of its candidates. */
export function contentIn(message: JsonObject): JsonObject {
  if (isUsageOnly(message)) return { role: 'model' };
  const [candidate = isCandidate(message) ? message : undefined] = objectsOf(message.candidates);
  return candidate ? { ...objectOf(candidate.content), role: 'model' } : message;
}

/** REST also takes one part in place of a list of them. */
export function partsIn({ parts }: JsonObject): JsonObject[] {
  return objectsOf([parts].flat());
}
