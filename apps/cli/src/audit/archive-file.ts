import { randomUUID } from 'node:crypto';
import { createWriteStream, existsSync } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { usageError } from '../terminal/exit.js';

/** The lines of a file that are not blank. `trim` also drops a byte order mark. */
export async function* readLines(path: string): AsyncGenerator<string> {
  try {
    const file = await open(path);
    try {
      for await (const line of file.readLines()) if (line.trim() !== '') yield line.trim();
    } finally {
      await file.close();
    }
  } catch (error) {
    throw new Error(`Cannot read ${path}: ${(error as Error).message}`, { cause: error });
  }
}

/** The file appears whole or not at all, and only its owner can read it: it holds what users said. */
export async function writeNewFile(path: string, pieces: AsyncIterable<string>): Promise<void> {
  if (existsSync(path)) throw usageError(`${path} already exists. Name a new file.`);
  const partial = `${path}.${randomUUID()}.partial`;
  try {
    await pipeline(pieces, createWriteStream(partial, { mode: 0o600, flush: true }));
    await rename(partial, path);
  } catch (error) {
    const { syscall, message } = error as NodeJS.ErrnoException;
    throw syscall
      ? new Error(`Cannot write ${path}: ${message.replace(partial, path)}`, { cause: error })
      : error;
  } finally {
    await rm(partial, { force: true });
  }
}
