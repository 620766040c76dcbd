import { exactElements, exactMembers, JsonText } from '#contracts';

/** A number that may read otherwise once it is a double: it has many digits, a trailing zero or an exponent. */
const riskyNumber = /\d[\d.]{15}|\d(?:\.\d*0|[eE][+-]?\d+)\s*(?:[,\]}]|$)/;
/** Each level scans its text again, so the work is bounded. The server stores nothing this deep. */
const maxDepth = 128;

/** `JSON.parse`, except that a number which it would round or rewrite stays the `JsonText` that was written. */
export function parseExact(text: string): unknown {
  return withExactNumbers(JSON.parse(text), text, 0);
}

/** The object or array that a string holds as JSON, or else the string. */
export function parseIfJson(text: string): unknown {
  if (!/^\s*[[{]/.test(text)) return text;
  try {
    return parseExact(text);
  } catch {
    return text;
  }
}

/** As `JSON.stringify` with an indent of two, but each `JsonText` is written as it is. `show` may change any string. */
export function indentedJson(value: unknown, show = (text: string): string => text): string {
  if (value instanceof JsonText) return value.text;
  if (typeof value === 'string') return JSON.stringify(show(value));
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'null';
  const isList = Array.isArray(value);
  const members = isList
    ? value.map((item) => indentedJson(item, show))
    : Object.entries(value)
        .filter(([, member]) => member !== undefined)
        .map(([name, member]) => `${JSON.stringify(name)}: ${indentedJson(member, show)}`);
  const body = members.length === 0 ? '' : `\n  ${members.join(',\n').replaceAll('\n', '\n  ')}\n`;
  return isList ? `[${body}]` : `{${body}}`;
}

function withExactNumbers(value: unknown, text: string, depth: number): unknown {
  if (typeof value === 'string' || !riskyNumber.test(text)) return value;
  if (typeof value === 'number') return String(value) === text.trim() ? value : new JsonText(text.trim());
  if (depth === maxDepth) return new JsonText(text);
  if (Array.isArray(value))
    return exactElements(text).map((element, index) =>
      withExactNumbers(value[index], element.text, depth + 1),
    );
  const members = value as Record<string, unknown>;
  return Object.fromEntries(
    Array.from(exactMembers(text), ([name, member]) => [
      name,
      withExactNumbers(members[name], member.text, depth + 1),
    ]),
  );
}
