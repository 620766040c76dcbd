import { z } from 'zod';
import { messageNumber } from '#contracts';

/** An item's turn, or 0 in a list that comes before all turns, and its index there. */
interface Position {
  readonly turn: number;
  /** In a turn that is read in parts: the message at which the part begins. `index` counts from there. */
  readonly part?: string | undefined;
  readonly index: number;
}

export interface Cursor extends Position {
  /** How much of that item's text earlier pages gave. */
  readonly offset: number;
}

export interface PageEntry extends Position {
  readonly item: { readonly text: string; readonly [field: string]: unknown };
}

export const cursorField = z
  .string()
  .regex(
    /^(\d{1,10}\.\d{1,10}\.\d{1,10}(\.msg_\d{1,20}_\d{1,10})?)?$/,
    'is not the nextCursor of an earlier result.',
  )
  .optional()
  .describe('The nextCursor of the last result, to get more of it. Keep the other arguments the same.');

export function readCursor(text: string | undefined): Cursor {
  const fields = text ? text.split('.') : [];
  const [turn = 0, index = 0, offset = 0] = fields.map(Number);
  return { turn, index, offset, part: fields[3] };
}

function writeCursor({ turn, index, part }: Position, offset: number): string {
  return [turn, index, offset, ...(part === undefined ? [] : [part])].join('.');
}

/** Negative if the first comes before the second. */
export function compare(a: Position, b: Position): number {
  return a.turn - b.turn || messageNumber(a.part ?? '0') - messageNumber(b.part ?? '0') || a.index - b.index;
}

/** Enough for a result's other fields and its cursor. */
const envelopeChars = 300;

/**
 * The items from the cursor on that fit in `maxChars` of JSON. One that is too long for a page of its own is given
 * in pieces, each but the last marked `continues`.
 */
export async function pageOf(
  all: AsyncIterable<PageEntry> | Iterable<PageEntry>,
  cursor: Cursor,
  maxChars: number,
): Promise<{ items: object[]; nextCursor?: string }> {
  const items: object[] = [];
  let room = maxChars - envelopeChars;
  for await (const { item, ...position } of all) {
    const order = compare(position, cursor);
    if (order < 0) continue;
    const offset = order === 0 ? cursor.offset : 0;
    const rest = { ...item, text: item.text.slice(offset, offset + maxChars) };
    const size = JSON.stringify(rest).length + 1;
    if (size <= room) {
      items.push(rest);
      room -= size;
      continue;
    }
    if (items.length > 0) return { items, nextCursor: writeCursor(position, offset) };
    const empty = { ...item, text: '', continues: true };
    const text = fittingStart(rest.text, room - JSON.stringify(empty).length);
    return { items: [{ ...empty, text }], nextCursor: writeCursor(position, offset + text.length) };
  }
  return { items };
}

/** Whole characters, counted as JSON writes them, and at least one so that paging always ends. */
function fittingStart(text: string, room: number): string {
  let length = 0;
  for (const character of text) {
    room -= JSON.stringify(character).length - 2;
    if (room < 0 && length > 0) break;
    length += character.length;
  }
  return text.slice(0, length);
}
