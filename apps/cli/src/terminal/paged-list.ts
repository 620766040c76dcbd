import { collect, maxPageSize } from '#contracts';
import { note, type OutputOptions, reportList } from './output.js';
import type { Columns } from './table.js';

interface PagedList<Row> {
  readonly name: string;
  readonly ifEmpty: string;
  readonly read: (pageSize: number) => AsyncIterable<Row>;
}

/** A list that the server gives in pages, up to `--limit`. It reads one row more, to say whether any are left. */
export async function reportPagedList<Row>(
  options: OutputOptions & { readonly limit?: number },
  { name, ifEmpty, read }: PagedList<Row>,
  columns: Columns<Row>,
): Promise<void> {
  const { limit = Infinity } = options;
  const found = await collect(read(Math.min(limit + 1, maxPageSize)), limit + 1);
  reportList(options, { name, rows: found.slice(0, limit), ifEmpty }, columns);
  if (found.length > limit) note('There are more. Raise --limit to see them.');
}
