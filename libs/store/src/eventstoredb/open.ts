import { jsonEvent } from '@eventstore/db-client';
import type { OpenLog } from '../backend.js';
import { StoreRefused } from '../errors.js';
import type { SqlKeyVault } from '../sql/key-vault.js';
import type { Settings } from '../sql/settings.js';
import { appendRecords, readRecords } from './calls.js';
import { Connection } from './connection.js';
import { EventStoreLog } from './event-log.js';
import { StreamNames } from './stream-names.js';

export interface EventStore {
  openLog(storeId: string, keys: SqlKeyVault, settings: Settings): Promise<OpenLog>;
  close(): void;
}

/** Resolves once the server has answered, so that a mistyped address binds no database to it. */
export async function connectEventStore(url: string): Promise<EventStore> {
  const connection = new Connection(url);
  await readRecords(connection, 'turnlog_probe', { maxCount: 1 });
  return {
    async openLog(storeId, keys, settings) {
      const names = new StreamNames(storeId);
      if ((await settings.get('log_marked')) === undefined) {
        await appendRecords(connection, names.marker, 0, [jsonEvent({ type: 'StoreCreated', data: {} })]);
        await settings.add('log_marked', 'yes');
      } else if ((await readRecords(connection, names.marker, { maxCount: 1 })).length === 0) {
        throw new StoreRefused(
          'This event store is not the one that the database was written with, or it has lost its data. Set that one.',
        );
      }
      return new EventStoreLog(connection, names, keys);
    },
    close: () => connection.close(),
  };
}
