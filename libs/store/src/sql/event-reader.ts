import { boundsOf } from '../event-log-rules.js';
import type { EventLog, FollowedEvents, StoredEvent } from '../event-log.js';
import type { Database } from './database.js';
import { streamsOf } from './directory.js';
import { statement, type Slots } from './statement.js';

export const clearColumns = ['revision', 'type', 'header', 'hash'] as const;
const eventsPerBatch = 512;

type EventRow = Omit<StoredEvent, 'sealed'> & { readonly sealed: Buffer | null };

function eventOf(row: EventRow): StoredEvent {
  const { revision, type, header, hash, sealed } = row;
  return sealed ? { revision, type, header, hash, sealed } : { revision, type, header, hash };
}

/** An event joined with its row of the directory. */
export interface FollowedRow extends Omit<StoredEvent, 'sealed'> {
  readonly stream_id: number;
  readonly id: number;
  readonly tenant: string;
  readonly name: Buffer;
}

export function followedOf(row: FollowedRow): FollowedEvents['events'][number] {
  const { events, receipts } = streamsOf(row);
  const { revision, type, header, hash } = row;
  return { stream: row.stream_id === events.id ? events : receipts, event: { revision, type, header, hash } };
}

/** The reads of one stream, which are the same in SQLite and PostgreSQL. */
export function sqlEventReader(database: Database): Pick<EventLog, 'read' | 'readEach' | 'readLast'> {
  const { dialect } = database;
  const clear = dialect.build.selectFrom('events').select(clearColumns);
  type Range = Slots<{ streamId: number; from: number; to: number }>;
  const inRange = ($: Range): typeof clear =>
    clear
      .where('stream_id', '=', $.streamId)
      .where('revision', '>=', $.from)
      .where('revision', '<=', $.to)
      .orderBy('revision');
  const clearRange = statement(inRange);
  const sealedRange = statement(($: Range) => inRange($).select('sealed'));
  const each = statement(($: Slots<{ streamId: number; revisions: string }>) =>
    dialect.build
      .selectFrom(dialect.atRevisions('events', $.streamId, $.revisions).as('events'))
      .select([...clearColumns, 'sealed'])
      .orderBy('revision'),
  );
  const last = statement(($: Slots<{ streamId: number }>) =>
    clear.where('stream_id', '=', $.streamId).orderBy('revision', 'desc').limit(1),
  );

  return {
    async read(stream, range) {
      const { from, to } = boundsOf(range);
      const args = { streamId: stream.id, from, to };
      const read = to - from < eventsPerBatch ? 'readBatch' : 'read';
      if (range.sealed === false) return database[read](clearRange(args));
      return (await database[read](sealedRange(args))).map(eventOf);
    },

    async readEach(stream, revisions) {
      if (revisions.length === 0) return [];
      const rows = await database.readBatch(
        each({ streamId: stream.id, revisions: JSON.stringify(revisions) }),
      );
      return rows.map(eventOf);
    },

    async readLast(stream) {
      const [event] = await database.read(last({ streamId: stream.id }));
      return event;
    },
  };
}
