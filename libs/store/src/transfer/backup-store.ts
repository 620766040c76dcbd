import { existsSync } from 'node:fs';
import { open, rename } from 'node:fs/promises';
import { dirname } from 'node:path';
import { openCopyTarget } from '../open-store.js';
import { reasonOf, StoreRefused } from '../ports/errors.js';
import type { Store } from '../store.js';
import { copyInto } from './copy-store.js';
import { PartialFile, removeAbandonedFiles } from './partial-file.js';
import type { CopyProgress } from './transfer.js';

/**
 * Writes the store, while it serves, to a new SQLite file that opens with the same master key. To restore,
 * open that file and copy it into an empty store.
 *
 * A SQLite store is copied as of one moment, and an erasure is not acknowledged until that is done. Any
 * other store is copied, with progress, one conversation at a time, each as of a moment of its own.
 *
 * It also removes the unfinished files that killed backups have left in the same folder.
 */
export async function backupStore(
  store: Store,
  path: string,
  onProgress: (progress: CopyProgress) => void = () => {},
): Promise<void> {
  if (existsSync(path)) throw new StoreRefused(`${path} already exists. Name a new file for the backup.`);
  // No reader ever finds half a backup under the name.
  let partial: PartialFile;
  try {
    partial = new PartialFile(path);
  } catch (error) {
    throw new StoreRefused(`Cannot write the backup ${path}: ${reasonOf(error)}`, { cause: error });
  }

  try {
    removeAbandonedFiles(dirname(path));
    const { copyFileTo } = store.transfer;
    await (copyFileTo ? copyFileTo(partial.path) : copyConversations(store, partial.path, onProgress));
    await sync(partial.path);
    await rename(partial.path, path);
    // Windows cannot open a folder, and journals the rename by itself.
    if (process.platform !== 'win32') await sync(dirname(path), 'r');
  } finally {
    partial.remove();
  }
}

async function copyConversations(
  store: Store,
  database: string,
  onProgress: (progress: CopyProgress) => void,
): Promise<void> {
  const copy = await openCopyTarget({ database }, store.transfer.keyWrap);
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
