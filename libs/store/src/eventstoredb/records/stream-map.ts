import type { RecordedEvent } from '@eventstore/db-client';
import { readRecords } from '../client/calls.js';
import type { Connection } from '../client/connection.js';
import { placeOf, type RecordPlace } from './records.js';

/**
 * Which record of a stream holds which revision, as far as this instance has seen the stream. Records never
 * change, so the map can be behind but never wrong.
 */
export class StreamMap {
  /** The newest record seen. */
  head: RecordPlace = { number: -1, first: 0, last: 0 };
  private readonly jumps: RecordPlace[] = [];

  constructor(
    private readonly connection: Connection,
    readonly streamName: string,
    private readonly onGrow: () => void,
  ) {}

  /** Roughly its size on the heap. */
  get byteLength(): number {
    return 600 + 220 * this.jumps.length;
  }

  get lastJump(): number | undefined {
    return this.jumps.at(-1)?.number;
  }

  /** Exact up to one revision past the head. Beyond that, unseen jumps can only make the number smaller. */
  numberOf(revision: number): number {
    const jump = this.jumps.findLast(({ first }) => first <= revision);
    return jump ? jump.number + Math.max(0, revision - jump.last) : revision - 1;
  }

  /** Moves the head to `place`. The caller must have passed every jump before it. */
  learn(place: RecordPlace): void {
    if (place.number <= this.head.number) return;
    this.head = place;
    if (place.last <= place.first) return;
    this.jumps.push(place);
    this.onGrow();
  }

  /** `first` is at most one past the head. */
  async read(first: number, maxCount: number, maxBytes?: number): Promise<RecordedEvent[]> {
    const range = { fromRevision: BigInt(first), maxCount };
    const records = await readRecords(this.connection, this.streamName, range, maxBytes);
    for (const record of records) this.learn(placeOf(record));
    return records;
  }

  /** Reads the newest record, and walks back along the jumps that this map has not seen. */
  async refresh(): Promise<RecordedEvent | undefined> {
    const range = { fromRevision: 'end', direction: 'backwards', maxCount: 1 } as const;
    const [newest] = await readRecords(this.connection, this.streamName, range);
    if (!newest) return undefined;
    let place = placeOf(newest);
    const places = [place];
    while (place.previousJump !== undefined && place.previousJump > this.head.number) {
      const jump = { fromRevision: BigInt(place.previousJump), maxCount: 1 };
      const [record] = await readRecords(this.connection, this.streamName, jump);
      if (!record || Number(record.revision) >= place.number) {
        throw new Error(`Record ${place.previousJump} of ${this.streamName} is missing from EventStoreDB.`);
      }
      place = placeOf(record);
      places.push(place);
    }
    for (const known of places.reverse()) this.learn(known);
    return newest;
  }
}
