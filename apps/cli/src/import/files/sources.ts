import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import yauzl from 'yauzl';
import type { LeftOut } from '../formats/history.js';

/** A file to read: on disk, gzipped or not, in a zip, or standard input. */
export interface Source {
  readonly name: string;
  /** Uncompressed, or 0 where it is not known. */
  readonly bytes: number;
  read(): AsyncIterable<Buffer>;
}

const exportName = /(?:^|[\\/])conversations(?:-\d+)?\.json(?:\.gz)?$/i;
const jsonName = /\.(?:json|jsonl|ndjson)(?:\.gz)?$/i;
const finderCopy = /(?:^|[\\/])\._/;
/** The first two bytes of a file, in hexadecimal. */
const signatures = { zip: '504b', gzip: '1f8b' };

/** The files that a path stands for. */
export async function sourcesAt(path: string, leftOut: LeftOut): Promise<Source[]> {
  if (path === '-') return [{ name: 'standard input', bytes: 0, read: () => process.stdin }];
  const stats = await stat(path);
  if (stats.isDirectory()) {
    const found = await readdir(path, { recursive: true, withFileTypes: true });
    const files = found.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
    const sources: Source[] = [];
    for (const file of withConversations(files, leftOut)) sources.push(...(await sourcesAt(file, leftOut)));
    return sources;
  }
  // Reading the start of a pipe would take those bytes from it.
  const signature = stats.isFile() ? await signatureOf(path) : undefined;
  if (signature === signatures.zip) return zipSources(path, leftOut);
  if (signature === signatures.gzip)
    return [{ name: path, bytes: 0, read: () => gunzipped(createReadStream(path)) }];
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

async function* gunzipped(bytes: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  try {
    // An error of either stream ends the iteration, so the callback has nothing to do.
    yield* pipeline(bytes, createGunzip(), () => {});
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.startsWith('Z_')) throw error;
    throw new Error('is a damaged or incomplete gzip file.', { cause: error });
  }
}

/** An export holds the account, feedback and uploads too, and some of those are JSON. */
function withConversations(names: readonly string[], leftOut: LeftOut): string[] {
  const json = names.filter((name) => jsonName.test(name) && !finderCopy.test(name));
  const exported = json.filter((name) => exportName.test(name));
  const chosen = exported.length > 0 ? exported : json;
  if (chosen.length === 0) throw new Error('holds no .json or .jsonl file. If it holds a zip, name that.');
  leftOut.add('other files', names.length - chosen.length);
  return chosen.sort();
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
  return withConversations([...entries.keys()], leftOut).map((name) => {
    const entry = entries.get(name)!;
    const source = {
      name: `${path}/${name}`,
      bytes: entry.uncompressedSize,
      read: () => readEntry(path, entry),
    };
    return /\.gz$/i.test(name) ? { ...source, bytes: 0, read: () => gunzipped(source.read()) } : source;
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
