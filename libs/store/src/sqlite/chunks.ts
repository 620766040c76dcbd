import {
  type EventLog,
  type NewEvent,
  type StoredEvent,
  type Stream,
  StreamConflict,
} from '../ports/event-log.js';
import type { Database } from '../sql/database.js';
import { type Slots, statement } from '../sql/statement.js';

const chunkBytes = 256 * 1024;
const elsewhere = Buffer.alloc(0);

/** The hash tells the chunks of an event from those of a writer that lost the race for its revision. */
type Address = { streamId: number; revision: number; hash: Buffer };

function isLarge(event: NewEvent): event is NewEvent & { sealed: Buffer } {
  return event.sealed !== undefined && event.sealed.length > chunkBytes;
}

function addressOf({ id: streamId }: Stream, { revision, hash }: StoredEvent): Address {
  return { streamId, revision, hash };
}

/**
 * A SQLite commit holds the event loop, so large content is committed ahead of its event, a chunk at a time, and
 * the event holds none. Its key commits with the event, so nobody can read the chunks that a crash leaves behind.
 */
export function withChunks(log: EventLog, database: Database): EventLog {
  const { build } = database.dialect;
  const put = statement(($: Slots<Address & { number: number; bytes: Buffer }>) =>
    build.replaceInto('chunks').values({
      stream_id: $.streamId,
      revision: $.revision,
      hash: $.hash,
      number: $.number,
      bytes: $.bytes,
    }),
  );
  const all = statement(($: Slots<Address>) =>
    build
      .selectFrom('chunks')
      .select('bytes')
      .where((is) => is.and({ stream_id: $.streamId, revision: $.revision, hash: $.hash }))
      .orderBy('number'),
  );
  const discard = statement(($: Slots<Address>) => {
    const address = { stream_id: $.streamId, revision: $.revision, hash: $.hash };
    const committed = build
      .selectFrom('events')
      .select('revision')
      .where((is) => is.and(address));
    return build
      .deleteFrom('chunks')
      .where((is) => is.and(address))
      .where((is) => is.not(is.exists(committed)));
  });

  /** The log takes an event whose content is in chunks for an empty one, so `maxBytes` is applied again here. */
  async function joined(
    stream: Stream,
    reading: Promise<StoredEvent[]>,
    maxBytes = Infinity,
  ): Promise<StoredEvent[]> {
    const events: StoredEvent[] = [];
    let total = 0;
    for (let event of await reading) {
      if (event.sealed?.length === 0) {
        const chunks = await database.read(all(addressOf(stream, event)));
        event = { ...event, sealed: Buffer.concat(chunks.map(({ bytes }) => bytes)) };
      }
      events.push(event);
      if ((total += event.sealed?.length ?? 0) >= maxBytes) break;
    }
    return events;
  }

  async function appendLarge(stream: Stream, expected: number, events: readonly NewEvent[]): Promise<void> {
    const large = events.filter(isLarge);
    for (const event of large) {
      for (let number = 0; number * chunkBytes < event.sealed.length; number++) {
        const bytes = event.sealed.subarray(number * chunkBytes, (number + 1) * chunkBytes);
        await database.commit([put({ ...addressOf(stream, event), number, bytes })]);
      }
    }
    const slim = events.map((event) => (isLarge(event) ? { ...event, sealed: elsewhere } : event));
    await log.append(stream, expected, slim).catch(async (error: unknown) => {
      if (error instanceof StreamConflict)
        await database.commit(large.map((event) => discard(addressOf(stream, event))));
      throw error;
    });
  }

  return {
    ...log,
    append: (stream, expected, events) =>
      events.some(isLarge) ? appendLarge(stream, expected, events) : log.append(stream, expected, events),
    read: (stream, range) =>
      range.sealed === false
        ? log.read(stream, range)
        : joined(stream, log.read(stream, range), range.maxBytes),
    readEach: (stream, revisions, maxBytes) =>
      joined(stream, log.readEach(stream, revisions, maxBytes), maxBytes),
  };
}
