import type { Expression, Kysely, RawBuilder, Selectable, SelectQueryBuilder, SqlBool } from 'kysely';
import type { Tables } from './schema.js';
import type { Query } from './statement.js';

/** All that differs between the SQL of SQLite and of PostgreSQL. */
export interface Dialect {
  readonly build: Kysely<Tables>;
  readonly ddl: {
    /** An ascending primary key that the database assigns. */
    readonly serial: string;
    /** A 64-bit integer. */
    readonly integer: string;
    readonly bytes: string;
    /** Ends a table of small rows that is best stored in the order of its primary key. */
    readonly clustered: string;
    /** Keeps other instances from creating tables until the commit. */
    readonly lock: readonly string[];
    /** What the log needs beyond the shared `events` table. */
    readonly log: readonly string[];
    /** Makes new rows of the directory follow those that were inserted with their ids. */
    readonly continueDirectory: readonly string[];
  };
  /** The numbers of a JSON array, as a table with the column `value`. */
  numbers(list: Expression<string>): RawBuilder<{ value: number }>;
  /** Whether a column is among the numbers of a JSON array. */
  isAmong(column: string, list: Expression<string>): RawBuilder<SqlBool>;
  /** The rows of a stream at the revisions of a JSON array, at a cost that the stream's length does not change. */
  atRevisions<Table extends 'events' | 'keys' | 'vectors'>(
    table: Table,
    streamId: Expression<number>,
    revisions: Expression<string>,
  ): RawBuilder<Selectable<Tables[Table]>>;
  least(a: Expression<unknown>, b: Expression<unknown>): RawBuilder<number>;
  greatest(a: Expression<unknown>, b: Expression<unknown>): RawBuilder<number>;
  /** As many zero bytes as a column holds. */
  zeros(column: string): RawBuilder<Buffer>;
  /** Claims the selected rows, passing over those that another transaction has claimed. */
  skipLocked<Table extends keyof Tables, Row>(
    select: SelectQueryBuilder<Tables, Table, Row>,
  ): SelectQueryBuilder<Tables, Table, Row>;
}

/** Runs queries. A write is durable when it resolves. */
export interface Database {
  readonly dialect: Dialect;
  read<Row>(query: Query<Row>): Promise<Row[]>;
  /** `read`, for up to some thousands of rows with bytes in them, which may share their memory. */
  readBatch<Row>(query: Query<Row>): Promise<Row[]>;
  /** Commits one statement, and answers the rows that it returns. */
  write<Row>(query: Query<Row>): Promise<Row[]>;
  /** Commits all of the statements or none. */
  commit(queries: readonly Query[]): Promise<void>;
  /** Commits `guard` and the rest, unless `guard` changes no row. */
  commitIf(guard: Query, queries?: readonly Query[]): Promise<boolean>;
  /**
   * Removes the copies of overwritten bytes that the database keeps, as far as it lets a client. Where a reader
   * is in the way, it resolves all the same, and the copies go once the reader has.
   */
  purge(): Promise<void>;
  /** Resolves once every purge that a reader delayed is done. */
  purged(): Promise<void>;
  ping(): Promise<void>;
  close(): Promise<void>;
}
