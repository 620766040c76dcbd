import { type Generated, sql } from 'kysely';
import type { ConversationStreams } from '../ports/state.js';
import type { Database } from '../sql/database.js';
import { streamsOf } from '../sql/directory.js';
import { compile, statement, type Slots } from '../sql/statement.js';
import type { ReadModel } from './read-model.js';

declare module '../sql/schema.js' {
  interface Tables {
    catalog: {
      stream_id: number;
      tenant: string;
      user_digest: Buffer | null;
      created_at: number;
      updated_at: number;
      /** 0 while it has no message, and `unknownTime` in a row from before this column. */
      last_message_at: number;
      /** The number of the projector's batch that last changed the row. It never goes back, even after a reset. */
      batch: Generated<number>;
    };
  }
}

const unknownTime = -1;

/** A conversation has new events, which were recorded from `firstAt` to `lastAt`. */
export type Changed = { kind: 'changed'; streamId: number; tenant: string; firstAt: number; lastAt: number };
type UserAssigned = { kind: 'userAssigned'; streamId: number; userDigest: Buffer | null };

type Messaged = { kind: 'messaged' } & LastMessagePlace;

/** Where a conversation stands in the order by last message. Its stream's id breaks ties. */
export type LastMessagePlace = { lastMessageAt: number; streamId: number };

export interface CatalogQuery {
  readonly tenant: string;
  readonly userDigest?: Buffer;
  /** Bounds on `updatedAt`, both inclusive. */
  readonly since?: number;
  readonly until?: number;
  /** Newest conversation first, so a page starts below this id. */
  readonly beforeStreamId?: number;
  readonly limit: number;
}

type Filter = Omit<CatalogQuery, 'beforeStreamId'>;

export interface UserKey {
  readonly tenant: string;
  readonly userDigest: Buffer;
}

interface Queries {
  /** The user's conversations that have changed, or become the user's, since a batch. With -1, all of them. */
  changesOfUser(
    query: UserKey & { afterBatch: number },
  ): Promise<{ streams: ConversationStreams; batch: number }[]>;
  countOfUser(user: UserKey): Promise<number>;
  conversations(query: CatalogQuery): Promise<ConversationStreams[]>;
  /** The newest first, beginning at `from`. */
  byLastMessage(
    query: Filter & { from?: LastMessagePlace },
  ): Promise<{ streams: ConversationStreams; place: LastMessagePlace }[]>;
  withUnknownLastMessage(query: Filter): Promise<ConversationStreams[]>;
  /** Changes only the rows whose time is still unknown. */
  fillLastMessageTimes(places: readonly LastMessagePlace[]): Promise<void>;
}

/** Each tenant's conversations, with their user and the times of their last change and last message. */
export function catalog(database: Database): ReadModel<Changed | UserAssigned | Messaged, Queries> {
  const { dialect } = database;
  const { build } = dialect;
  const batch = sql<number>`(select cast(value as bigint) from settings where name = 'batches')`;
  const upsert = statement(($: Slots<Changed>) =>
    build
      .insertInto('catalog')
      .values({
        stream_id: $.streamId,
        tenant: $.tenant,
        created_at: $.firstAt,
        updated_at: $.lastAt,
        last_message_at: 0,
        batch,
      })
      .onConflict((conflict) =>
        conflict.column('stream_id').doUpdateSet({
          updated_at: dialect.greatest(sql.ref('catalog.updated_at'), sql.ref('excluded.updated_at')),
          batch,
        }),
      ),
  );
  const assignUser = statement(($: Slots<UserAssigned>) =>
    build.updateTable('catalog').set({ user_digest: $.userDigest }).where('stream_id', '=', $.streamId),
  );
  const setTime = statement(($: Slots<LastMessagePlace>) =>
    build
      .updateTable('catalog')
      .set({ last_message_at: $.lastMessageAt })
      .where('stream_id', '=', $.streamId),
  );
  const fillTime = statement(($: Slots<LastMessagePlace>) =>
    build
      .updateTable('catalog')
      .set({ last_message_at: $.lastMessageAt })
      .where('stream_id', '=', $.streamId)
      .where('last_message_at', '=', sql.lit(unknownTime)),
  );
  const withStreams = build
    .selectFrom('catalog')
    .innerJoin('directory', (join) => join.on('directory.id', '=', sql<number>`catalog.stream_id / 2`))
    .select(['directory.id', 'directory.tenant', 'directory.name']);
  const changes = statement(($: Slots<UserKey & { afterBatch: number }>) =>
    withStreams
      .select('batch')
      .where('catalog.tenant', '=', $.tenant)
      .where('user_digest', '=', $.userDigest)
      .where('batch', '>', $.afterBatch),
  );
  const count = statement(($: Slots<UserKey>) =>
    build
      .selectFrom('catalog')
      .select(build.fn.countAll<number>().as('count'))
      .where('tenant', '=', $.tenant)
      .where('user_digest', '=', $.userDigest),
  );

  const matching = ({ tenant, userDigest, since, until, limit }: Filter): typeof withStreams => {
    let query = withStreams.where('catalog.tenant', '=', tenant);
    if (userDigest) query = query.where('user_digest', '=', userDigest);
    if (since !== undefined) query = query.where('updated_at', '>=', since);
    if (until !== undefined) query = query.where('updated_at', '<=', until);
    return query.limit(limit);
  };

  return {
    tables: ['catalog'],
    writes: {
      changed: (change) => [upsert(change)],
      userAssigned: (change) => [assignUser(change)],
      messaged: (change) => [setTime(change)],
    },
    queries: {
      changesOfUser: async (query) =>
        (await database.read(changes(query))).map((row) => ({ streams: streamsOf(row), batch: row.batch })),
      countOfUser: async (user) => (await database.read(count(user)))[0]?.count ?? 0,
      async conversations({ beforeStreamId, ...filter }) {
        let query = matching(filter).orderBy('stream_id', 'desc');
        if (beforeStreamId !== undefined) query = query.where('stream_id', '<', beforeStreamId);
        return (await database.read(compile(query))).map(streamsOf);
      },
      async byLastMessage({ from, ...filter }) {
        let query = matching(filter)
          .select(['last_message_at', 'stream_id'])
          .orderBy('last_message_at', 'desc')
          .orderBy('stream_id', 'desc');
        if (from)
          query = query.where(
            sql<boolean>`(last_message_at, stream_id) <= (${from.lastMessageAt}, ${from.streamId})`,
          );
        return (await database.read(compile(query))).map((row) => ({
          streams: streamsOf(row),
          place: { lastMessageAt: row.last_message_at, streamId: row.stream_id },
        }));
      },
      withUnknownLastMessage: async (filter) =>
        (await database.read(compile(matching(filter).where('last_message_at', '=', unknownTime)))).map(
          streamsOf,
        ),
      fillLastMessageTimes: (places) => database.commit(places.map((place) => fillTime(place))),
    },
  };
}
