import type { EventLog } from '../ports/event-log.js';
import type { Database } from './database.js';
import type { SqlKeyVault } from './key-vault.js';

export interface OpenLog extends EventLog {
  /** For a log with a connection of its own. */
  ping?(): Promise<void>;
  close?(): Promise<void>;
}

/** A SQL database, with the operations that differ between SQLite and PostgreSQL. */
export interface Backend {
  readonly database: Database;
  openLog(keys: SqlKeyVault): Promise<OpenLog>;
  /** Copies the database, as of one moment, into an empty SQLite file. */
  readonly copyFileTo?: (path: string) => Promise<void>;
}
