import { sql, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from 'kysely';
import type { Dialect } from '../sql/database.js';
import { queryBuilder } from '../sql/statement.js';

export const sqliteDialect: Dialect = {
  build: queryBuilder({
    createAdapter: () => new SqliteAdapter(),
    createIntrospector: (db) => new SqliteIntrospector(db),
    createQueryCompiler: () => new SqliteQueryCompiler(),
  }),
  ddl: {
    serial: 'integer primary key',
    integer: 'integer',
    bytes: 'blob',
    clustered: 'without rowid',
    lock: [],
    log: [
      `create table chunks (
        stream_id integer not null, revision integer not null, hash blob not null, number integer not null,
        bytes blob not null, primary key (stream_id, revision, hash, number))`,
    ],
    continueDirectory: [],
  },
  numbers: (list) => sql`json_each(${list})`,
  isAmong: (column, list) => sql`${sql.ref(column)} in (select value from json_each(${list}))`,
  atRevisions: (table, streamId, revisions) =>
    sql`(select * from ${sql.table(table)}
      where stream_id = ${streamId} and revision in (select value from json_each(${revisions})))`,
  least: (a, b) => sql`min(${a}, ${b})`,
  greatest: (a, b) => sql`max(${a}, ${b})`,
  zeros: (column) => sql`zeroblob(length(${sql.ref(column)}))`,
  // There is one writer at a time.
  skipLocked: (select) => select,
};
