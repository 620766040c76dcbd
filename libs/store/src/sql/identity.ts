import { randomBytes } from 'node:crypto';
import { StoreRefused } from '../errors.js';
import type { KeyWrap } from '../master-key.js';
import type { Database } from './database.js';
import { compile } from './statement.js';

export type LogKind = 'sql' | 'eventstoredb';

/** What is fixed when a database is first opened. */
export interface Identity {
  /** Random. It keeps the streams of two stores apart in one EventStoreDB. */
  readonly storeId: string;
  readonly digestSecret: Buffer;
}

/** Reads the identity, or makes it. Refuses a configuration that would misread what is stored. */
export async function establishIdentity(
  database: Database,
  log: LogKind,
  keyWrap: KeyWrap,
): Promise<Identity> {
  const { build } = database.dialect;
  const proposed = {
    digest_secret: keyWrap.wrap(randomBytes(32)).toString('hex'),
    log,
    master_key: keyWrap.fingerprint,
    store_id: randomBytes(6).toString('hex'),
  };
  await database.commit([
    build
      .insertInto('settings')
      .values(Object.entries(proposed).map(([name, value]) => ({ name, value })))
      .onConflict((conflict) => conflict.doNothing())
      .compile(),
  ]);
  const rows = await database.read(compile(build.selectFrom('settings').selectAll()));
  const stored = Object.fromEntries(rows.map((row) => [row.name, row.value])) as typeof proposed;

  if (stored.log !== log) throw new StoreRefused(otherLog[stored.log]);
  if (stored.master_key !== keyWrap.fingerprint) {
    throw new StoreRefused(otherMasterKey(stored.master_key, keyWrap.fingerprint));
  }
  return { storeId: stored.store_id, digestSecret: keyWrap.unwrap(Buffer.from(stored.digest_secret, 'hex')) };
}

const otherLog: Record<LogKind, string> = {
  sql: 'This database holds its own log, but an event store is configured. Unset the event store, or move the data with `turnlog migrate`.',
  eventstoredb:
    'This database keeps its log in EventStoreDB, but no event store is configured. Set the one that it was written with.',
};

function otherMasterKey(stored: string, given: string): string {
  if (given === '') return 'This database is protected by a master key, but none is configured. Set it.';
  if (stored !== '')
    return 'The master key is not the one that this database was written with. Set that one.';
  return 'This database was written without a master key. Unset it, or move the data to a new database that has it with `turnlog migrate`.';
}
