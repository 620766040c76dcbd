import { invalidField, maxPageSize, type TurnlogError } from '#contracts';

/** A page of turns or events ends early once it holds this much text. */
export const maxPageBytes = 16 * 1024 * 1024;

export interface PageRequest {
  readonly limit?: number;
  readonly cursor?: string;
  readonly newestFirst?: boolean;
}

export function invalidCursor(): TurnlogError {
  return invalidField('cursor', 'is not the nextCursor of an earlier page.');
}

/** A cursor is the number of the first item of its page. */
export function pageStart({ cursor }: PageRequest): number | undefined {
  if (cursor === undefined) return undefined;
  if (!/^\d{1,15}$/.test(cursor)) throw invalidCursor();
  return Number(cursor);
}

export function pageSize({ limit = maxPageSize }: PageRequest): number {
  return limit;
}

/** One page of items that come in the order of their numbers: descending with `newestFirst`. */
export function pageOf<Item>(
  items: Iterable<Item>,
  request: PageRequest,
  numberOf: (item: Item) => number,
): { items: Item[]; nextCursor?: string } {
  const start = pageStart(request);
  const page: Item[] = [];
  for (const item of items) {
    if (start !== undefined && (request.newestFirst ? numberOf(item) > start : numberOf(item) < start))
      continue;
    if (page.length === pageSize(request)) return { items: page, nextCursor: String(numberOf(item)) };
    page.push(item);
  }
  return { items: page };
}
