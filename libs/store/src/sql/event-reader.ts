import { sql } from 'kysely';
import { boundsOf } from '../ports/event-log-rules.js';
import type { EventLog, FollowedEvents, StoredEvent } from '../ports/event-log.js';
import type { Database } from './database.js';
import { type DirectoryRow, rowIdOf, streamsOf } from './directory.js';
import { statement, type Slots } from './statement.js';

export const clearColumns = ['revision', 'type', 'header', 'hash'] as const;
const eventsPerBatch = 512;

type EventRow = Omit<StoredEvent, 'sealed'> & { readonly sealed: Buffer | null };

function eventOf(row: EventRow): StoredEvent {
  const { revision, type, header, hash, sealed } = row;
  return sealed ? { revision, type, header, hash, sealed } : { revision, type, header, hash };
}

/** An event joined with its row of the directory. */
export interface FollowedRow extends Omit<StoredEvent, 'sealed'>, DirectoryRow {
  readonly stream_id: number;
}

export function followedOf(row: FollowedRow): FollowedEvents['events'][number] {
  const { events, receipts } = streamsOf(row);
  const { revision, type, header, hash } = row;
  return { stream: row.stream_id === events.id ? events : receipts, event: { revision, type, header, hash } };
}

/** Neither database loads a large value to tell its length. */
const sealedLength = sql<number | null>`length(sealed)`.as('bytes');

/** The leading revisions, up to and including the one at which the total size reaches `maxBytes`. */
function revisionsWithin(
  sizes: readonly { revision: number; bytes: number | null }[],
  maxBytes: number,
): number[] {
  const revisions: number[] = [];
  let total = 0;
  for (const { revision, bytes } of sizes) {
    revisions.push(revision);
    if ((total += bytes ?? 0) >= maxBytes) break;
  }
  return revisions;
}

/** The reads of streams, which are the same in SQLite and PostgreSQL. */
export function sqlEventReader(
  database: Database,
): Pick<EventLog, 'read' | 'readEach' | 'readLast' | 'lastRevisions'> {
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
  const rangeSizes = statement(($: Range) => inRange($).clearSelect().select(['revision', sealedLength]));
  type Listed = Slots<{ streamId: number; revisions: string }>;
  const listed = ($: Listed): typeof clear =>
    dialect.build
      .selectFrom(dialect.atRevisions('events', $.streamId, $.revisions).as('events'))
      .select(clearColumns)
      .orderBy('revision');
  const each = statement(($: Listed) => listed($).select('sealed'));
  const eachSize = statement(($: Listed) => listed($).clearSelect().select(['revision', sealedLength]));
  const last = statement(($: Slots<{ streamId: number }>) =>
    clear.where('stream_id', '=', $.streamId).orderBy('revision', 'desc').limit(1),
  );
  const lastOfEach = statement(($: Slots<{ rowIds: string }>) =>
    dialect.build
      .selectFrom('directory')
      .select([
        'id',
        sql<number | null>`(select max(revision) from events where stream_id = 2 * directory.id)`.as(
          'revision',
        ),
      ])
      .where(dialect.isAmong('id', $.rowIds)),
  );

  return {
    async read(stream, range) {
      const { from, to } = boundsOf(range);
      const args = { streamId: stream.id, from, to };
      const read = to - from < eventsPerBatch ? 'readBatch' : 'read';
      if (range.sealed === false) return database[read](clearRange(args));
      if (range.maxBytes !== undefined) {
        args.to = revisionsWithin(await database.read(rangeSizes(args)), range.maxBytes).at(-1) ?? 0;
      }
      return (await database[read](sealedRange(args))).map(eventOf);
    },

    async readEach(stream, revisions, maxBytes) {
      if (revisions.length === 0) return [];
      const args = { streamId: stream.id, revisions: JSON.stringify(revisions) };
      if (maxBytes !== undefined) {
        args.revisions = JSON.stringify(revisionsWithin(await database.read(eachSize(args)), maxBytes));
      }
      return (await database.readBatch(each(args))).map(eventOf);
    },

    async lastRevisions(conversations) {
      const rowIds = conversations.map(({ events }) => rowIdOf(events.id));
      const rows = await database.read(lastOfEach({ rowIds: JSON.stringify(rowIds) }));
      const revisions = new Map(rows.map(({ id, revision }) => [id, revision]));
      return rowIds.map((id) => revisions.get(id) ?? 0);
    },

    async readLast(stream) {
      const [event] = await database.read(last({ streamId: stream.id }));
      return event;
    },
  };
}
