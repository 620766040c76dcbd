import Sqlite from 'better-sqlite3';
import pg from 'pg';
import type { EventStoreData } from './event-store-data.js';

type Run = (statement: string, values?: unknown[]) => Promise<Record<string, unknown>[]>;

async function inTransaction<Result>(database: string, work: (run: Run) => Promise<Result>) {
  if (database.startsWith('postgres')) {
    const client = new pg.Client(database);
    await client.connect();
    await client.query('begin isolation level repeatable read');
    const result = await work(async (statement, values) => (await client.query(statement, values)).rows);
    await client.query('commit');
    await client.end();
    return result;
  }
  const file = new Sqlite(database);
  file.exec('begin immediate');
  const result = await work(async (statement, values = []) => {
    const prepared = file.prepare(statement.replaceAll(/\$\d+/g, '?'));
    return prepared.reader ? (prepared.all(values) as Record<string, unknown>[]) : (prepared.run(values), []);
  });
  file.exec('commit').close();
  return result;
}

/** The rows of every table, by its name. */
export function readTables(database: string) {
  return inTransaction(database, async (run) => {
    const names = await run(
      database.startsWith('postgres')
        ? `select tablename as name from pg_tables where schemaname = 'public'`
        : `select name from sqlite_schema where type = 'table'`,
    );
    const rows = new Map<string, Record<string, unknown>[]>();
    for (const { name } of names) rows.set(String(name), await run(`select * from ${String(name)}`));
    return rows;
  });
}

/** Backs up every table, as the database's own tools do. The answer restores them in place, under any server. */
export async function backUpDatabase(database: string) {
  const isPostgres = database.startsWith('postgres');
  const tables = await readTables(database);
  return () =>
    inTransaction(database, async (run) => {
      if (isPostgres) await run(`lock ${[...tables.keys()].join()}`);
      for (const [table, rows] of tables) {
        await run(`delete from ${table}`);
        for (const row of rows) {
          const slots = Object.keys(row).map((_, index) => `$${index + 1}`);
          await run(
            `insert into ${table} (${Object.keys(row).join()}) values (${slots.join()})`,
            Object.values(row),
          );
        }
      }
      if (isPostgres)
        await run(`select setval(pg_get_serial_sequence('directory', 'id'), max(id)) from directory`);
    });
}

/** Leaves the database as the first release did, which kept no witness of its log. */
export function forgetWitness(database: string, checkpoint?: string) {
  return inTransaction(database, async (run) => {
    await run(`delete from settings where name in ('log_witness', 'log_last_append')`);
    if (checkpoint) await run(`update settings set value = $1 where name = 'checkpoint'`, [checkpoint]);
  });
}

/** Leaves the log as the first release did, which did not mark the records that a copy or an import wrote. */
export function forgetCopyMarks(log: EventStoreData) {
  const mark = ',"isCopied":true';
  for (const record of log.all) {
    // Spaces keep each record's size, and so its position.
    const text = Buffer.from(record.metadata).toString().replace(mark, ' '.repeat(mark.length));
    Object.assign(record, { metadata: Buffer.from(text) });
  }
}
