export type JsonObject = Readonly<Record<string, unknown>>;

/** Far above any request limit, and far below what would overflow the stack in `JSON.stringify`. */
export const deepestJson = 512;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function objectOf(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function objectsOf(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

export function stringOf(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

export function without(value: JsonObject, keys: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(value).filter(([key]) => !keys.includes(key)));
}

/** Keys in camelCase, and each again in snake_case. */
export function inBothCases(keys: readonly string[]): string[] {
  return [...new Set([...keys, ...keys.map((key) => key.replace(/[A-Z]/g, '_$&').toLowerCase())])];
}

function isEmpty(value: unknown): boolean {
  return value == null || (Array.isArray(value) && value.length === 0);
}

/** The fields outside `known` that hold something, or undefined when there are none. */
export function extraFields(value: JsonObject, known: readonly string[]): JsonObject | undefined {
  const keys = Object.keys(value).filter((key) => !known.includes(key) && !isEmpty(value[key]));
  return keys.length === 0 ? undefined : Object.fromEntries(keys.map((key) => [key, value[key]]));
}

function isWithinDepth(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return depth > 0 && Object.values(value).every((inner) => isWithinDepth(inner, depth - 1));
}

/** The value of a JSON text, or undefined when it is malformed or nested too deeply. */
export function parseJson(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return isWithinDepth(value, deepestJson) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Whether a text is a JSON object or array. */
export function isJsonData(text: string): boolean {
  return /^\s*[[{]/.test(text) && parseJson(text) !== undefined;
}

/** One spelling for all JSON values that differ only in key order or in fields that are null or empty. */
export function canonicalJson(value: unknown, { keepEmpty }: { keepEmpty: boolean }): string {
  return JSON.stringify(value, (_key, inner: unknown) => {
    if (!isObject(inner)) return inner;
    const fields = Object.entries(inner).filter(([, field]) => keepEmpty || !isEmpty(field));
    return Object.fromEntries(fields.sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}

const surrogateSign = /\\ud[89a-f]|\p{Surrogate}/iu;
const escapeOrLoneSurrogate = /\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..|\p{Surrogate})/giu;

/** The JSON text with U+FFFD for each lone surrogate, raw or escaped. */
export function wellFormedJson(json: string): string {
  if (!surrogateSign.test(json)) return json;
  return json.replace(escapeOrLoneSurrogate, (match, lone?: string) => (lone ? '\ufffd' : match));
}
