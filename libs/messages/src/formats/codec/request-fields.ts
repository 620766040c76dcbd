import { sameItems } from '../../content/entry.js';
import { isObject, type JsonObject } from '../../content/json.js';

type FieldOfAny<Param> = Param extends unknown ? keyof Param : never;

/** The fields of a type in a provider's SDK. When a new release of the SDK changes them, the call no longer compiles. */
export function fieldsOf<Param>(fields: Record<FieldOfAny<Param>, true>): ReadonlySet<string> {
  return new Set(Object.keys(fields));
}

/** The object itself when it has no other fields. */
export function onlyFields(value: JsonObject, isKept: (name: string) => boolean): JsonObject {
  if (Object.keys(value).every(isKept)) return value;
  return Object.fromEntries(Object.entries(value).filter(([name]) => isKept(name)));
}

/** Changes each object in one list of `holder`. The holder itself when none changed. */
export function mapList(
  holder: JsonObject,
  name: string,
  change: (item: JsonObject) => JsonObject,
): JsonObject {
  const list: unknown = holder[name];
  if (!Array.isArray(list)) return holder;
  const changed = list.map((item: unknown) => (isObject(item) ? change(item) : item));
  return sameItems(list, changed) ? holder : { ...holder, [name]: changed };
}
