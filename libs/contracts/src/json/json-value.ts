import { JsonText, writeJson } from './json-text.js';

/** JSON that goes into one answer after another. Copying its value is several times faster than parsing it again. */
export class RepeatedJson extends JsonText {
  private parsed: unknown;

  /** A new copy each time. */
  override toJSON(): unknown {
    return copyOf((this.parsed ??= JSON.parse(this.text)));
  }
}

/** Of a value that `JSON.parse` gave. Strings cannot change, so the copy shares them. */
function copyOf(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(copyOf);
  const copy: Record<string, unknown> = { ...value };
  for (const name in copy) if (typeof copy[name] === 'object') copy[name] = copyOf(copy[name]);
  return copy;
}

/** What `JSON.parse(writeJson(value))` gives, without the text between. It shares no object with `value`. */
export function jsonValueOf(value: unknown): unknown {
  if (value instanceof JsonText) return value.toJSON();
  if (typeof value === 'string' || typeof value === 'boolean') return value;
  // Adding 0 turns -0 into 0, as writing it does.
  if (typeof value === 'number' && Number.isFinite(value)) return value + 0;
  if (Array.isArray(value)) return value.map(jsonValueOf);
  // Assigning a member named `__proto__` would set the prototype.
  if (typeof value !== 'object' || value === null || 'toJSON' in value || Object.hasOwn(value, '__proto__'))
    return JSON.parse(writeJson(value));
  const copy: Record<string, unknown> = {};
  for (const [name, member] of Object.entries(value))
    if (member !== undefined) copy[name] = jsonValueOf(member);
  return copy;
}
