import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import yauzl from 'yauzl';
import type { LeftOut } from '../formats/history.js';
import { chooseFiles, type Listing } from './choose-files.js';
import { gunzipped, zstdDecompressed } from './decompress.js';

/** A file to read: on disk, compressed or not, in a zip, or standard input. */
export interface Source {
  readonly name: string;
  /** Uncompressed, or 0 where it is not known. */
  readonly bytes: number;
  read(): AsyncIterable<Buffer>;
}

export const standardInput = 'standard input';
export const otherFiles = 'other files';

const headBytes = 4096;
/** The first two bytes of a file, in hexadecimal. */
const signatures = { zip: '504b', gzip: '1f8b', zstd: '28b5' };

/** The files that a path stands for. */
export async function sourcesAt(path: string, leftOut: LeftOut): Promise<Source[]> {
  if (path === '-') return [{ name: standardInput, bytes: 0, read: () => process.stdin }];
  const stats = await stat(path);
  if (stats.isDirectory()) {
    const found = await readdir(path, { recursive: true, withFileTypes: true });
    const files = found.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
    const sources: Source[] = [];
    const listing = {
      names: files,
      opensZips: true,
      headOf: (file: string) => headOf(createReadStream(file)),
    };
    for (const file of await withConversations(listing, leftOut))
      sources.push(...(await sourcesAt(file, leftOut)));
    return sources;
  }
  // Reading the start of a pipe would take those bytes from it.
  const signature = stats.isFile() ? await signatureOf(path) : undefined;
  if (signature === signatures.zip) return zipSources(path, leftOut);
  if (signature === signatures.gzip)
    return [{ name: path, bytes: 0, read: () => gunzipped(createReadStream(path)) }];
  if (signature === signatures.zstd)
    return [{ name: path, bytes: 0, read: () => zstdDecompressed(createReadStream(path)) }];
  return [{ name: path, bytes: stats.size, read: () => createReadStream(path) }];
}

/** Why a file could not be opened or read to its end. */
export function unreadable(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT') return 'does not exist.';
  return code === undefined ? message : `cannot be read: ${message}`;
}

async function signatureOf(path: string): Promise<string> {
  return (await buffer(createReadStream(path, { end: 1 }))).toString('hex');
}

/** Empty for a file that cannot be read, which then counts among the other files. */
async function headOf(bytes: AsyncIterable<Buffer>): Promise<string> {
  try {
    for await (const chunk of bytes) return chunk.toString('utf8', 0, headBytes);
    return '';
  } catch {
    return '';
  }
}

async function withConversations(listing: Listing, leftOut: LeftOut): Promise<string[]> {
  const chosen = await chooseFiles(listing);
  leftOut.add(otherFiles, listing.names.length - chosen.length);
  return chosen;
}

async function zipSources(path: string, leftOut: LeftOut): Promise<Source[]> {
  const entries = new Map<string, yauzl.Entry>();
  try {
    for await (const entry of (await yauzl.openPromise(path)).eachEntry()) {
      if (!entry.fileName.endsWith('/')) entries.set(entry.fileName, entry);
    }
  } catch (error) {
    throw new Error('is a damaged or incomplete zip. Download it again.', { cause: error });
  }
  const listing = {
    names: [...entries.keys()],
    opensZips: false,
    headOf: (name: string) => headOf(readEntry(path, entries.get(name)!)),
  };
  return (await withConversations(listing, leftOut)).map((name) => {
    const entry = entries.get(name)!;
    const source = {
      name: `${path}/${name}`,
      bytes: entry.uncompressedSize,
      read: () => readEntry(path, entry),
    };
    const decompress = /\.gz$/i.test(name) ? gunzipped : /\.zst$/i.test(name) && zstdDecompressed;
    return decompress ? { ...source, bytes: 0, read: () => decompress(source.read()) } : source;
  });
}

async function* readEntry(path: string, entry: yauzl.Entry): AsyncGenerator<Buffer> {
  const zip = await yauzl.openPromise(path, { autoClose: false });
  try {
    yield* await zip.openReadStreamPromise(entry);
  } finally {
    zip.close();
  }
}
