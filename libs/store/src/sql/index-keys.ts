import { type Expression, sql } from 'kysely';
import { eventsPerSegment } from '../ports/indexes.js';
import type { Dialect } from './database.js';
import { rowIdOf } from './directory.js';
import { compile, type Query, statement, type Slots } from './statement.js';

// The key of segment n of stream s is in the table of keys, as revision n of stream -s.

export type OfStream<Args = object> = Slots<{ streamId: number } & Args>;

export const negated = (streamId: Expression<number>): Expression<number> =>
  sql`-cast(${streamId} as bigint)`;

/** The transactions that add to a stream's indexes, and those that destroy its keys, take turns at this lock. */
export function lockOf({ build }: Dialect): (streamId: number) => Query {
  const lock = statement(($: Slots<{ id: number }>) =>
    build
      .updateTable('directory')
      .set({ tenant: sql.ref('tenant') })
      .where('id', '=', $.id),
  );
  return (streamId) => lock({ id: rowIdOf(streamId) });
}

export function isLive(dialect: Dialect): Expression<boolean> {
  return sql`${sql.ref('key')} <> ${dialect.zeros('key')}`;
}

export function liveRevisions(
  dialect: Dialect,
  streamId: Expression<number>,
  revisions: Expression<string>,
): Expression<number> {
  const named = dialect.atRevisions('keys', streamId, revisions);
  return sql`(select distinct revision from ${named} named where ${isLive(dialect)})`;
}

/** What must come first in the commit that destroys keys, so that nothing made from their text outlives them. */
export function indexRemovals(dialect: Dialect): (keys: { streamId: number; revisions: string }) => Query[] {
  const { build } = dialect;
  type Named = OfStream<{ revisions: string }>;
  const lock = lockOf(dialect);
  // Only keys that are still live count: an erasure that is applied again leaves the rebuilt segment alone.
  const numbers = ($: Named): Expression<number> =>
    sql`(select (revision - 1) / ${sql.lit(eventsPerSegment)} from ${liveRevisions(dialect, $.streamId, $.revisions)} live)`;
  const removals = [
    statement(($: Named) =>
      build
        .updateTable('keys')
        .set({ key: dialect.zeros('key') })
        .where('stream_id', '=', negated($.streamId))
        .where('revision', 'in', numbers($)),
    ),
    statement(($: Named) =>
      build.deleteFrom('segments').where('stream_id', '=', $.streamId).where('number', 'in', numbers($)),
    ),
    statement(($: Named) =>
      build
        .deleteFrom('vectors')
        .where('stream_id', '=', $.streamId)
        .where(dialect.isAmong('revision', $.revisions)),
    ),
  ];
  return (keys) => [lock(keys.streamId), ...removals.map((removal) => removal(keys))];
}

/** Drops the indexes of one stream, or of all. */
export function indexDrops(dialect: Dialect, streamId?: number): Query[] {
  const { build } = dialect;
  const keys = build
    .updateTable('keys')
    .set({ key: dialect.zeros('key') })
    .where(isLive(dialect));
  const tables = (['segments', 'vectors'] as const).map((table) => build.deleteFrom(table));
  if (streamId === undefined)
    return [keys.where('stream_id', '<', 0), ...tables].map((drop) => drop.compile());
  return [
    lockOf(dialect)(streamId),
    compile(keys.where('stream_id', '=', -streamId)),
    ...tables.map((table) => compile(table.where('stream_id', '=', streamId))),
  ];
}
