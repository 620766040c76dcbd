import { sql } from 'kysely';
import type { CatalogQuery, Projections } from '../ports/state.js';
import type { Database } from '../sql/database.js';
import { streamsOf } from '../sql/directory.js';
import { indexDrops } from '../sql/index-keys.js';
import { compile, statement, type Slots } from '../sql/statement.js';
import { projectionWrites } from './projection-writes.js';

const noCheckpoint = '';

export function sqlProjections(database: Database): Projections {
  const { dialect } = database;
  const { build } = dialect;
  const writesOf = projectionWrites(dialect);
  const checkpoint = compile(build.selectFrom('settings').select('value').where('name', '=', 'checkpoint'));
  const resets = compile(build.selectFrom('settings').select('value').where('name', '=', 'resets'));
  const updateCheckpoint = build.updateTable('settings').where('name', '=', 'checkpoint');
  const moveCheckpoint = statement(($: Slots<{ from: string; to: string }>) =>
    updateCheckpoint.set({ value: $.to }).where('value', '=', $.from),
  );
  const runs = statement(($: Slots<{ streamId: number; summaries: string }>) =>
    build
      .selectFrom('carriers')
      .select(['first', 'last'])
      .where('stream_id', '=', $.streamId)
      .where(dialect.isAmong('summary', $.summaries))
      .orderBy('first'),
  );
  const reset = [
    updateCheckpoint.set({ value: noCheckpoint }),
    build
      .insertInto('settings')
      .values({ name: 'resets', value: '1' })
      .onConflict((conflict) =>
        conflict
          .column('name')
          .doUpdateSet({ value: sql`cast(cast(settings.value as integer) + 1 as text)` }),
      ),
    ...(['catalog', 'due_work', 'due_model_work', 'carriers', 'snapshots'] as const).map((table) =>
      build.deleteFrom(table),
    ),
    // A snapshot that another instance has saved since the statement above stays whole.
    build
      .deleteFrom('snapshot_pages')
      .where('stream_id', 'not in', build.selectFrom('snapshots').select('stream_id')),
  ].map((query) => query.compile());

  return {
    async checkpoint() {
      const [row] = await database.read(checkpoint);
      return row?.value === noCheckpoint ? undefined : row?.value;
    },

    async resets() {
      const [row] = await database.read(resets);
      return Number(row?.value ?? 0);
    },

    advance: (from, to, changes) =>
      database.commitIf(moveCheckpoint({ from: from ?? noCheckpoint, to }), changes.flatMap(writesOf)),

    async conversations({ tenant, userDigest, since, until, beforeStreamId, limit }: CatalogQuery) {
      let query = build
        .selectFrom('catalog')
        .innerJoin('directory', (join) => join.on('directory.id', '=', sql<number>`catalog.stream_id / 2`))
        .select(['directory.id', 'directory.tenant', 'directory.name'])
        .where('catalog.tenant', '=', tenant);
      if (userDigest) query = query.where('user_digest', '=', userDigest);
      if (since !== undefined) query = query.where('updated_at', '>=', since);
      if (until !== undefined) query = query.where('updated_at', '<=', until);
      if (beforeStreamId !== undefined) query = query.where('stream_id', '<', beforeStreamId);
      return (await database.read(compile(query.orderBy('stream_id', 'desc').limit(limit)))).map(streamsOf);
    },

    async carriers(streamId, summaries) {
      const merged: { first: number; last: number }[] = [];
      for (const run of await database.read(runs({ streamId, summaries: JSON.stringify(summaries) }))) {
        const previous = merged.at(-1);
        if (previous && run.first <= previous.last + 1) previous.last = Math.max(previous.last, run.last);
        else merged.push(run);
      }
      return merged;
    },

    reset: () => database.commit([...reset, ...indexDrops(dialect)]),
  };
}
