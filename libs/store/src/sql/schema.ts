import type { Generated } from 'kysely';
import type { Dialect } from './database.js';

/** Each read model adds its own tables, in its file under `projections/`. */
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
  /** The running totals of one writer, which is one process for at most a day. */
  summarizer_usage: {
    tenant: string;
    day: number;
    model: Buffer;
    writer: string;
    calls: number;
    input_tokens: number;
    output_tokens: number;
    failures: number;
  };
  snapshots: { stream_id: number; revision: number };
  snapshot_pages: { stream_id: number; name: string; bytes: Buffer };
  segments: { stream_id: number; number: number; format: number; sealed: Buffer };
  vectors: { stream_id: number; model: number; revision: number; sealed: Buffer };
}

/**
 * Version n of the schema is the first n of these. A released one never changes. A release refuses to open a store
 * with more migrations than it knows, and checks no other version there. So a release that raises the version of
 * the events or of the prompt renderer must append a migration too, even an empty one: `() => []`.
 */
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
  ({ integer }) => [
    // The defaults let an instance of the earlier schema serve on until it is replaced.
    `alter table due_work add column tenant text not null default ''`,
    `alter table due_work add column decided_at ${integer} not null default 0`,
    `alter table due_work add column memo text`,
    `update due_work set tenant = catalog.tenant, decided_at = catalog.updated_at
      from catalog where catalog.stream_id = due_work.stream_id and due_work.due_at is not null`,
    `create table due_model_work (
      stream_id ${integer} primary key, tenant text not null, version ${integer} not null, due_at ${integer},
      decided_at ${integer} not null, owner text, leased_until ${integer} not null default 0, memo text)`,
    `create index due_model_work_by_time on due_model_work (due_at, stream_id) where due_at is not null`,
    ...['due_work', 'due_model_work'].flatMap((queue) => [
      `create index ${queue}_by_tenant on ${queue} (tenant, due_at, stream_id) where due_at is not null`,
      `create index ${queue}_by_decision on ${queue} (decided_at) where due_at is not null`,
      `create index ${queue}_by_lease on ${queue} (leased_until) where owner is not null`,
    ]),
  ],
  // For version 2 of the events and of the renderer.
  () => [],
  // For user memory and forks, with version 3 of the events and of the renderer.
  ({ integer, clustered }) => [
    `insert into settings (name, value) values ('batches', '0')`,
    `alter table catalog add column batch ${integer} not null default 0`,
    `create index catalog_by_batch on catalog (tenant, user_digest, batch) where user_digest is not null`,
    `create table tags (stream_id ${integer} primary key, tenant text not null, tag text not null)`,
    `create index tags_by_tag on tags (tenant, tag)`,
    `create table memory_uses (
      stream_id ${integer} not null, memory text not null, first ${integer} not null,
      primary key (stream_id, memory)) ${clustered}`,
    `create index memory_uses_by_memory on memory_uses (memory, stream_id)`,
  ],
  // For the order by last message, with version 4 of the events and of the renderer.
  ({ integer }) => [
    // -1 stands for a time that is not known yet.
    `alter table catalog add column last_message_at ${integer} not null default -1`,
    `create index catalog_by_last_message on catalog (tenant, last_message_at, stream_id)`,
    `create index catalog_by_user_and_last_message on catalog (tenant, user_digest, last_message_at, stream_id)
      where user_digest is not null`,
  ],

  // For the reports on whole tenants, with version 5 of the events. Their checkpoint begins at the start of the log.
  ({ integer, bytes, clustered }) => [
    `insert into settings (name, value) values ('reports_checkpoint', '')`,
    `create table summary_versions (
      stream_id ${integer} not null, version text not null, tenant text not null, first_at ${integer} not null,
      last_at ${integer} not null, valid ${integer} not null, primary key (stream_id, version)) ${clustered}`,
    `create index summary_versions_by_version on summary_versions (tenant, version, stream_id)`,
    `create index summary_versions_by_tenant on summary_versions (tenant, stream_id)`,
    `create table sweeps (stream_id ${integer} primary key, tenant text not null)`,
    `create index sweeps_by_tenant on sweeps (tenant, stream_id)`,
    `create table feed (
      tenant text not null, revision ${integer} not null, event_id text not null, entry text not null,
      primary key (tenant, revision), unique (tenant, event_id)) ${clustered}`,
    `create table summarizer_usage (
      tenant text not null, day ${integer} not null, model ${bytes} not null, writer text not null,
      calls ${integer} not null, input_tokens ${integer} not null, output_tokens ${integer} not null,
      failures ${integer} not null, primary key (tenant, day, model, writer)) ${clustered}`,
    `create table prompt_usage (
      tenant text not null, day ${integer} not null, model ${bytes} not null,
      prompts ${integer} not null, sent_tokens ${integer} not null, saved_tokens ${integer} not null,
      primary key (tenant, day, model)) ${clustered}`,
    `create table summary_failures (
      stream_id ${integer} not null, target text not null, tenant text not null, revision ${integer} not null,
      primary key (stream_id, target)) ${clustered}`,
    `create index summary_failures_by_tenant on summary_failures (tenant, stream_id)`,
    `create index directory_by_name on directory (name)`,
  ],
];
