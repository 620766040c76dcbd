import { MaxAppendSizeExceededError } from '@eventstore/db-client';
import { LRUCache } from 'lru-cache';
import { AppendHints } from '../append-hints.js';
import type { OpenLog } from '../backend.js';
import { boundsOf, checkNumbering, conflict } from '../event-log-rules.js';
import type { FollowedEvents, NewEvent, Position, ReadRange, StoredEvent, Stream } from '../event-log.js';
import { sealedBytesOf } from '../event-log.js';
import { InFlight } from '../in-flight.js';
import type { SqlKeyVault } from '../sql/key-vault.js';
import { appendRecords, readRecords } from './calls.js';
import type { Connection } from './connection.js';
import { endOf, followRecords, hasReached } from './follow.js';
import { inlineBytesOf, inlineRecord, placeOf, recordBytesPerRead, stagedRecord } from './records.js';
import { type Selection, Staging } from './staging.js';
import { StreamMap } from './stream-map.js';
import type { StreamNames } from './stream-names.js';
import { watchAppends } from './subscriptions.js';

const defaultServerLimitBytes = 1024 * 1024;
/** More than the server counts for a record's lengths, metadata and type. */
const recordOverheadBytes = 512;
/** Each record is a gRPC message of its own, so beyond this many a staged append is also the faster one. */
const inlineEventLimit = 1_000;
const mappedStreams = 50_000;
/** Reading past this many unwanted records costs less than another call. */
const readThroughRecords = 16;
const parallelReads = 8;

export class EventStoreLog implements OpenLog {
  private readonly maps = new LRUCache<number, StreamMap>({ max: mappedStreams });
  private readonly inFlight = new InFlight();
  private readonly hints: AppendHints;
  private readonly staging: Staging;
  private serverLimitBytes = defaultServerLimitBytes;

  constructor(
    private readonly connection: Connection,
    private readonly names: StreamNames,
    private readonly keys: SqlKeyVault,
  ) {
    this.staging = new Staging(connection, names.stagingPrefix);
    this.hints = new AppendHints(() =>
      watchAppends(connection, names, (streamId) => this.hints.give(streamId)),
    );
  }

  append(stream: Stream, expectedRevision: number, events: readonly NewEvent[]): Promise<void> {
    return this.inFlight.run(async () => {
      checkNumbering(expectedRevision, events);
      if (events.length === 0) return;
      const map = this.mapOf(stream);
      if (map.head.last < expectedRevision) await map.refresh();
      if (map.head.last !== expectedRevision) throw conflict(stream, expectedRevision);

      const at = { number: map.head.number + 1, previousJump: map.lastJump };
      await this.keys.put(stream, events);
      const isWritten = await this.write(map, at, events).catch((error: unknown) => {
        if (!(error instanceof MaxAppendSizeExceededError)) throw error;
        // The server is configured below its default, and has just said how far.
        this.serverLimitBytes = error.maxAppendSize;
        return this.write(map, at, events);
      });
      if (!isWritten) throw conflict(stream, expectedRevision);
      this.hints.give(stream.id);
    });
  }

  read(stream: Stream, range: ReadRange): Promise<StoredEvent[]> {
    return this.inFlight.run(async () => {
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
    });
  }

  readEach(stream: Stream, revisions: readonly number[], maxBytes = Infinity): Promise<StoredEvent[]> {
    return this.inFlight.run(async () => {
      const map = this.mapOf(stream);
      if ((revisions.at(-1) ?? 0) > map.head.last) await map.refresh();
      const wanted = new Set(revisions.filter((revision) => revision >= 1 && revision <= map.head.last));
      const runs = runsOf(Array.from(wanted, (revision) => map.numberOf(revision)));
      const selection = { includes: (revision: number) => wanted.has(revision), withSealed: true };
      const events: StoredEvent[][] = [];
      // What one run leaves of `maxBytes` bounds the next, so with a bound they are read in turn.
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
    });
  }

  readLast(stream: Stream): Promise<StoredEvent | undefined> {
    return this.inFlight.run(async () => {
      const newest = await this.mapOf(stream).refresh();
      if (!newest) return undefined;
      const { last } = placeOf(newest);
      const selection = { includes: (revision: number) => revision === last, withSealed: false };
      return (await this.staging.eventsOf([newest], selection))[0];
    });
  }

  end(): Promise<Position | undefined> {
    return this.inFlight.run(() => endOf(this.connection));
  }

  follow(position: Position | undefined, limit: number, through?: Position): Promise<FollowedEvents> {
    const { connection, names, staging } = this;
    return this.inFlight.run(async () => {
      const page = await followRecords({ connection, names, staging }, position, limit);
      return through !== undefined && hasReached(page.position, through) ? { ...page, caughtUp: true } : page;
    });
  }

  onAppend(listener: () => void, stream?: Stream): () => void {
    return this.hints.listen(listener, stream?.id);
  }

  async ping(): Promise<void> {
    await this.inFlight.run(() => readRecords(this.connection, this.names.marker, { maxCount: 1 }));
  }

  async close(): Promise<void> {
    this.hints.close();
    await this.inFlight.close();
    this.connection.close();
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

  private async write(
    map: StreamMap,
    { number, previousJump }: { number: number; previousJump: number | undefined },
    events: readonly NewEvent[],
  ): Promise<boolean> {
    const last = events.at(-1)?.revision ?? 0;
    if (events.length <= inlineEventLimit && sizeOf(events) <= this.serverLimitBytes) {
      const records = events.map((event) => inlineRecord(event, previousJump));
      const isWritten = await appendRecords(this.connection, map.streamName, number, records);
      if (isWritten) map.learn({ number: number + events.length - 1, first: last, last });
      return isWritten;
    }

    const staged = await this.staging.stage(events, this.serverLimitBytes - recordOverheadBytes);
    const metadata = { first: last - events.length + 1, last, previousJump };
    const isWritten = await appendRecords(this.connection, map.streamName, number, [
      stagedRecord(staged, metadata),
    ]);
    if (isWritten) map.learn({ number, ...metadata });
    else await this.staging.discard(staged);
    return isWritten;
  }

  private mapOf(stream: Stream): StreamMap {
    let map = this.maps.get(stream.id);
    if (!map) this.maps.set(stream.id, (map = new StreamMap(this.connection, this.names.of(stream))));
    return map;
  }
}

function sizeOf(events: readonly StoredEvent[]): number {
  return events.reduce(
    (sum, { header, hash, sealed }) =>
      sum + header.length + hash.length + (sealed?.length ?? 0) + recordOverheadBytes,
    0,
  );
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
