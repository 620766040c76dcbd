import { type SelectQueryBuilder, sql } from 'kysely';
import type { Vectors } from '../ports/indexes.js';
import type { Database } from './database.js';
import { indexLockOf, isLive } from './index-keys.js';
import type { Tables } from './schema.js';
import { type OfStream, statement } from './statement.js';

type OfModel<Args = object> = OfStream<{ model: number } & Args>;

export function sqlVectors(database: Database): Vectors {
  const { dialect } = database;
  const { build } = dialect;
  const lock = indexLockOf(dialect);
  const rows = build.selectFrom('vectors').select(['revision', 'sealed']);
  const ofModel = ($: OfModel): typeof rows =>
    rows.where('stream_id', '=', $.streamId).where('model', '=', $.model);
  const lastRevision = ($: OfModel): SelectQueryBuilder<Tables, 'vectors', { revision: number }> =>
    ofModel($).clearSelect().select('revision').orderBy('revision', 'desc').limit(1);
  const newest = statement(lastRevision);
  const page = statement(($: OfModel<{ after: number; limit: number }>) =>
    ofModel($).where('revision', '>', $.after).orderBy('revision').limit($.limit),
  );
  const named = statement(($: OfModel<{ revisions: string }>) =>
    build
      .selectFrom(dialect.atRevisions('vectors', $.streamId, $.revisions).as('vectors'))
      .select(['revision', 'sealed'])
      .where('model', '=', $.model),
  );
  // Each insert requires the row before it, so after a refused row the rest are refused too, leaving no gap.
  const insert = statement(($: OfModel<{ after: number; revision: number; sealed: Buffer }>) => {
    const key = build
      .selectFrom('keys')
      .select('id')
      .where('stream_id', '=', $.streamId)
      .where('revision', '=', $.revision)
      .where(isLive(dialect));
    return build
      .insertInto('vectors')
      .columns(['stream_id', 'model', 'revision', 'sealed'])
      .expression(
        sql`select ${$.streamId}, ${$.model}, ${$.revision}, ${$.sealed}
          where coalesce(${lastRevision($)}, 0) = ${$.after} and exists ${key}`,
      );
  });

  return {
    async last({ id: streamId }, model) {
      const [row] = await database.read(newest({ streamId, model }));
      return row?.revision ?? 0;
    },

    read: ({ id: streamId }, wanted) => database.read(page({ streamId, ...wanted })),

    readEach: ({ id: streamId }, model, revisions) =>
      database.read(named({ streamId, model, revisions: JSON.stringify(revisions) })),

    append: ({ id: streamId }, { model, after, vectors }) =>
      database.commit([
        lock(streamId),
        ...vectors.map((vector, index) =>
          insert({ streamId, model, after: vectors[index - 1]?.revision ?? after, ...vector }),
        ),
      ]),
  };
}
