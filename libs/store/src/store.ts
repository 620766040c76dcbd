import type { EventLog } from './ports/event-log.js';
import type { Segments, Statements, Vectors } from './ports/indexes.js';
import type { Directory, DueWork, KeyVault, Records, Snapshots } from './ports/state.js';
import type { Usage } from './ports/usage.js';
import type { Projections, Reports } from './projections/projections.js';
import type { Database } from './sql/database.js';
import type { Identity } from './sql/identity.js';
import type { SqlKeyVault } from './sql/key-vault.js';
import type { KeyWrap } from './sql/master-key.js';

/** The internals of a store, which a copy must read and write as they are. */
export interface Transfer {
  readonly database: Database;
  readonly identity: Identity;
  readonly keyWrap: KeyWrap;
  readonly keys: SqlKeyVault;
  /** Where one SQLite file holds the whole store: copies it, as of one moment, into an empty file. */
  readonly copyFileTo: ((path: string) => Promise<void>) | undefined;
}

export interface Store {
  readonly log: EventLog;
  readonly keys: KeyVault;
  readonly directory: Directory;
  readonly snapshots: Snapshots;
  readonly segments: Segments;
  readonly statements: Statements;
  readonly vectors: Vectors;
  readonly projections: Projections;
  readonly reports: Reports;
  readonly dueWork: DueWork;
  readonly records: Records;
  readonly usage: Usage;
  /** For `copyStore` and `backupStore` alone. */
  readonly transfer: Transfer;
  /** Rejects if a newer release has migrated the store since it was opened. */
  expectKnownSchema(): Promise<unknown>;
  /** Resolves if the store can serve now. */
  ping(): Promise<void>;
  /** Waits for writes that are under way. */
  close(): Promise<void>;
}
