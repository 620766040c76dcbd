import type { EventData } from '@eventstore/db-client';
import { TurnlogError } from '#contracts';
import type { NewEvent } from '../../ports/event-log.js';
import { appendRecords } from '../client/calls.js';
import type { Connection } from '../client/connection.js';
import { type SizeLimit, sizeLimitOf } from '../client/failures.js';
import {
  inlineRecord,
  type RecordMetadata,
  type RecordPlace,
  type RecordRef,
  stagedRecord,
} from './records.js';
import type { Staging } from './staging.js';

const defaultLimitBytes = 1024 * 1024;
/** More than the server counts for a record's lengths, metadata and type. */
const recordOverheadBytes = 512;
/** Each record is a gRPC message of its own, so beyond this many a staged append is also the faster one. */
const inlineEventLimit = 1_000;

/** Where in a stream an append is to go. */
export interface Destination {
  readonly streamName: string;
  readonly number: number;
  readonly previousJump: number | undefined;
}

/** The last record of an append. */
export interface Written {
  readonly place: RecordPlace;
  readonly ref: RecordRef;
}

type Limits = Record<SizeLimit['setting'], number>;

/** Writes events as records that fit the server's size limits, which it learns from the server's refusals. */
export class RecordWriter {
  private limits: Limits = { MaxAppendSize: defaultLimitBytes, MaxAppendEventSize: defaultLimitBytes };

  constructor(
    private readonly connection: Connection,
    private readonly staging: Staging,
  ) {}

  /** Undefined where another append has taken the place. */
  async write(to: Destination, events: readonly NewEvent[]): Promise<Written | undefined> {
    for (;;) {
      const { limits } = this;
      try {
        return await this.writeWithin(limits, to, events);
      } catch (error) {
        const limit = sizeLimitOf(error);
        if (!limit) throw error;
        const { setting, bytes } = limit;
        if (bytes >= limits[setting] || bytes < 2 * recordOverheadBytes) {
          const problem = `EventStoreDB takes only ${bytes} bytes at a time, which is too few for Turnlog.`;
          throw new TurnlogError('internal', `${problem} Raise its ${setting}.`);
        }
        this.limits = { ...this.limits, [setting]: bytes };
      }
    }
  }

  private async writeWithin(
    { MaxAppendSize, MaxAppendEventSize }: Limits,
    to: Destination,
    events: readonly NewEvent[],
  ): Promise<Written | undefined> {
    const sizes = events.map(sizeOf);
    const fits =
      events.length <= inlineEventLimit &&
      sizes.every((size) => size <= MaxAppendEventSize) &&
      sizes.reduce((sum, size) => sum + size, 0) <= MaxAppendSize;
    if (fits) {
      const records = events.map((event) => inlineRecord(event, metadataOf([event], to)));
      return this.append(to, records, metadataOf(events.slice(-1), to));
    }

    const chunkBytes = Math.min(MaxAppendSize, MaxAppendEventSize) - recordOverheadBytes;
    const staged = await this.staging.stage(events, chunkBytes);
    const metadata = metadataOf(events, to);
    const written = await this.append(to, [stagedRecord(staged, metadata)], metadata);
    if (!written) await this.staging.discard(staged);
    return written;
  }

  private async append(
    { streamName, number: first }: Destination,
    records: EventData[],
    lastMetadata: RecordMetadata,
  ): Promise<Written | undefined> {
    if (!(await appendRecords(this.connection, streamName, first, records))) return undefined;
    const number = first + records.length - 1;
    return { place: { ...lastMetadata, number }, ref: { streamName, number, id: records.at(-1)?.id ?? '' } };
  }
}

function metadataOf(events: readonly NewEvent[], { previousJump }: Destination): RecordMetadata {
  const last = events.at(-1)?.revision ?? 0;
  const isCopied = events.some(({ sealed, key }) => sealed && !key) || undefined;
  return { first: last - events.length + 1, last, previousJump, isCopied };
}

function sizeOf({ header, hash, sealed }: NewEvent): number {
  return header.length + hash.length + (sealed?.length ?? 0) + recordOverheadBytes;
}
