import { type Expression, sql } from 'kysely';
import {
  type EventLog,
  type NewEvent,
  type StoredEvent,
  type Stream,
  StreamConflict,
} from '../ports/event-log.js';
import type { Database } from '../sql/database.js';
import type { Tables } from '../sql/schema.js';
import { type Slots, statement } from '../sql/statement.js';

const chunkBytes = 256 * 1024;
const storedInChunks = Buffer.alloc(0);

/** The hash tells the chunks of an event from those of a writer that lost the race for its revision. */
type Address = { stream_id: number; revision: number; hash: Buffer };

function isLarge(event: NewEvent): event is NewEvent & { sealed: Buffer } {
  return event.sealed !== undefined && event.sealed.length > chunkBytes;
}

function addressOf(stream: Stream, { revision, hash }: StoredEvent): Address {
  return { stream_id: stream.id, revision, hash };
}

/**
 * A SQLite commit blocks the event loop, so large content is committed ahead of its event, a chunk at a time, and
 * the event holds none. Its key commits with the event, so nobody can read the chunks that a crash leaves behind.
 */
export function withChunks(log: EventLog, database: Database): EventLog {
  const { build } = database.dialect;
  const put = statement(({ stream_id, revision, hash, number, bytes }: Slots<Tables['chunks']>) =>
    build.replaceInto('chunks').values({ stream_id, revision, hash, number, bytes }),
  );
  const isAt = ($: Slots<Address>): Expression<boolean> =>
    sql`stream_id = ${$.stream_id} and revision = ${$.revision} and hash = ${$.hash}`;
  const all = statement(($: Slots<Address>) =>
    build.selectFrom('chunks').select('bytes').where(isAt($)).orderBy('number'),
  );
  const discard = statement(($: Slots<Address>) => {
    const isUncommitted = sql<boolean>`not exists (select 1 from events where ${isAt($)})`;
    return build.deleteFrom('chunks').where(isAt($)).where(isUncommitted);
  });

  /** The inner log counts an event in chunks as 0 bytes, so `maxBytes` is applied again here. */
  async function joinChunks(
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
    const withoutLargeContent = events.map((event) =>
      isLarge(event) ? { ...event, sealed: storedInChunks } : event,
    );
    await log.append(stream, expected, withoutLargeContent).catch(async (error: unknown) => {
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
        : joinChunks(stream, log.read(stream, range), range.maxBytes),
    readEach: (stream, revisions, maxBytes) =>
      joinChunks(stream, log.readEach(stream, revisions, maxBytes), maxBytes),
  };
}
