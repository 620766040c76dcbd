import { statSync } from 'node:fs';
import type { Command } from 'commander';
import type { Store, StoreOptions } from '#store';
import { usageError } from '../terminal/exit.js';
import type { OutputOptions } from '../terminal/output.js';

export interface StoreFlags extends OutputOptions {
  readonly database?: string;
  readonly eventStore?: string;
}

export function withStoreOptions(command: Command, what: string): Command {
  return command
    .option('--database <url>', `${what}: a SQLite file or a postgres:// URL (default: as for serve)`)
    .option('--event-store <url>', 'an esdb:// URL, if its log is in EventStoreDB');
}

export async function storeOptionsOf({ database, eventStore }: StoreFlags): Promise<StoreOptions> {
  const { readConfig } = await import('#server');
  return readConfig(process.env, { database, eventStore }).store;
}

export async function withExistingStore<Result>(
  options: StoreOptions,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  await expectStore(options);
  const { openStore } = await import('#store');
  const store = await openStore(options);
  return work(store).finally(() => store.close());
}

/** Checks first, because opening a mistyped path would create an empty store, on which the command would succeed. */
export async function expectStore({ database: path }: StoreOptions): Promise<void> {
  if (path.includes('://')) return;
  if (!statSync(path, { throwIfNoEntry: false })?.isFile())
    throw usageError(`There is no database at ${path}.`);
  const { default: Sqlite } = await import('better-sqlite3');
  const file = new Sqlite(path, { fileMustExist: true });
  try {
    file.prepare('select version from turnlog_migrations');
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    if (/^SQLITE_(ERROR|NOTADB)$/.test(code)) throw usageError(`${path} is not a database of Turnlog's.`);
    throw new Error(`Cannot read ${path}: ${message}`, { cause: error });
  } finally {
    file.close();
  }
}
