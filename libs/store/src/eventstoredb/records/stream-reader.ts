import { LRUCache } from 'lru-cache';
import { boundsOf } from '../../ports/event-log-rules.js';
import { type ReadRange, sealedBytesOf, type StoredEvent, type Stream } from '../../ports/event-log.js';
import { inlineBytesOf, recordBytesPerRead } from '../client/calls.js';
import type { Connection } from '../client/connection.js';
import { placeOf } from './records.js';
import type { Selection, Staging } from './staging.js';
import { StreamMap } from './stream-map.js';
import type { StreamNames } from './stream-names.js';

const cachedMapBytes = 32 * 1024 * 1024;
/** Reading past this many unwanted records costs less than another call. */
const readThroughRecords = 16;
const parallelReads = 8;

/** All that it takes to reach one store's records. */
export interface RecordAccess {
  readonly connection: Connection;
  readonly names: StreamNames;
  readonly staging: Staging;
  readonly reader: StreamReader;
}

/** The reads of `EventLog`, which map revisions to record numbers and decode the records. */
export class StreamReader {
  /** By stream id. Without its map, each read and append would first read the stream's last record. */
  private readonly maps = new LRUCache<number, StreamMap>({ maxSize: cachedMapBytes });

  constructor(
    private readonly connection: Connection,
    private readonly names: StreamNames,
    private readonly staging: Staging,
  ) {}

  async read(stream: Stream, range: ReadRange): Promise<StoredEvent[]> {
    const { from, to } = boundsOf(range);
    if (from > to) return [];
    const map = this.mapOf(stream);
    if (from > map.head.last + 1) await map.refresh();
    if (from > map.head.last + 1) return [];
    const first = map.numberOf(from);
    return this.readRun(
      map,
      { first, count: map.numberOf(to) - first + 1, lastRevision: to },
      {
        includes: (revision) => revision >= from && revision <= to,
        withSealed: range.sealed !== false,
        maxBytes: range.maxBytes,
      },
    );
  }

  async readEach(stream: Stream, revisions: readonly number[], maxBytes = Infinity): Promise<StoredEvent[]> {
    const map = this.mapOf(stream);
    if ((revisions.at(-1) ?? 0) > map.head.last) await map.refresh();
    const wanted = new Set(revisions.filter((revision) => revision >= 1 && revision <= map.head.last));
    const runs = runsOf(Array.from(wanted, (revision) => map.numberOf(revision)));
    const selection = { includes: (revision: number) => wanted.has(revision), withSealed: true };
    const events: StoredEvent[][] = [];
    // Each run may use only what the earlier ones left of `maxBytes`, so with a bound they are read one by one.
    const width = maxBytes === Infinity ? parallelReads : 1;
    for (let start = 0, bytesLeft = maxBytes; start < runs.length && bytesLeft > 0; start += width) {
      const reads = runs
        .slice(start, start + width)
        .map((run) => this.readRun(map, run, { ...selection, maxBytes: bytesLeft }));
      const read = (await Promise.all(reads)).flat();
      events.push(read);
      bytesLeft -= sealedBytesOf(read);
    }
    return events.flat();
  }

  async readLast(stream: Stream): Promise<StoredEvent | undefined> {
    const newest = await this.mapOf(stream).refresh();
    if (!newest) return undefined;
    const { last } = placeOf(newest);
    const selection = { includes: (revision: number) => revision === last, withSealed: false };
    return (await this.staging.eventsOf([newest], selection))[0];
  }

  mapOf(stream: Stream): StreamMap {
    const cached = this.maps.get(stream.id);
    if (cached) return cached;
    const cache = (): StreamMap => {
      // The cache ignores a new size for a value that it already holds.
      this.maps.delete(stream.id);
      this.maps.set(stream.id, map, { size: map.byteLength });
      return map;
    };
    const map = new StreamMap(this.connection, this.names.of(stream), cache);
    return cache();
  }

  /** Holds few records at a time: each comes with its sealed bytes, even where those are not wanted. */
  private async readRun(
    map: StreamMap,
    { first, count, lastRevision = Infinity }: { first: number; count: number; lastRevision?: number },
    selection: Selection,
  ): Promise<StoredEvent[]> {
    const batches: StoredEvent[][] = [];
    for (let done = 0, bytesLeft = selection.maxBytes ?? Infinity; done < count && bytesLeft > 0;) {
      const records = await map.read(first + done, count - done, recordBytesPerRead);
      const inRange = records.filter((record) => placeOf(record).first <= lastRevision);
      const events = await this.staging.eventsOf(inRange, { ...selection, maxBytes: bytesLeft });
      batches.push(events);
      if (records.reduce((bytes, record) => bytes + inlineBytesOf(record), 0) < recordBytesPerRead) break;
      done += records.length;
      bytesLeft -= sealedBytesOf(events);
    }
    return batches.flat();
  }
}

/** Ascending record numbers, gathered into ranges that are each worth one read. */
function runsOf(numbers: readonly number[]): { first: number; count: number }[] {
  const runs: { first: number; count: number }[] = [];
  for (const number of numbers) {
    const run = runs.at(-1);
    if (run && number <= run.first + run.count + readThroughRecords) run.count = number - run.first + 1;
    else runs.push({ first: number, count: 1 });
  }
  return runs;
}
