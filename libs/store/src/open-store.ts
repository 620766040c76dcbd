import { hasErrorCode } from '#contracts';
import type { BoundLog, EventStore, SqlHalf } from './eventstoredb/open.js';
import { reasonOf, StoreRefused } from './ports/errors.js';
import type { Recovery } from './ports/recovery.js';
import { sqlDueWork } from './projections/due-work.js';
import { sqlProjections } from './projections/projections.js';
import type { Backend } from './sql/backend.js';
import { sqlDirectory } from './sql/directory.js';
import { establishIdentity } from './sql/identity.js';
import { sqlKeyVault } from './sql/key-vault.js';
import { keyWrapOf, type KeyWrap } from './sql/master-key.js';
import { knownSchemaVersion, migrate } from './sql/migrate.js';
import { sqlRecords } from './sql/records.js';
import { sqlSegments, statementsIn } from './sql/segments.js';
import { Settings } from './sql/settings.js';
import { sqlSnapshots } from './sql/snapshots.js';
import { sqlUsage } from './sql/usage.js';
import { sqlVectors } from './sql/vectors.js';
import { openSqlite } from './sqlite/backend.js';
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
  return (await assemble(options, keyWrapOf(options.masterKey), 'serve')).store;
}

/** Opens a store whose log is in EventStoreDB, also where that disagrees with its database. */
export async function openStoreForRecovery(options: StoreOptions): Promise<Required<Assembled>> {
  const { store, recovery } = await assemble(options, keyWrapOf(options.masterKey), 'recover');
  if (recovery) return { store, recovery };
  await store.close();
  throw new StoreRefused('This database holds its own log, so the two cannot disagree.');
}

/** Unlike `openStore`, it accepts an unfinished copy. */
export async function openCopyTarget(options: StoreOptions, keyWrap: KeyWrap): Promise<Store> {
  return (await assemble(options, keyWrap, 'copy')).store;
}

type Purpose = 'serve' | 'recover' | 'copy';

interface Assembled {
  readonly store: Store;
  readonly recovery?: Recovery;
}

async function assemble(options: StoreOptions, keyWrap: KeyWrap, purpose: Purpose): Promise<Assembled> {
  const eventStore = options.eventStore === undefined ? undefined : await openEventStore(options.eventStore);
  let backend: Backend | undefined;
  try {
    backend = await openBackend(options.database);
    const bind = purpose === 'recover' ? eventStore?.bindForRecovery : eventStore?.bind;
    const assembled = await storeOn(backend, bind, keyWrap);
    const isUnfinished = (await new Settings(backend.database).get('unfinished_copy_of')) !== undefined;
    if (!isUnfinished || purpose === 'copy') return assembled;
    throw new StoreRefused(
      'This database holds an unfinished copy. Run the same migration or restore again.',
    );
  } catch (error) {
    eventStore?.close();
    await backend?.database.close();
    throw refusal(`the database ${options.database}`, error);
  }
}

async function storeOn(
  backend: Backend,
  bindEventStore: ((sql: SqlHalf) => Promise<BoundLog>) | undefined,
  keyWrap: KeyWrap,
): Promise<Assembled> {
  const { database } = backend;
  await migrate(database);
  const settings = new Settings(database);
  const identity = await establishIdentity(settings, bindEventStore ? 'eventstoredb' : 'sql', keyWrap);
  const keys = sqlKeyVault(database, keyWrap);
  const { storeId, digestSecret } = identity;
  const sql = { storeId, database, keys, directory: sqlDirectory(database, digestSecret) };
  const { log, directory, recovery }: BoundLog = bindEventStore
    ? await bindEventStore(sql)
    : { log: await backend.openLog(keys), directory: sql.directory };
  const copyFileTo = bindEventStore ? undefined : backend.copyFileTo;
  const segments = sqlSegments(database, keyWrap);
  const store: Store = {
    log,
    keys,
    directory,
    snapshots: sqlSnapshots(database),
    segments,
    statements: statementsIn(segments),
    vectors: sqlVectors(database),
    ...sqlProjections(database),
    dueWork: sqlDueWork(database),
    records: sqlRecords(database),
    usage: sqlUsage(database),
    transfer: { database, identity, keyWrap, keys, copyFileTo },
    expectKnownSchema: () => knownSchemaVersion(database),
    async ping() {
      await Promise.all([database.ping(), log.ping?.()]);
    },
    async close() {
      await log.close?.();
      await database.close();
    },
  };
  return { store, recovery };
}

// The drivers of PostgreSQL and EventStoreDB are loaded only by those who use them.

async function openBackend(database: string): Promise<Backend> {
  if (/^postgres(ql)?:\/\//.test(database))
    return (await import('./postgres/backend.js')).openPostgres(database);
  // SQLite takes an empty path for a temporary database, and a mistyped URL would become a folder.
  if (database.trim() === '' || database.includes('://')) {
    throw new StoreRefused('The database must be the path of a SQLite file, or a postgres:// URL.');
  }
  return openSqlite(database);
}

async function openEventStore(url: string): Promise<EventStore> {
  const { connectEventStore } = await import('./eventstoredb/open.js');
  return connectEventStore(url).catch((error: unknown) => {
    throw refusal(`the event store ${url}`, error);
  });
}

function refusal(what: string, error: unknown): StoreRefused {
  if (error instanceof StoreRefused) return error;
  const reason = reasonOf(hasErrorCode(error, 'store_unavailable') ? (error.cause ?? error) : error);
  // A URL can hold a password before its host, or in its query.
  const shown = what.replace(/:\/\/(?:.*@)?([^?]*).*/s, '://$1');
  return new StoreRefused(`Cannot open ${shown}: ${reason}`, { cause: error });
}
