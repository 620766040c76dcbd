import { randomBytes } from 'node:crypto';

const poolBytes = 4096;

/** Every event needs a key, and a call to the generator costs more than sealing does. No byte is given twice. */
export function pooledRandomBytes(): (length: number) => Buffer {
  let pool: Buffer = Buffer.alloc(0);
  let used = 0;
  return (length) => {
    if (used + length > pool.length) [pool, used] = [randomBytes(Math.max(poolBytes, length)), 0];
    return pool.subarray(used, (used += length));
  };
}
