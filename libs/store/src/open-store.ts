import { hasErrorCode } from '#contracts';
import { reasonOf, StoreRefused } from './errors.js';
import { keyWrapOf } from './master-key.js';
import { sqlDirectory } from './sql/directory.js';
import { sqlDueWork } from './sql/due-work.js';
import { establishIdentity } from './sql/identity.js';
import { sqlKeyVault } from './sql/key-vault.js';
import { migrate } from './sql/migrate.js';
import { sqlProjections } from './sql/projections.js';
import { sqlRecords } from './sql/records.js';
import { sqlSnapshots } from './sql/snapshots.js';
import { SqliteDatabase } from './sqlite/database.js';
import { sqliteEventLog } from './sqlite/event-log.js';
import type { Store } from './store.js';

export interface StoreOptions {
  /** The path of a SQLite file, `:memory:`, or a `postgres://` URL. */
  readonly database: string;
  /** An `esdb://` connection string. The log then lives there, and the rest in `database`. */
  readonly eventStore?: string | undefined;
  /** Wraps the content keys at rest. It is fixed when the database is made. */
  readonly masterKey?: string | undefined;
}

/** Opens the store, making or migrating its schema. Rejects with `StoreRefused`. */
export async function openStore(options: StoreOptions): Promise<Store> {
  const keyWrap = keyWrapOf(options.masterKey);
  let opened: SqliteDatabase | undefined;
  try {
    const database = (opened = await SqliteDatabase.open(options.database));
    await migrate(database);
    const identity = await establishIdentity(database, 'sql', keyWrap);
    const keys = sqlKeyVault(database, keyWrap);
    return {
      log: sqliteEventLog(database, keys),
      keys,
      directory: sqlDirectory(database, () => identity.digestSecret),
      snapshots: sqlSnapshots(database),
      projections: sqlProjections(database),
      dueWork: sqlDueWork(database),
      records: sqlRecords(database),
      ping: () => database.ping(),
      close: () => database.close(),
    };
  } catch (error) {
    await opened?.close();
    if (error instanceof StoreRefused) throw error;
    const reason = reasonOf(hasErrorCode(error, 'store_unavailable') ? (error.cause ?? error) : error);
    throw new StoreRefused(`Cannot open the database ${options.database}: ${reason}`, { cause: error });
  }
}
