import { type Expression, sql, type UpdateQueryBuilder } from 'kysely';
import { eventsPerSegment } from '../ports/indexes.js';
import type { Dialect } from './database.js';
import { rowIdOf } from './directory.js';
import type { Tables } from './schema.js';
import { compile, type OfStream, type Query, statement, type Slots } from './statement.js';

// The key of segment n of stream s is in the table of keys, as revision n of stream -s. The statements of the
// same events are segment -1 - n.

export const segmentKeyStream = (streamId: Expression<number>): Expression<number> =>
  sql`-cast(${streamId} as bigint)`;

/** Locks a stream's directory row, so that no transaction adds to its indexes while another destroys its keys. */
export function indexLockOf({ build }: Dialect): (streamId: number) => Query {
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

/** Destroys keys by overwriting them in place. The caller adds which. */
export function zeroKeys(dialect: Dialect): UpdateQueryBuilder<Tables, 'keys', 'keys', unknown> {
  return dialect.build.updateTable('keys').set({ key: dialect.zeros('key') });
}

export function liveRevisions(
  dialect: Dialect,
  streamId: Expression<number>,
  revisions: Expression<string>,
): Expression<number> {
  const named = dialect.atRevisions('keys', streamId, revisions);
  return sql`(select distinct revision from ${named} named where ${isLive(dialect)})`;
}

/** Removes the index entries of events. It must come first in the commit that destroys their keys. */
export function indexRemovals(dialect: Dialect): (keys: { streamId: number; revisions: string }) => Query[] {
  const { build } = dialect;
  type Named = OfStream<{ revisions: string }>;
  const lock = indexLockOf(dialect);
  // Only keys that are still live count: an erasure that is applied again leaves the rebuilt segment alone.
  const numbers = ($: Named): Expression<number> =>
    sql`(with touched as (
        select (revision - 1) / ${sql.lit(eventsPerSegment)} as n from ${liveRevisions(dialect, $.streamId, $.revisions)} live)
      select n from touched union select -1 - n from touched)`;
  const removals = [
    statement(($: Named) =>
      zeroKeys(dialect)
        .where('stream_id', '=', segmentKeyStream($.streamId))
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
  const keys = zeroKeys(dialect).where(isLive(dialect));
  const tables = (['segments', 'vectors'] as const).map((table) => build.deleteFrom(table));
  if (streamId === undefined)
    return [keys.where('stream_id', '<', 0), ...tables].map((drop) => drop.compile());
  return [
    indexLockOf(dialect)(streamId),
    compile(keys.where('stream_id', '=', -streamId)),
    ...tables.map((table) => compile(table.where('stream_id', '=', streamId))),
  ];
}
