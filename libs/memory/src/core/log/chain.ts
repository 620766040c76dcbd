import { createHash } from 'node:crypto';
import type { StoredEvent } from '#store';

/** The end of a stream, to which the next event is chained. */
export interface Tip {
  readonly revision: number;
  readonly hash: Buffer;
  readonly recordedAt: number;
}

export const emptyTip: Tip = { revision: 0, hash: Buffer.alloc(32), recordedAt: 0 };

/** Covers the sealed bytes and not the plain text, so the chain still holds once a key is destroyed. */
export function hashOf(previous: Buffer, event: Omit<StoredEvent, 'hash'>): Buffer {
  const { revision, type, header, sealed } = event;
  const hash = createHash('sha256')
    .update(previous)
    .update(`${revision} ${type} ${header.length}\n`)
    .update(header);
  return (sealed ? hash.update(sealed) : hash).digest();
}
