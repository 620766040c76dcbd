import { isObject, objectOf, stringOf, without, type JsonObject } from '../../content/json.js';
import { mapList } from './request-fields.js';

/** How a format that is not Gemini's own holds Gemini's thought signatures. */
export interface ThoughtSignatures {
  /** Whether they may stay where the model is not known, since only Google's provider sends them on. */
  readonly reachOnlyGoogle: boolean;
  /** The signature on a part, a call or a message. */
  of(holder: JsonObject): string | undefined;
  /** The holder with this signature. The holder itself where there is none to add. */
  addTo<T extends object>(holder: T, signature: string | undefined): T;
  /** The message with no signature anywhere, or the message itself where it has none. */
  removeFrom(message: JsonObject): JsonObject;
}

interface Place {
  readonly reachOnlyGoogle: boolean;
  /** The field that holds each provider's options, by the provider's name. */
  readonly field: string;
  /** The names that Google's options go by. The first is the one that is written. */
  readonly providers: readonly [string, ...string[]];
  readonly key: string;
  /** The field of a message that lists its signed parts. */
  readonly list: string;
}

export function signaturesAt({ reachOnlyGoogle, field, providers, key, list }: Place): ThoughtSignatures {
  const optionsOf = (holder: object, provider: string): JsonObject =>
    objectOf(objectOf(objectOf(holder)[field])[provider]);
  const unsigned = (holder: JsonObject): JsonObject => {
    if (!providers.some((provider) => key in optionsOf(holder, provider))) return holder;
    const others = Object.entries(objectOf(holder[field]))
      .map(([name, own]) => [name, providers.includes(name) ? without(objectOf(own), [key]) : own] as const)
      .filter(([, own]) => !isObject(own) || Object.keys(own).length > 0);
    return others.length === 0
      ? without(holder, [field])
      : { ...holder, [field]: Object.fromEntries(others) };
  };
  return {
    reachOnlyGoogle,
    of: (holder) => providers.map((provider) => stringOf(optionsOf(holder, provider)[key])).find(Boolean),
    addTo(holder, signature) {
      if (signature === undefined) return holder;
      const own = { ...optionsOf(holder, providers[0]), [key]: signature };
      return { ...holder, [field]: { ...objectOf(objectOf(holder)[field]), [providers[0]]: own } };
    },
    removeFrom: (message) => mapList(unsigned(message), list, unsigned),
  };
}
