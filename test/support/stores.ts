import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { it } from 'vitest';
import { lacks } from './needs.js';

/** An empty store that nothing else uses. Other processes can open it too. */
export interface FreshStore {
  readonly options: { readonly database: string; readonly eventStore?: string };
  cleanUp(): Promise<void>;
}

export interface StoreKind {
  readonly name: string;
  create(): Promise<FreshStore>;
}

const postgresServer = process.env.TURNLOG_TEST_DATABASE;
const realEventStore = process.env.TURNLOG_TEST_EVENT_STORE;

export const sqlite: StoreKind = {
  name: 'SQLite',
  async create() {
    const folder = await mkdtemp(join(tmpdir(), 'turnlog-'));
    return {
      options: { database: join(folder, 'turnlog.db') },
      cleanUp: () => rm(folder, { recursive: true, force: true }),
    };
  },
};

const postgres: StoreKind = {
  name: 'PostgreSQL',
  async create() {
    const name = `turnlog_test_${randomBytes(8).toString('hex')}`;
    await onPostgresServer(`create database ${name}`);
    const url = new URL(postgresServer!);
    url.pathname = name;
    return {
      options: { database: url.href },
      cleanUp: () => onPostgresServer(`drop database ${name} with (force)`),
    };
  },
};

async function onPostgresServer(statement: string) {
  const client = new pg.Client(postgresServer);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** The double runs in the test's own process, so the test must not block while another process uses it. */
export function eventStoreDoubleWith(sql: StoreKind): StoreKind {
  return {
    name: `the EventStoreDB double with ${sql.name}`,
    async create() {
      const { EventStoreDouble } = await import('./stores/event-store-double.js');
      const [fresh, double] = await Promise.all([sql.create(), EventStoreDouble.start()]);
      return {
        options: { ...fresh.options, eventStore: double.url },
        cleanUp: () => fresh.cleanUp().finally(() => double.stop()),
      };
    },
  };
}

/** Each store names its streams apart. They stay in the server, so use one that can be thrown away. */
const realEventStoreKinds: StoreKind[] = (realEventStore ? [realEventStore] : []).map((eventStore) => ({
  name: 'EventStoreDB with SQLite',
  async create() {
    const fresh = await sqlite.create();
    return { ...fresh, options: { ...fresh.options, eventStore } };
  },
}));

/** PostgreSQL, or nothing and a skipped test in its place. Call it while tests are collected. */
export function postgresKinds(): StoreKind[] {
  if (!lacks('PostgreSQL')) return [postgres];
  // oxlint-disable-next-line vitest/expect-expect -- It only shows in the report what did not run.
  it('runs on PostgreSQL', ({ skip }) => skip());
  return [];
}

export function sqlKinds(): StoreKind[] {
  return [sqlite, ...postgresKinds()];
}

/** Every kind of store that can run here, for `describe.each`. */
export function storeKinds(): StoreKind[] {
  return [...sqlKinds(), eventStoreDoubleWith(sqlite), ...realEventStoreKinds];
}

/** A rule of the domain holds whatever the store, so SQLite alone checks it, unless TURNLOG_TEST_STORES=all. */
export function forRules(kinds: StoreKind[]): StoreKind[] {
  return process.env.TURNLOG_TEST_STORES === 'all' ? kinds : [sqlite];
}
