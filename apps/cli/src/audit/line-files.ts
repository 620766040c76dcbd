import { randomUUID } from 'node:crypto';
import { createWriteStream, existsSync } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { usageError } from '../terminal/exit.js';
import { type OutputOptions, report, withProgress } from '../terminal/output.js';
import { count } from '../terminal/text.js';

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
    throw usageError(`Cannot read ${path}: ${(error as Error).message}`);
  }
}

export async function saveLines(
  file: string,
  lines: AsyncIterable<string>,
  options: OutputOptions,
): Promise<void> {
  let bytes = 0;
  await withProgress('Exporting', (update) => {
    const pieces = async function* (): AsyncGenerator<string> {
      for await (const line of lines) {
        update(count((bytes += Buffer.byteLength(line) + 1), 'byte'));
        yield `${line}\n`;
      }
    };
    return writeNewFile(file, pieces());
  });
  report(options, { file, bytes }, () => `Wrote ${count(bytes, 'byte')} to ${file}.`);
}

/** The file appears whole or not at all, and only its owner can read it: it holds what users said. */
async function writeNewFile(path: string, pieces: AsyncIterable<string>): Promise<void> {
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
