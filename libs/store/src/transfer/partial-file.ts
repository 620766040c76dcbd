import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { createPrivateFile } from '../sqlite/connection.js';

const lockSuffix = '-lock';
const suffixes = ['', '-wal', '-shm', '-journal', lockSuffix];
const partialName = /^(.+\.[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\.partial)(?:-wal|-journal)?$/;

/**
 * A backup that is being written. It holds keys, so a crash must not leave it behind for good. A locked file beside
 * it shows that its process runs: unlike a process id, a lock means the same in every container, and after a reboot.
 */
export class PartialFile {
  readonly path: string;
  private readonly lock: Sqlite.Database;

  constructor(finalPath: string) {
    this.path = `${finalPath}.${randomUUID()}.partial`;
    createPrivateFile(this.path + lockSuffix);
    this.lock = lockFile(this.path + lockSuffix);
    createPrivateFile(this.path);
    process.once('exit', this.remove);
  }

  readonly remove = (): void => {
    process.off('exit', this.remove);
    this.lock.close();
    removeFiles(this.path);
  };
}

/** Removes from the folder the partial files of every backup whose process has died. */
export function removeAbandonedFiles(folder: string): void {
  const names = new Set(readdirSync(folder).flatMap((name) => partialName.exec(name)?.[1] ?? []));
  for (const name of names) {
    const path = join(folder, name);
    // Without a lock beside it, only the file itself can show that it is being written.
    if (isUnused(existsSync(path + lockSuffix) ? path + lockSuffix : path)) removeFiles(path);
  }
}

function removeFiles(path: string): void {
  for (const suffix of suffixes) rmSync(path + suffix, { force: true });
}

/** Node has no file locks, and SQLite's work on every platform. Throws where anyone has the file in use. */
function lockFile(path: string): Sqlite.Database {
  const connection = new Sqlite(path, { fileMustExist: true, timeout: 0 });
  try {
    return connection.exec('pragma locking_mode = exclusive; pragma journal_mode = memory; begin exclusive');
  } catch (error) {
    connection.close();
    throw error;
  }
}

/** A file that this user may not open counts as in use. */
function isUnused(path: string): boolean {
  try {
    lockFile(path).close();
    return true;
  } catch (error) {
    const isTorn = error instanceof Sqlite.SqliteError && /^SQLITE_(NOTADB|CORRUPT)/.test(error.code);
    return isTorn || !existsSync(path);
  }
}
