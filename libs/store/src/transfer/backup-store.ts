import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { reasonOf, StoreRefused } from '../errors.js';
import { assembleStore } from '../open-store.js';
import { createPrivateFile } from '../sqlite/connection.js';
import type { Store } from '../store.js';
import { copyInto } from './copy-store.js';
import type { CopyProgress } from './transfer.js';

/**
 * Writes the store, while it serves, to a new SQLite file that opens with the same master key. To restore,
 * open that file and copy it into an empty store.
 *
 * A SQLite store is copied as of one moment, and an erasure is not acknowledged until that is done. Any
 * other store is copied, with progress, one conversation at a time, each as of a moment of its own.
 */
export async function backupStore(
  store: Store,
  path: string,
  onProgress: (progress: CopyProgress) => void = () => {},
): Promise<void> {
  if (existsSync(path)) throw new StoreRefused(`${path} already exists. Name a new file for the backup.`);
  // No reader ever finds half a backup under the name.
  const partial = `${path}.${randomUUID()}.partial`;
  try {
    createPrivateFile(partial);
  } catch (error) {
    throw new StoreRefused(`Cannot write the backup ${path}: ${reasonOf(error)}`, { cause: error });
  }

  try {
    const { copyFileTo } = store.transfer;
    await (copyFileTo ? copyFileTo(partial) : copyConversations(store, partial, onProgress));
    await sync(partial);
    await rename(partial, path);
    // Windows cannot open a folder, and journals the rename by itself.
    if (process.platform !== 'win32') await sync(dirname(path), 'r');
  } finally {
    await Promise.all(
      ['', '-wal', '-shm', '-journal'].map((suffix) => rm(partial + suffix, { force: true })),
    );
  }
}

async function copyConversations(
  store: Store,
  database: string,
  onProgress: (progress: CopyProgress) => void,
): Promise<void> {
  const copy = await assembleStore({ database }, store.transfer.keyWrap);
  try {
    await copyInto(store, copy, onProgress);
    // The file must be whole without its WAL.
    await copy.transfer.database.purge();
    await copy.transfer.database.purged();
  } finally {
    await copy.close();
  }
}

async function sync(path: string, flags = 'r+'): Promise<void> {
  const file = await open(path, flags);
  await file.sync().finally(() => file.close());
}
