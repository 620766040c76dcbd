import { isDeepStrictEqual } from 'node:util';
import type { Database } from '../sql/database.js';
import type { Tables } from '../sql/schema.js';
import { compile } from '../sql/statement.js';
import { CopyMismatch } from './transfer.js';

const pageRows = 500;

/** The log could refill the feeds, but not in the order by which their readers resume. */
export async function copyFeeds(source: Database, target: Database): Promise<void> {
  const tenants = source.dialect.build.selectFrom('feed').select('tenant').distinct();
  for (const { tenant } of await source.read(compile(tenants))) {
    for (let first = 1; ; first += pageRows) {
      const rows = await rowsOf(source, tenant, first);
      if (rows.length === 0) break;
      const insert = target.dialect.build.insertInto('feed').values(rows);
      await target.commit([compile(insert.onConflict((conflict) => conflict.doNothing()))]);
      if (!isDeepStrictEqual(await rowsOf(target, tenant, first), rows)) throw new CopyMismatch('its feeds');
      if (rows.length < pageRows) break;
    }
  }
}

function rowsOf(database: Database, tenant: string, first: number): Promise<Tables['feed'][]> {
  const page = database.dialect.build
    .selectFrom('feed')
    .selectAll()
    .where('tenant', '=', tenant)
    .where('revision', '>=', first)
    .orderBy('revision')
    .limit(pageRows);
  return database.read(compile(page));
}
