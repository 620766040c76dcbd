import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { unavailable } from '../ports/errors.js';
import type { Query } from '../sql/statement.js';
import { packedSelect } from './packed-rows.js';

export const inMemory = ':memory:';
export const lockWaitMs = 1_000;
export const lockRetryMs = 3;

const pragmas = [
  'secure_delete = ON',
  'journal_mode = WAL',
  'synchronous = FULL',
  // On macOS a plain fsync leaves the data in the drive's cache.
  'fullfsync = ON',
  // Statement journals hold old pages, and so keys: they must not spill into temporary files.
  'temp_store = MEMORY',
  `journal_size_limit = ${64 * 1024 * 1024}`,
];

export function isBusy(error: unknown): boolean {
  return error instanceof Sqlite.SqliteError && /^SQLITE_(BUSY|LOCKED|PROTOCOL)/.test(error.code);
}

/** Maps a lock, a full disk and the like to `store_unavailable`. Other errors are bugs, and pass unchanged. */
export function asOutage(error: unknown): unknown {
  if (!(error instanceof Sqlite.SqliteError)) return error;
  const isOutage = isBusy(error) || /^SQLITE_(FULL|IOERR|READONLY|CANTOPEN|NOMEM)/.test(error.code);
  return isOutage ? unavailable(`SQLite cannot serve: ${error.message}`, error) : error;
}

/** SQLite's own wait for a lock would block the event loop, so this retries on a timer instead. */
export async function whenUnlocked<Result>(work: () => Result, waitMs = lockWaitMs): Promise<Result> {
  for (let deadline: number | undefined; ; await sleep(lockRetryMs)) {
    try {
      return work();
    } catch (error) {
      deadline ??= performance.now() + waitMs;
      if (!isBusy(error) || performance.now() > deadline) throw asOutage(error);
    }
  }
}

/** The file holds keys, so only its owner may read it. SQLite gives the WAL the same mode. */
export function createPrivateFile(path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  // Closing a file that exists would drop the locks of this process's other connections to it.
  if (!existsSync(path)) writeFileSync(path, '', { flag: 'a', mode: 0o600 });
}

function prepare(driver: Sqlite.Database, text: string): Sqlite.Statement {
  return driver.prepare(text);
}

/** One connection, with its prepared statements. Every call is synchronous. */
export class Connection {
  /** The program has a fixed set of statements, which bounds these caches. */
  private readonly prepared = new Map<string, Sqlite.Statement>();
  private readonly packed = new Map<string, ReturnType<typeof packedSelect>>();

  private constructor(readonly driver: Sqlite.Database) {}

  static async open(path: string): Promise<Connection> {
    if (path !== inMemory) createPrivateFile(path);
    const driver = new Sqlite(path, { timeout: 0 });
    try {
      for (const pragma of pragmas) await whenUnlocked(() => driver.pragma(pragma));
    } catch (error) {
      driver.close();
      throw error;
    }
    return new Connection(driver);
  }

  all<Row>(query: Query<Row>): Row[] {
    return this.cached(this.prepared, query.sql, prepare).all(query.parameters) as Row[];
  }

  /** `all`, for a bounded number of rows that hold blobs. */
  allPacked<Row>({ sql, parameters }: Query<Row>): Row[] {
    return this.cached(this.packed, sql, packedSelect)(parameters) as Row[];
  }

  /** Answers how many rows changed. */
  run(query: Query): number {
    return this.cached(this.prepared, query.sql, prepare).run(query.parameters).changes;
  }

  private cached<Made>(
    cache: Map<string, Made>,
    text: string,
    make: (driver: Sqlite.Database, text: string) => Made,
  ): Made {
    if (!this.driver.open) throw unavailable('The store is closed');
    let made = cache.get(text);
    if (!made) cache.set(text, (made = make(this.driver, text)));
    return made;
  }
}
