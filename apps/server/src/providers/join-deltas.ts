import type { JsonObject } from '#contracts';
import { isObject } from '#messages';

// A stream sends a reply as deltas, each with pieces of some fields. Servers add fields of their own all the time,
// so the pieces are joined by their shape, and a field's name only settles what the shape leaves open.

/** Fields whose pieces are all new text, even where one equals the last. Both are matched against a dotted path. */
const textField = /\.(?:content|text|refusal|reasoning(?:_content|_text)?|thinking|summary|transcript)$/;
const inputField = /\.(?:function\.arguments|function_call\.arguments|custom\.input|partial_json)$/;
/** Fields that come whole each time, so that the latest value counts. */
const latestValueField = /\.(?:role|type|id|format|status|channel|phase)$/;
/** List items that stream in pieces without an `index`. */
const textItemType = /^(?:text|refusal|thinking|reasoning(?:\.text|\.summary)?)$/;
/** List items that come whole, although a server may give several of them one `index`. */
const wholeItemType = /encrypted|redacted|image|citation/;

/** The object that these deltas add up to. */
export function joinDeltas(deltas: readonly JsonObject[], path = ''): JsonObject {
  const fields = new Map<string, unknown[]>();
  for (const delta of deltas) {
    for (const [name, piece] of Object.entries(delta)) {
      const pieces = fields.get(name);
      if (pieces) pieces.push(piece);
      else fields.set(name, [piece]);
    }
  }
  // Unlike an assignment, `fromEntries` keeps a field named `__proto__` a field.
  return Object.fromEntries(Array.from(fields, ([name, all]) => [name, joinField(all, `${path}.${name}`)]));
}

function joinField(all: readonly unknown[], path: string): unknown {
  const pieces = all.filter((piece) => !isEmpty(piece));
  if (pieces.length === 0) return all.find((piece) => piece != null) ?? all[0];
  if (pieces.length === 1 || latestValueField.test(path)) return pieces.at(-1);
  if (!textField.test(path) && !inputField.test(path) && isRepeated(pieces)) return pieces[0];
  if (pieces.every((piece) => typeof piece === 'string')) return pieces.join('');
  if (pieces.every(isObject)) return joinDeltas(pieces, path);
  if (pieces.every((piece) => typeof piece === 'number' || typeof piece === 'boolean')) return pieces.at(-1);
  // What is left is lists, or a mix that only a list can hold whole.
  const lists = pieces.map((piece) => listOf(piece, path));
  return groupItems(lists).map((group) => (group.every(isObject) ? joinDeltas(group, path) : group[0]));
}

function isEmpty(piece: unknown): boolean {
  return piece == null || piece === '' || (Array.isArray(piece) && piece.length === 0);
}

/** Whether every chunk gave the same string, or the same list of strings. */
function isRepeated(pieces: readonly unknown[]): boolean {
  if (![pieces[0]].flat().every((value) => typeof value === 'string')) return false;
  const first = JSON.stringify(pieces[0]);
  return pieces.every((piece) => JSON.stringify(piece) === first);
}

/** Mistral streams `content` as lists of parts while it thinks, and then as strings. */
function listOf(piece: unknown, path: string): readonly unknown[] {
  if (Array.isArray(piece)) return piece;
  return [typeof piece === 'string' && textField.test(path) ? { type: 'text', text: piece } : piece];
}

/** Sorts the items of a list's pieces into groups, each of which is one item of the whole list. */
function groupItems(lists: readonly (readonly unknown[])[]): unknown[][] {
  const groups: unknown[][] = [];
  const groupOfIndex = new Map<unknown, unknown[]>();
  for (const list of lists) {
    for (const [place, item] of list.entries()) {
      const index = isObject(item) ? item.index : undefined;
      // Without an index, only the first item of a chunk can go on from the chunk before.
      const open = index != null ? groupOfIndex.get(index) : place === 0 ? groups.at(-1) : undefined;
      const group = open && continues(open, item) ? open : [];
      if (group !== open) groups.push(group);
      group.push(item);
      groupOfIndex.set(index, group);
    }
  }
  return groups;
}

function continues(group: readonly unknown[], item: unknown): boolean {
  const [first, last] = [group[0], group.at(-1)];
  if (!isObject(first) || !isObject(last) || !isObject(item)) return false;
  const differs = (name: string): boolean => Boolean(first[name] && item[name] && first[name] !== item[name]);
  if (differs('type') || differs('id')) return false;
  // A signature closes its block of reasoning. OpenRouter gives the next block the same index.
  const hasText = Boolean(item.text || item.thinking);
  if (last.signature && hasText && last.signature !== item.signature) return false;
  const type = String(first.type);
  if (item.index == null) return textItemType.test(type) && item.type === type;
  return !wholeItemType.test(type) || Boolean(item.id && item.id === first.id);
}
