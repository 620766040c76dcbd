import { createCipheriv, createDecipheriv, randomBytes, randomUUID } from 'node:crypto';
import { binaryEvent, type RecordedEvent } from '@eventstore/db-client';
import { LRUCache } from 'lru-cache';
import { sealedBytesOf, type StoredEvent } from '../../ports/event-log.js';
import { appendRecords, deleteStream, readRecords } from '../client/calls.js';
import type { Connection } from '../client/connection.js';
import { decodeFrames, encodeEvents, type Frame } from './frames.js';
import { bytesOf, inlineEvents, placeOf, stagedOf } from './records.js';

const largestChunkBytes = 256 * 1024;
const cachedBytes = 32 * 1024 * 1024;
const tagBytes = 16;
/** Roughly what a decoded frame takes in memory beyond its bytes. */
const frameObjectBytes = 300;

/** What the record that commits a staged append holds. */
export type Staged = {
  readonly stream: string;
  /**
   * Seals the chunks, and so binds them to this record. An append that is never committed leaves chunks that
   * nobody can read, which matters since no erasure would ever find them.
   */
  readonly key: string;
  readonly chunkBytes: number;
  readonly framesBytes: number;
};

export interface Selection {
  readonly includes: (revision: number) => boolean;
  readonly withSealed: boolean;
  /** Ends the selection with the event that brings its sealed bytes to this many. */
  readonly maxBytes?: number | undefined;
}

/** Holds appends that are too large for the server, as chunks in a side stream. */
export class Staging {
  // These caches spare a read for each chunk. They hold headers and sealed bytes, never text or keys.
  private readonly chunks = new LRUCache<string, Buffer>({ maxSize: cachedBytes });
  private readonly frames = new LRUCache<string, Frame[]>({ maxSize: cachedBytes });

  constructor(
    private readonly connection: Connection,
    private readonly streamPrefix: string,
  ) {}

  async stage(events: readonly StoredEvent[], appendBytes: number): Promise<Staged> {
    const { bytes, framesBytes } = encodeEvents(events);
    const key = randomBytes(32);
    const stream = this.streamPrefix + randomUUID();
    const chunkBytes = Math.min(largestChunkBytes, appendBytes);
    for (let index = 0; index * chunkBytes < bytes.length; index++) {
      const cipher = createCipheriv('aes-256-gcm', key, nonceOf(index));
      const chunk = bytes.subarray(index * chunkBytes, (index + 1) * chunkBytes);
      const data = Buffer.concat([cipher.update(chunk), cipher.final(), cipher.getAuthTag()]);
      if (!(await appendRecords(this.connection, stream, index, [binaryEvent({ type: 'Chunk', data })]))) {
        throw new Error(`Something else has written to ${stream}.`);
      }
    }
    return { stream, key: key.toString('base64'), chunkBytes, framesBytes };
  }

  /** Lets the next scavenge free the space. A failure only wastes that space, so it is ignored. */
  async discard(staged: Staged): Promise<void> {
    await deleteStream(this.connection, staged.stream).catch(() => {});
  }

  /** The selected events of records of either kind. Of a staged append, it fetches only the chunks it needs. */
  async eventsOf(records: readonly RecordedEvent[], selection: Selection): Promise<StoredEvent[]> {
    const events: StoredEvent[] = [];
    let bytesLeft = selection.maxBytes ?? Infinity;
    for (const record of records) {
      const { first, last } = placeOf(record);
      if (first === last && !selection.includes(first)) continue;
      const staged = stagedOf(record);
      if (!staged) {
        const inline = inlineEvents(record, selection.withSealed);
        events.push(...inline);
        if ((bytesLeft -= sealedBytesOf(inline)) <= 0) return events;
        continue;
      }
      for (const { event, sealed } of await this.framesOf(staged, first, last)) {
        if (!selection.includes(event.revision)) continue;
        const bytes =
          selection.withSealed &&
          sealed &&
          (await this.bytesAt(staged, staged.framesBytes + sealed.start, staged.framesBytes + sealed.end));
        events.push(bytes ? { ...event, sealed: bytes } : event);
        if (bytes && (bytesLeft -= bytes.length) <= 0) return events;
      }
    }
    return events;
  }

  /** The revision of a record's last event that has sealed bytes. It fetches none of them. */
  async lastSealed(record: RecordedEvent): Promise<number | undefined> {
    const { first, last } = placeOf(record);
    const staged = stagedOf(record);
    const frames = staged
      ? await this.framesOf(staged, first, last)
      : decodeFrames(bytesOf(record), first, 1);
    return frames.findLast(({ sealed }) => sealed)?.event.revision;
  }

  private async framesOf(staged: Staged, first: number, last: number): Promise<Frame[]> {
    const cached = this.frames.get(staged.stream);
    if (cached) return cached;
    const frames = decodeFrames(await this.bytesAt(staged, 0, staged.framesBytes), first, last - first + 1);
    this.frames.set(staged.stream, frames, { size: staged.framesBytes + frames.length * frameObjectBytes });
    return frames;
  }

  private async bytesAt(staged: Staged, start: number, end: number): Promise<Buffer> {
    const parts: Buffer[] = [];
    for (let index = Math.floor(start / staged.chunkBytes); index * staged.chunkBytes < end; index++) {
      const offset = index * staged.chunkBytes;
      parts.push((await this.chunk(staged, index)).subarray(Math.max(start - offset, 0), end - offset));
    }
    return Buffer.concat(parts);
  }

  private async chunk(staged: Staged, index: number): Promise<Buffer> {
    const name = `${staged.stream}/${index}`;
    const cached = this.chunks.get(name);
    if (cached) return cached;
    const range = { fromRevision: BigInt(index), maxCount: 1 };
    const [record] = await readRecords(this.connection, staged.stream, range);
    if (!record) throw new Error(`Chunk ${name} of a staged append is missing from EventStoreDB.`);
    const data = bytesOf(record);
    const decipher = createDecipheriv('aes-256-gcm', Buffer.from(staged.key, 'base64'), nonceOf(index));
    decipher.setAuthTag(data.subarray(-tagBytes));
    const chunk = Buffer.concat([decipher.update(data.subarray(0, -tagBytes)), decipher.final()]);
    this.chunks.set(name, chunk, { size: chunk.length });
    return chunk;
  }
}

function nonceOf(index: number): Buffer {
  const nonce = Buffer.alloc(12);
  nonce.writeUInt32BE(index);
  return nonce;
}
