import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { expect, it } from 'vitest';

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

/** PostgreSQL, or nothing and a word that `suite` is skipped. Call it while tests are collected. */
export function postgresKinds(suite: string): StoreKind[] {
  if (postgresServer) return [postgres];
  const remedy = 'export TURNLOG_TEST_DATABASE=$(.ci/postgres start)';
  it(`runs ${suite} on PostgreSQL`, ({ skip }) => {
    expect(process.env.CI, `CI needs PostgreSQL for ${suite}: ${remedy}`).not.toBe('true');
    process.stderr.write(`Skipped on PostgreSQL: ${suite}. To run it: ${remedy}\n`);
    skip();
  });
  return [];
}

/** Every kind of store that can run here, for `describe.each`. */
export function storeKinds(suite: string): StoreKind[] {
  return [sqlite, ...postgresKinds(suite), eventStoreDoubleWith(sqlite), ...realEventStoreKinds];
}
