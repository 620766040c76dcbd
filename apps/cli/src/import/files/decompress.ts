import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Decompress } from 'fzstd';

export async function* gunzipped(bytes: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  try {
    // An error of either stream ends the iteration, so the callback has nothing to do.
    yield* pipeline(bytes, createGunzip(), () => {});
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.startsWith('Z_')) throw error;
    throw new Error('is a damaged or incomplete gzip file.', { cause: error });
  }
}

/** Codex compresses its old logs with Zstandard, which Node 20 cannot read by itself. */
export async function* zstdDecompressed(bytes: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const output: Buffer[] = [];
  const decompressor = new Decompress((block) => output.push(Buffer.from(block)));
  const push = (chunk: Uint8Array, isLast: boolean): Buffer[] => {
    try {
      decompressor.push(chunk, isLast);
    } catch (error) {
      throw new Error('is a damaged or incomplete Zstandard file.', { cause: error });
    }
    return output.splice(0);
  };
  for await (const chunk of bytes) yield* push(chunk, false);
  yield* push(new Uint8Array(), true);
}
