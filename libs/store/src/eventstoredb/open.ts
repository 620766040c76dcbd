import { jsonEvent } from '@eventstore/db-client';
import { StoreRefused } from '../ports/errors.js';
import type { Recovery } from '../ports/recovery.js';
import type { Directory } from '../ports/state.js';
import type { OpenLog } from '../sql/backend.js';
import type { Database } from '../sql/database.js';
import type { SqlKeyVault } from '../sql/key-vault.js';
import { Settings } from '../sql/settings.js';
import { Agreement, type AgreementParts, type Guard } from './agreement/agreement.js';
import { Comparison } from './agreement/comparison.js';
import { databaseFacts } from './agreement/database-facts.js';
import { Mismatch } from './agreement/mismatch.js';
import { noGuard, openRecovery } from './agreement/recovery.js';
import { Watermarks } from './agreement/watermarks.js';
import { appendRecords, readNewest, readRecords } from './client/calls.js';
import { readConnectionString } from './client/connection-string.js';
import { Connection } from './client/connection.js';
import { tlsAdvice } from './client/tls-advice.js';
import { EventStoreLog, type LogParts } from './event-log.js';
import { AllStreamReader } from './records/all-stream-reader.js';
import { Staging } from './records/staging.js';
import { StreamNames } from './records/stream-names.js';
import { StreamReader } from './records/stream-reader.js';

/** The half of a store that stays in SQL. */
export interface SqlHalf {
  readonly storeId: string;
  readonly database: Database;
  readonly keys: SqlKeyVault;
  readonly directory: Directory;
}

export interface BoundLog {
  readonly log: OpenLog;
  readonly directory: Directory;
  readonly recovery?: Recovery;
}

export interface EventStore {
  /** Refuses a database that disagrees with the log, now and at any later call. */
  readonly bind: (sql: SqlHalf) => Promise<BoundLog>;
  readonly bindForRecovery: (sql: SqlHalf) => Promise<BoundLog>;
  close(): void;
}

/** Resolves once the server has let the user read, so that a mistake in the URL binds no database to it. */
export async function connectEventStore(url: string): Promise<EventStore> {
  const connection = await connect(url);
  return {
    async bind(sql) {
      const parts = await partsOf(connection, sql);
      const agreement = new Agreement(parts);
      await agreement.check().catch((error: unknown) => {
        throw error instanceof Mismatch ? new StoreRefused(error.message) : error;
      });
      return { log: new EventStoreLog(parts, agreement), directory: guarded(sql.directory, agreement) };
    },

    async bindForRecovery(sql) {
      const parts = await partsOf(connection, sql);
      const log = new EventStoreLog(parts, noGuard(parts));
      return { log, directory: sql.directory, recovery: await openRecovery(parts) };
    },

    close: () => connection.close(),
  };
}

async function connect(url: string): Promise<Connection> {
  const settings = readConnectionString(url);
  let connection: Connection | undefined;
  try {
    connection = new Connection(settings);
    await readRecords(connection, 'turnlog_probe', { maxCount: 1 });
    await readNewest(connection);
    return connection;
  } catch (error) {
    connection?.close();
    const advice = await tlsAdvice(settings);
    throw advice === undefined ? error : new Error(advice, { cause: error });
  }
}

async function partsOf(connection: Connection, sql: SqlHalf): Promise<LogParts & AgreementParts> {
  const settings = new Settings(sql.database);
  const names = new StreamNames(sql.storeId);
  const staging = new Staging(connection, names.stagingPrefix);
  const log = { connection, names, staging, reader: new StreamReader(connection, names, staging) };
  const database = databaseFacts(sql.database);
  const watermarks = new Watermarks(settings);

  const isNew = (await settings.get('log_marked')) === undefined;
  if (isNew) {
    await appendRecords(connection, names.marker, 0, [jsonEvent({ type: 'StoreCreated', data: {} })]);
  } else if ((await readRecords(connection, names.marker, { maxCount: 1 })).length === 0) {
    throw new StoreRefused(
      'This event store is not the one that the database was written with, or it has lost its data. Set that one.',
    );
  }
  // A new store has no earlier records to check, and a copy that resumes checks its own.
  const isCopy = (await settings.get('unfinished_copy_of')) !== undefined;
  if (isNew || isCopy) {
    const watermark = { through: (await readNewest(connection))?.position, acceptances: 0 };
    await (isCopy ? watermarks.put(watermark) : watermarks.add(watermark));
  }
  await settings.add('log_marked', 'yes');

  const comparison = new Comparison(log, database);
  const allStream = new AllStreamReader(connection, names.logPrefix);
  return { ...log, keys: sql.keys, database, watermarks, comparison, allStream };
}

/** A database that is behind would call a conversation unknown, and give its stream's id to another. */
function guarded(directory: Directory, guard: Guard): Directory {
  return {
    ...directory,
    find: (...name) => guard.beforeRead().then(() => directory.find(...name)),
    open: (...name) => guard.beforeWrite().then(() => directory.open(...name)),
  };
}
