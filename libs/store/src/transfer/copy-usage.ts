import { isDeepStrictEqual } from 'node:util';
import { type RawBuilder, sql } from 'kysely';
import type { Database } from '../sql/database.js';
import type { Tables } from '../sql/schema.js';
import { compile } from '../sql/statement.js';
import { raisingTotals } from '../sql/usage.js';
import { CopyMismatch } from './transfer.js';

const pageRows = 200;
const key = ['tenant', 'day', 'model', 'writer'] as const;
const keyOrder = sql.join(key.map((column) => sql.ref(column)));
const keyColumns = sql`(${keyOrder})`;

type Row = Tables['summarizer_usage'];

/** Copies the summarizer's counts, which the log cannot rebuild. It can be repeated. */
export async function copyUsage(source: Database, target: Database): Promise<void> {
  const raise = raisingTotals(target);
  for (let rows = await pageAfter(source); rows.length > 0; rows = await pageAfter(source, rows.at(-1))) {
    await target.commit(rows.map(raise));
    // Databases sort text differently, so the copies are read by their keys.
    for (const row of rows)
      if (!isDeepStrictEqual(await rowLike(target, row), row)) throw new CopyMismatch('its usage counts');
  }
}

function pageAfter(database: Database, last?: Row): Promise<Row[]> {
  let page = database.dialect.build.selectFrom('summarizer_usage').selectAll();
  if (last) page = page.where(keyColumns, '>', keyOf(last));
  return database.read(compile(page.orderBy(keyOrder).limit(pageRows)));
}

async function rowLike(database: Database, row: Row): Promise<Row | undefined> {
  const rows = database.dialect.build.selectFrom('summarizer_usage').selectAll();
  return (await database.read(compile(rows.where(keyColumns, '=', keyOf(row)))))[0];
}

function keyOf(row: Row): RawBuilder<unknown> {
  return sql`(${sql.join(key.map((column) => row[column]))})`;
}
