import { randomBytes } from 'node:crypto';
import { StoreRefused } from '../ports/errors.js';
import type { KeyWrap } from './master-key.js';
import type { Settings } from './settings.js';

export type LogKind = 'sql' | 'eventstoredb';

/** What is fixed when a database is first opened. */
export interface Identity {
  /** Random. It keeps the streams of two stores apart in one EventStoreDB. */
  readonly storeId: string;
  readonly digestSecret: Buffer;
}

/** Reads the identity, or makes it. Refuses a configuration that would misread what is stored. */
export async function establishIdentity(
  settings: Settings,
  log: LogKind,
  keyWrap: KeyWrap,
): Promise<Identity> {
  if ((await settings.add('log', log)) !== log) throw new StoreRefused(otherLog[log]);
  const fingerprint = await settings.add('master_key', keyWrap.fingerprint);
  if (fingerprint !== keyWrap.fingerprint) {
    throw new StoreRefused(otherMasterKey(fingerprint, keyWrap.fingerprint));
  }
  // Random bytes unwrap to random bytes, so a new secret need not be wrapped first.
  const wrappedSecret = await settings.add('digest_secret', randomBytes(32).toString('hex'));
  return {
    storeId: await settings.add('store_id', randomBytes(6).toString('hex')),
    digestSecret: keyWrap.unwrap(Buffer.from(wrappedSecret, 'hex')),
  };
}

/** The message for a mismatch, by the kind of log that is configured. */
const otherLog: Record<LogKind, string> = {
  eventstoredb:
    'This database holds its own log, but an event store is configured. Unset the event store, or move the data with `turnlog migrate`.',
  sql: 'This database keeps its log in EventStoreDB, but no event store is configured. Set the one that it was written with.',
};

function otherMasterKey(stored: string, given: string): string {
  if (given === '') return 'This database is protected by a master key, but none is configured. Set it.';
  if (stored !== '')
    return 'The master key is not the one that this database was written with. Set that one.';
  return 'This database was written without a master key. Unset it, or move the data to a new database that has it with `turnlog migrate`.';
}
