import type { Generated } from 'kysely';
import type { Dialect } from './database.js';

export interface Tables {
  turnlog_migrations: { version: number };
  settings: { name: string; value: string };
  /** A conversation's events are stream `2 * id`, and its receipts stream `2 * id + 1`. */
  directory: { id: Generated<number>; tenant: string; name: Buffer; digest: Buffer | null };
  events: {
    position: Generated<number>;
    stream_id: number;
    revision: number;
    type: string;
    header: Buffer;
    hash: Buffer;
    sealed: Buffer | null;
  };
  /** In SQLite only: the content of an event whose `sealed` is empty. */
  chunks: { stream_id: number; revision: number; hash: Buffer; number: number; bytes: Buffer };
  keys: { id: Generated<number>; stream_id: number; revision: number; key: Buffer };
  records: { kind: string; id: Buffer; value: string };
  snapshots: { stream_id: number; revision: number };
  snapshot_pages: { stream_id: number; name: string; bytes: Buffer };
  segments: { stream_id: number; number: number; format: number; sealed: Buffer };
  vectors: { stream_id: number; model: number; revision: number; sealed: Buffer };
  catalog: {
    stream_id: number;
    tenant: string;
    user_digest: Buffer | null;
    created_at: number;
    updated_at: number;
  };
  due_work: {
    stream_id: number;
    version: number;
    due_at: number | null;
    owner: string | null;
    leased_until: Generated<number>;
  };
  carriers: { stream_id: number; summary: number; first: number; last: number };
}

/** Version n of the schema is the first n of these. A released one never changes. */
export const migrations: readonly ((ddl: Dialect['ddl']) => string[])[] = [
  ({ serial, integer, bytes, clustered, log }) => [
    `create table settings (name text primary key, value text not null) ${clustered}`,
    `create table directory (id ${serial}, tenant text not null, name ${bytes} not null, digest ${bytes} unique)`,
    // `sealed` comes last, so that a reader of the other columns never walks its overflow pages.
    `create table events (
      position ${serial}, stream_id ${integer} not null, revision ${integer} not null,
      type text not null, header ${bytes} not null, hash ${bytes} not null, sealed ${bytes},
      unique (stream_id, revision))`,
    ...log,
    // Keys only ever join the end of this table and keep their length, so SQLite never moves one and leaves
    // a copy behind. For the same reason no row is deleted, and no index holds `key`.
    `create table keys (
      id ${serial}, stream_id ${integer} not null, revision ${integer} not null, key ${bytes} not null)`,
    `create index keys_by_event on keys (stream_id, revision)`,
    `create table records (kind text not null, id ${bytes} not null, value text not null, primary key (kind, id))`,
    `create table snapshots (stream_id ${integer} primary key, revision ${integer} not null)`,
    `create table snapshot_pages (
      stream_id ${integer} not null, name text not null, bytes ${bytes} not null, primary key (stream_id, name))`,
    `create table segments (
      stream_id ${integer} not null, number ${integer} not null, format ${integer} not null,
      sealed ${bytes} not null, primary key (stream_id, number, format))`,
    `create table vectors (
      stream_id ${integer} not null, revision ${integer} not null, model ${integer} not null,
      sealed ${bytes} not null, primary key (stream_id, revision, model))`,
    // Without it, a change of model would walk all of the old model's vectors to find the new one's last.
    `create index vectors_by_model on vectors (stream_id, model, revision)`,
    `create table catalog (
      stream_id ${integer} primary key, tenant text not null, user_digest ${bytes},
      created_at ${integer} not null, updated_at ${integer} not null)`,
    `create index catalog_by_tenant on catalog (tenant, stream_id)`,
    `create index catalog_by_user on catalog (tenant, user_digest, stream_id) where user_digest is not null`,
    `create table due_work (
      stream_id ${integer} primary key, version ${integer} not null, due_at ${integer},
      owner text, leased_until ${integer} not null default 0)`,
    `create index due_work_by_time on due_work (due_at, stream_id) where due_at is not null`,
    `create table carriers (
      stream_id ${integer} not null, summary ${integer} not null, last ${integer} not null,
      first ${integer} not null, primary key (stream_id, summary, last)) ${clustered}`,
    `insert into settings (name, value) values ('checkpoint', '')`,
  ],
];
