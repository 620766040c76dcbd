import { binaryEvent, jsonEvent, type EventData, type RecordedEvent } from '@eventstore/db-client';
import type { StoredEvent } from '../../ports/event-log.js';
import { decodeFrames, encodeEvents } from './frames.js';
import type { Staged } from './staging.js';

// A record is what EventStoreDB calls an event. It holds one event of the log, or commits a staged append. A
// record that commits several events is a jump: after it, a stream's revisions run ahead of its record numbers.

export type RecordMetadata = {
  /** The revisions that the record holds. */
  readonly first: number;
  readonly last: number;
  /** The number of the stream's latest jump before this record. */
  readonly previousJump?: number | undefined;
  /** Set where the events were copied from another store: their keys follow later, or were destroyed. */
  readonly isCopied?: boolean | undefined;
};

export interface RecordPlace extends RecordMetadata {
  readonly number: number;
}

/** Names one record for good: no other ever has its id. */
export interface RecordRef {
  readonly streamName: string;
  readonly number: number;
  readonly id: string;
}

export function refOf({ streamId, revision, id }: RecordedEvent): RecordRef {
  return { streamName: streamId, number: Number(revision), id };
}

export function placeOf(record: RecordedEvent): RecordPlace {
  return { ...(record.metadata as RecordMetadata), number: Number(record.revision) };
}

export function inlineRecord(event: StoredEvent, metadata: RecordMetadata): EventData {
  return binaryEvent({ type: event.type, data: encodeEvents([event]).bytes, metadata });
}

export function stagedRecord(staged: Staged, metadata: RecordMetadata): EventData {
  return jsonEvent({ type: 'AppendStaged', data: staged, metadata });
}

export function stagedOf(record: RecordedEvent): Staged | undefined {
  return record.isJson ? (record.data as Staged) : undefined;
}

export function bytesOf(record: RecordedEvent): Buffer {
  const data = record.data as Uint8Array;
  return Buffer.from(data.buffer, data.byteOffset, data.length);
}

export function inlineEvents(record: RecordedEvent, withSealed: boolean): StoredEvent[] {
  const bytes = bytesOf(record);
  return decodeFrames(bytes, placeOf(record).first, 1).map(({ event, sealed }) => {
    if (!sealed) return event;
    if (withSealed) return { ...event, sealed: bytes.subarray(bytes.length - sealed.end) };
    // Copies, since a view would keep the whole record in memory.
    return { ...event, header: Buffer.from(event.header), hash: Buffer.from(event.hash) };
  });
}
