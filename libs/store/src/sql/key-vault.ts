import type { NewEvent, Stream } from '../ports/event-log.js';
import type { KeyVault } from '../ports/state.js';
import type { Database } from './database.js';
import { indexDrops, indexRemovals, isLive, zeroKeys } from './index-keys.js';
import type { KeyWrap } from './master-key.js';
import { statement, type Query, type Slots } from './statement.js';

/** Bounds how long one commit of an erasure holds the database, and with SQLite the event loop. */
const keysPerCommit = 500;

type Keyed = Pick<NewEvent, 'revision' | 'key'>;

export interface SqlKeyVault extends KeyVault {
  /** The statements that store the keys of the events, for the log to commit. */
  inserts(stream: Stream, events: readonly Keyed[]): Query[];
  /** Commits the keys on their own. */
  put(stream: Stream, events: readonly Keyed[]): Promise<void>;
  /** The key as it is held at rest. */
  wrap(key: Buffer): Buffer;
}

export function sqlKeyVault(database: Database, keyWrap: KeyWrap): SqlKeyVault {
  const { dialect } = database;
  const { build } = dialect;
  const insert = statement(($: Slots<{ streamId: number; revision: number; key: Buffer }>) =>
    build.insertInto('keys').values({ stream_id: $.streamId, revision: $.revision, key: $.key }),
  );
  const live = statement(($: Slots<{ streamId: number; revisions: string }>) =>
    build
      .selectFrom(dialect.atRevisions('keys', $.streamId, $.revisions).as('keys'))
      .select(['revision', 'key'])
      .where(isLive(dialect)),
  );
  const keyedRevisions = statement(($: Slots<{ streamId: number }>) =>
    build.selectFrom('keys').select('revision').where('stream_id', '=', $.streamId).orderBy('revision'),
  );
  const overwrite = statement(($: Slots<{ streamId: number; revisions: string }>) =>
    zeroKeys(dialect)
      .where(
        'id',
        'in',
        build.selectFrom(dialect.atRevisions('keys', $.streamId, $.revisions).as('named')).select('id'),
      )
      .where(isLive(dialect)),
  );
  const removalsOf = indexRemovals(dialect);

  const inserts = (stream: Stream, events: readonly Keyed[]): Query[] =>
    events.flatMap(({ revision, key }) =>
      key ? [insert({ streamId: stream.id, revision, key: keyWrap.wrap(key) })] : [],
    );

  return {
    inserts,
    wrap: (key) => keyWrap.wrap(key),

    async put(stream, events) {
      const queries = inserts(stream, events);
      if (queries.length > 0) await database.commit(queries);
    },

    async read(stream, revisions) {
      const keys = new Map<number, Buffer[]>();
      if (revisions.length === 0) return keys;
      const rows = await database.readBatch(
        live({ streamId: stream.id, revisions: JSON.stringify(revisions) }),
      );
      for (const row of rows) {
        const key = keyWrap.unwrap(row.key);
        const others = keys.get(row.revision);
        if (others) others.push(key);
        else keys.set(row.revision, [key]);
      }
      return keys;
    },

    async destroy(stream, which, { wait } = { wait: true }) {
      const streamId = stream.id;
      const all =
        which === 'all'
          ? (await database.read(keyedRevisions({ streamId }))).map((row) => row.revision)
          : which;
      if (all.length === 0) return;
      for (let start = 0; start < all.length; start += keysPerCommit) {
        const revisions = JSON.stringify(all.slice(start, start + keysPerCommit));
        await database.commit([...removalsOf({ streamId, revisions }), overwrite({ streamId, revisions })]);
      }
      // The loop finds segments by their events' live keys, so it misses one whose events were all erased earlier.
      if (which === 'all') await database.commit(indexDrops(dialect, streamId));
      // Purge even if nothing changed: an earlier call may have failed between its commit and its purge.
      await database.purge();
      if (wait) await database.purged();
    },

    purged: () => database.purged(),
  };
}
