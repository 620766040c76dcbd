import { existsSync } from 'node:fs';
import { type Command, Option } from 'commander';
import type { Answer, Request } from '#client';
import { type StoreFlags, storeOptionsOf } from '../store/store-options.js';
import { type ClientOptions, connect } from '../terminal/command.js';
import { usageError } from '../terminal/exit.js';
import { note } from '../terminal/output.js';

export type KeyManager = {
  [Name in 'createKey' | 'listKeys' | 'revokeKey']: (request: Request<Name>) => Promise<Answer<Name>>;
};

export interface ManagerOptions extends ClientOptions, StoreFlags {
  readonly local?: boolean;
}

export function withManagerOptions(command: Command): Command {
  const local = (flags: string, description: string): Option =>
    new Option(flags, description).implies({ local: true }).conflicts('url');
  return command
    .addOption(local('--local', 'open the database that serve would, with no server and no key'))
    .addOption(local('--database <url>', 'open this SQLite file or postgres:// URL (implies --local)'))
    .addOption(local('--event-store <url>', 'an esdb:// URL, if its log is in EventStoreDB'));
}

/** Whoever can open the database holds everything in it, so `--local` acts as the highest admin. */
export async function withKeyManager<Result>(
  options: ManagerOptions,
  work: (manager: KeyManager) => Promise<Result>,
  { mayCreateDatabase = false } = {},
): Promise<Result> {
  if (!options.local) return work(connect(options));
  const [{ ApiKeys, KeyOperations, localAdmin }, { openStore }] = await Promise.all([
    import('#service'),
    import('#store'),
  ]);
  const storeOptions = await storeOptionsOf(options);
  const { database } = storeOptions;
  if (!database.includes('://') && !existsSync(database)) {
    if (!mayCreateDatabase) throw usageError(`There is no database at ${database}.`);
    note(
      `There is no database at ${database}, so this makes one. The key works only on a server that opens it.`,
    );
  }
  const store = await openStore(storeOptions);
  const keys = new KeyOperations(new ApiKeys(store.records));
  return work({
    createKey: (request) => keys.createKey(request, localAdmin),
    listKeys: (request) => keys.listKeys(request, localAdmin),
    revokeKey: (request) => keys.revokeKey(request, localAdmin),
  }).finally(() => store.close());
}
