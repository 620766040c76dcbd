import { checkNumbering, conflict } from '../ports/event-log-rules.js';
import type { Position } from '../ports/event-log.js';
import type { OpenLog } from '../sql/backend.js';
import { followedOf, sqlEventReader, type FollowedRow } from '../sql/event-reader.js';
import type { SqlKeyVault } from '../sql/key-vault.js';
import { plainQuery, type Query } from '../sql/statement.js';
import { statementMs, type PostgresDatabase } from './database.js';
import type { Notifications } from './notifications.js';
import { establishOffset, expectSameCluster, isSameCluster, orderOf } from './transaction-order.js';

// One statement is one round trip. It also sees the stream's previous event before it is given a transaction
// id, so within a stream the ids ascend.
const append = `
  with batch as (
    select $1::bigint as stream_id, $2::bigint + n as revision, type, header, hash, sealed, key, n
    from unnest($3::text[], $4::bytea[], $5::bytea[], $6::bytea[], $7::bytea[])
      with ordinality as given (type, header, hash, sealed, key, n)
  ), claimed as (
    insert into events (stream_id, revision, type, header, hash, sealed, transaction_order)
    select stream_id, revision, type, header, hash, sealed, ${orderOf('pg_current_xact_id()')} from batch
    where n = 1 and ($2 = 0 or exists (select from events where stream_id = $1 and revision = $2))
      and ${isSameCluster('$8::bigint')}
    on conflict (stream_id, revision) do nothing
    returning transaction_order
  ), others as (
    insert into events (stream_id, revision, type, header, hash, sealed, transaction_order)
    select stream_id, revision, type, header, hash, sealed, transaction_order from batch, claimed
    where n > 1 order by n
  ), kept as (
    insert into keys (stream_id, revision, key)
    select stream_id, revision, key from batch, claimed where key is not null
  )
  select transaction_order from claimed`;

// A follower stops short of the oldest transaction that is still running. Transaction ids are shared by the
// whole cluster, but one that runs in another database adds no event here.
const follow = `
  with horizon as materialized (
    select ${orderOf(`coalesce(
      (select min(running::text::bigint) from pg_snapshot_xip(pg_current_snapshot()) as running
       where not exists (
         select from pg_stat_activity where backend_xid = running::xid and datname <> current_database())),
      pg_snapshot_xmax(pg_current_snapshot())::text::bigint)`)} as unsettled
  ), page as (
    select transaction_order, position, stream_id, revision, type, header, hash from events
    where (transaction_order, position) > ($1::bigint, $2::bigint)
    order by transaction_order, position limit $3
  )
  select page.*, id, tenant, name, transaction_order < unsettled as is_settled
  from page join directory on id = stream_id / 2, horizon
  order by transaction_order, position`;

const newest = plainQuery<Place>(
  'select transaction_order, position from events order by transaction_order desc, position desc limit 1',
);

/** An event's place in the order of all streams. */
interface Place {
  readonly transaction_order: number;
  readonly position: number;
}

interface OrderedRow extends FollowedRow, Place {
  readonly is_settled: boolean;
}

function positionOf(place: Place): Position {
  return `${place.transaction_order}/${place.position}`;
}

function placeOf(position: Position = '0/0'): Place {
  const [transactionOrder, sequenceNumber] = position.split('/');
  return { transaction_order: Number(transactionOrder), position: Number(sequenceNumber) };
}

function hasReached(place: Place, goal: Place): boolean {
  return (place.transaction_order - goal.transaction_order || place.position - goal.position) >= 0;
}

/** The speed of a slow link. The timeout of a large append allows for it. */
const minBytesPerMs = 1_000;

export async function openPostgresLog(
  database: PostgresDatabase,
  keys: SqlKeyVault,
  notifications: Notifications,
): Promise<OpenLog> {
  const offset = await establishOffset(database);
  return {
    ...sqlEventReader(database),

    async append(stream, expectedRevision, events) {
      checkNumbering(expectedRevision, events);
      if (events.length === 0) return;
      const parameters = [
        stream.id,
        expectedRevision,
        events.map((event) => event.type),
        events.map((event) => event.header),
        events.map((event) => event.hash),
        events.map((event) => event.sealed),
        events.map((event) => event.key && keys.wrap(event.key)),
        offset,
      ];
      const bytes = events.reduce((sum, event) => sum + event.header.length + (event.sealed?.length ?? 0), 0);
      const claimed = await database.write({ sql: append, parameters }, statementMs + bytes / minBytesPerMs);
      if (claimed.length === 0) {
        await expectSameCluster(database, offset);
        throw conflict(stream, expectedRevision);
      }
      notifications.appended(stream.id);
    },

    async end() {
      const [place] = await database.read(newest);
      return place && positionOf(place);
    },

    async follow(from, limit, through) {
      const start = placeOf(from);
      const query: Query<OrderedRow> = {
        sql: follow,
        parameters: [start.transaction_order, start.position, limit + 1],
      };
      const rows = await database.read(query);
      const page = rows.filter((row) => row.is_settled).slice(0, limit);
      const last = page.at(-1);
      // Events from an older cluster look like those of transactions that have yet to end.
      if (!last && rows.length > 0) await expectSameCluster(database, offset);
      const isThrough = through !== undefined && hasReached(last ?? start, placeOf(through));
      return {
        events: page.map(followedOf),
        position: last ? positionOf(last) : from,
        caughtUp: isThrough || page.length === rows.length,
      };
    },

    onAppend: (listener, stream) => notifications.hints.listen(listener, stream?.id),
    ping: () => expectSameCluster(database, offset),
    close: async () => notifications.close(),
  };
}
