import type { StoredEvent } from '../../ports/event-log.js';

/** The lengths of type, header, hash and sealed bytes, the last being -1 where there are none. */
const lengthsBytes = 16;

/** An event without its sealed bytes, which are kept apart so that state can fold without fetching them. */
export interface Frame {
  readonly event: StoredEvent;
  /** Where the sealed bytes lie among those of all the frames. */
  readonly sealed?: { readonly start: number; readonly end: number };
}

/** All frames, then all sealed bytes. */
export function encodeEvents(events: readonly StoredEvent[]): { bytes: Buffer; framesBytes: number } {
  const frames = events.flatMap(({ type, header, hash, sealed }) => {
    const parts = [Buffer.from(type), header, hash];
    const lengths = Buffer.allocUnsafe(lengthsBytes);
    [...parts, sealed].forEach((part, index) => lengths.writeInt32BE(part?.length ?? -1, 4 * index));
    return [lengths, ...parts];
  });
  return {
    bytes: Buffer.concat([...frames, ...events.flatMap((event) => event.sealed ?? [])]),
    framesBytes: frames.reduce((sum, part) => sum + part.length, 0),
  };
}

export function decodeFrames(bytes: Buffer, firstRevision: number, count: number): Frame[] {
  let at = 0;
  let sealedAt = 0;
  const take = (length: number): Buffer => bytes.subarray(at, (at += length));
  return Array.from({ length: count }, (_, index) => {
    const lengths = take(lengthsBytes);
    const event = {
      revision: firstRevision + index,
      type: take(lengths.readInt32BE(0)).toString(),
      header: take(lengths.readInt32BE(4)),
      hash: take(lengths.readInt32BE(8)),
    };
    const sealedBytes = lengths.readInt32BE(12);
    return sealedBytes < 0
      ? { event }
      : { event, sealed: { start: sealedAt, end: (sealedAt += sealedBytes) } };
  });
}
