import { checkNumbering, conflict } from '../ports/event-log-rules.js';
import type { Position } from '../ports/event-log.js';
import type { OpenLog } from '../sql/backend.js';
import { followedOf, sqlEventReader, type FollowedRow } from '../sql/event-reader.js';
import type { SqlKeyVault } from '../sql/key-vault.js';
import { plainQuery, type Query } from '../sql/statement.js';
import { statementMs, type PostgresDatabase } from './database.js';
import type { Notifications } from './notifications.js';
import {
  establishOffset,
  expectSameCluster,
  isSameCluster,
  orderOf,
  otherCluster,
} from './transaction-order.js';

// An append is one statement, and so one round trip. It also sees the stream's previous event before it is given a
// transaction id, so within a stream the ids ascend. `claimed` is empty if the stream is at another revision.
const claimFirst = `
  cluster as materialized (select ${isSameCluster('$3::bigint')} as is_same),
  claimed as (
    insert into events (stream_id, revision, type, header, hash, sealed, transaction_order)
    select $1::bigint, $2::bigint + 1, $4, $5, $6, $7, pg_current_xact_id()::text::bigint + $3 from cluster
    where is_same and ($2 = 0 or exists (select from events where stream_id = $1 and revision = $2))
    on conflict (stream_id, revision) do nothing
    returning transaction_order
  ), first_key as (
    insert into keys (stream_id, revision, key)
    select $1, $2 + 1, $8::bytea from claimed where $8 is not null
  )`;
const outcome = 'select is_same, exists (select from claimed) as is_claimed from cluster';

// The server plans a statement each time that it runs, so the commonest append has a short one of its own.
const appendOne = `with ${claimFirst} ${outcome}`;
const appendMany = `
  with ${claimFirst}, rest as (
    select $2 + 1 + n as revision, type, header, hash, sealed, key
    from unnest($9::text[], $10::bytea[], $11::bytea[], $12::bytea[], $13::bytea[])
      with ordinality as given (type, header, hash, sealed, key, n)
  ), other_events as (
    insert into events (stream_id, revision, type, header, hash, sealed, transaction_order)
    select $1, revision, type, header, hash, sealed, transaction_order from rest, claimed order by revision
  ), other_keys as (
    insert into keys (stream_id, revision, key)
    select $1, revision, key from rest, claimed where key is not null
  )
  ${outcome}`;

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
      const [first, ...rest] = events.map(({ type, header, hash, sealed, key }) => [
        type,
        header,
        hash,
        sealed,
        key && keys.wrap(key),
      ]);
      if (!first) return;
      const parameters = [stream.id, expectedRevision, offset, ...first];
      const restByColumn = first.map((_, column) => rest.map((row) => row[column]));
      const query: Query<{ is_same: boolean; is_claimed: boolean }> =
        rest.length === 0
          ? { sql: appendOne, parameters }
          : { sql: appendMany, parameters: [...parameters, ...restByColumn] };
      const bytes = events.reduce((sum, event) => sum + event.header.length + (event.sealed?.length ?? 0), 0);
      const [result] = await database.write(query, statementMs + bytes / minBytesPerMs);
      if (!result?.is_same) throw otherCluster();
      if (!result.is_claimed) throw conflict(stream, expectedRevision);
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
