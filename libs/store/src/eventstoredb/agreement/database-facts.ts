import { sql } from 'kysely';
import type { Position, Stream } from '../../ports/event-log.js';
import type { RecoveringConversation } from '../../ports/recovery.js';
import type { ConversationStreams } from '../../ports/state.js';
import { sqlProjections } from '../../projections/projections.js';
import type { Database } from '../../sql/database.js';
import { rowIdOf, streamsOf } from '../../sql/directory.js';
import { isLive } from '../../sql/index-keys.js';
import { compile, statement, type Slots } from '../../sql/statement.js';

type KnownConversation = Omit<RecoveringConversation, 'isKnownLost'>;

/** What the SQL database holds about the log's streams, to compare with the log. */
export interface DatabaseFacts {
  /** Undefined unless the directory has this stream, by id and name. A destroyed key is not missing. */
  missingKeys(
    stream: Stream,
    revisions: readonly number[],
  ): Promise<{ streams: ConversationStreams; revisions: number[] } | undefined>;
  /** The revisions after `revision` that have a live key. */
  keysAfter(stream: Stream, revision: number): Promise<number[]>;
  /** The next rows of the directory, deleted conversations included. */
  conversationsAfter(last: ConversationStreams | undefined, limit: number): Promise<KnownConversation[]>;
  lastUpdated(limit: number): Promise<KnownConversation[]>;
  checkpoint(): Promise<Position | undefined>;
}

export function databaseFacts(database: Database): DatabaseFacts {
  const { dialect } = database;
  const { build } = dialect;
  const keysOf = statement(($: Slots<{ rowId: number; streamId: number; revisions: string }>) =>
    build
      .selectFrom('directory')
      .leftJoin(dialect.atRevisions('keys', $.streamId, $.revisions).as('keys'), (join) => join.onTrue())
      .select(['directory.id', 'tenant', 'name', 'revision'])
      .where('directory.id', '=', $.rowId),
  );
  const keysAfter = statement(($: Slots<{ streamId: number; revision: number }>) =>
    build
      .selectFrom('keys')
      .select('revision')
      .where('stream_id', '=', $.streamId)
      .where('revision', '>', $.revision)
      .where(isLive(dialect)),
  );
  const conversations = build
    .selectFrom('directory')
    .leftJoin('catalog', (join) => join.on('catalog.stream_id', '=', sql<number>`2 * directory.id`))
    .select(['directory.id', 'directory.tenant', 'directory.name', 'catalog.updated_at']);
  const readConversations = async (query: typeof conversations): Promise<KnownConversation[]> =>
    (await database.read(compile(query))).map((row) => ({
      streams: streamsOf(row),
      updatedAt: row.updated_at ?? undefined,
    }));

  return {
    async missingKeys(stream, revisions) {
      const rows = await database.read(
        keysOf({ rowId: rowIdOf(stream.id), streamId: stream.id, revisions: JSON.stringify(revisions) }),
      );
      const streams = rows[0] && streamsOf(rows[0]);
      if (!streams || ![streams.events.name, streams.receipts.name].includes(stream.name)) return undefined;
      const keyed = new Set(rows.map((row) => row.revision));
      return { streams, revisions: revisions.filter((revision) => !keyed.has(revision)) };
    },

    keysAfter: async (stream, revision) =>
      (await database.read(keysAfter({ streamId: stream.id, revision }))).map((row) => row.revision),

    conversationsAfter: (last, limit) =>
      readConversations(
        conversations
          .where('directory.id', '>', rowIdOf(last?.events.id ?? 0))
          .orderBy('directory.id')
          .limit(limit),
      ),

    lastUpdated: (limit) =>
      readConversations(
        conversations.where('updated_at', 'is not', null).orderBy('updated_at', 'desc').limit(limit),
      ),

    checkpoint: () => sqlProjections(database).projections.checkpoint(),
  };
}
