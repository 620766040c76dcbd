import { type JsonObject, JsonText } from '#contracts';
import type { Part } from './part.js';

/** Fields that only a provider or an SDK reads: ids, signatures, cache marks, counts, and parsed copies of a text. */
const bookkeeping = new Set([
  'id',
  'index',
  'object',
  'responseId',
  'createTime',
  'model',
  'modelVersion',
  'sdkHttpResponse',
  'signature',
  'thoughtSignature',
  'encryptedIndex',
  'cacheControl',
  'providerExecuted',
  'dynamic',
  'providerOptions',
  'providerMetadata',
  'callProviderMetadata',
  'resultProviderMetadata',
  'usage',
  'usageMetadata',
  'logprobs',
  'avgLogprobs',
  'parsed',
  'parsedOutput',
  'parsedArguments',
]);

/** Values that only say that all went as usual. */
const usualValues = new Map<string, readonly unknown[]>([
  ['status', ['completed']],
  ['state', ['done']],
  ['stopReason', ['end_turn', 'tool_use']],
  ['finishReason', ['STOP']],
  ['detail', ['auto']],
]);

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof JsonText);
}

/**
 * The fields of a message or a part. A reader takes those that it knows and shows the `rest`, so that a field
 * which a provider adds later is never lost. Names are in camelCase, and also find their snake_case spelling.
 */
export class Fields {
  private readonly left: Map<string, unknown>;

  constructor(object: JsonObject) {
    // Python's SDKs write a null for each field that is unset.
    this.left = new Map(Object.entries(object).filter(([, value]) => value != null));
  }

  has(name: string): boolean {
    return this.keyOf(name) !== undefined;
  }

  /** The first of these fields that is set. */
  take(...names: string[]): unknown {
    return this.takeIf((_value): _value is unknown => true, names);
  }

  takeString(...names: string[]): string | undefined {
    return this.takeIf((value) => typeof value === 'string', names);
  }

  takeObject(...names: string[]): JsonObject | undefined {
    return this.takeIf(isObject, names);
  }

  takeList(...names: string[]): unknown[] {
    return this.takeIf(Array.isArray, names) ?? [];
  }

  /** Moves the fields of a wrapper, such as `function` or `image_url`, up among these. */
  unwrap(...names: string[]): void {
    for (const [key, value] of new Fields(this.takeObject(...names) ?? {}).left) this.left.set(key, value);
  }

  /** The fields that were not taken, if any of them says something. */
  rest(label?: string): Part[] {
    const telling = [...this.left].filter(([key, value]) => {
      const name = camelCase(key);
      return !bookkeeping.has(name) && !usualValues.get(name)?.includes(value) && !isEmpty(value);
    });
    return telling.length > 0 ? [{ kind: 'fields', label, value: Object.fromEntries(telling) }] : [];
  }

  private takeIf<Value>(fits: (value: unknown) => value is Value, names: string[]): Value | undefined {
    for (const key of names.flatMap((name) => this.keyOf(name) ?? [])) {
      const value = this.left.get(key);
      if (!fits(value)) continue;
      this.left.delete(key);
      return value;
    }
    return undefined;
  }

  private keyOf(name: string): string | undefined {
    const snakeCase = name.replaceAll(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
    return [name, snakeCase].find((key) => this.left.has(key));
  }
}

export function camelCase(key: string): string {
  return key.replaceAll(/[_-]([a-z])/g, (_match, letter: string) => letter.toUpperCase());
}

export function isEmpty(value: unknown): boolean {
  return value === '' || ((Array.isArray(value) || isObject(value)) && Object.keys(value).length === 0);
}
