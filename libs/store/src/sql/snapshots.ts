import type { Snapshots } from '../ports/state.js';
import type { Database } from './database.js';
import { type OfStream, statement, type Slots } from './statement.js';

/** Every change writes the head row first, so that its lock serializes the writers of one snapshot. */
export function sqlSnapshots(database: Database): Snapshots {
  const { build } = database.dialect;
  const whole = statement(($: OfStream) =>
    build
      .selectFrom('snapshots')
      .leftJoin('snapshot_pages', 'snapshot_pages.stream_id', 'snapshots.stream_id')
      .select(['revision', 'name', 'bytes'])
      .where('snapshots.stream_id', '=', $.streamId),
  );
  const head = statement(($: OfStream) =>
    build.selectFrom('snapshots').select('revision').where('stream_id', '=', $.streamId),
  );
  const putHead = statement(($: Slots<{ streamId: number; revision: number }>) =>
    build
      .insertInto('snapshots')
      .values({ stream_id: $.streamId, revision: $.revision })
      .onConflict((conflict) => conflict.column('stream_id').doUpdateSet({ revision: $.revision })),
  );
  const moveHead = statement(($: Slots<{ streamId: number; baseRevision: number; revision: number }>) =>
    build
      .updateTable('snapshots')
      .set({ revision: $.revision })
      .where('stream_id', '=', $.streamId)
      .where('revision', '=', $.baseRevision),
  );
  const removeHead = statement(($: OfStream) =>
    build.deleteFrom('snapshots').where('stream_id', '=', $.streamId),
  );
  const putPage = statement(($: Slots<{ streamId: number; name: string; bytes: Buffer }>) =>
    build
      .insertInto('snapshot_pages')
      .values({ stream_id: $.streamId, name: $.name, bytes: $.bytes })
      .onConflict((conflict) =>
        conflict.columns(['stream_id', 'name']).doUpdateSet((row) => ({ bytes: row.ref('excluded.bytes') })),
      ),
  );
  const removePages = statement(($: OfStream) =>
    build.deleteFrom('snapshot_pages').where('stream_id', '=', $.streamId),
  );

  return {
    async load(stream) {
      const rows = await database.read(whole({ streamId: stream.id }));
      const pages = rows.flatMap(({ name, bytes }) =>
        name !== null && bytes ? [[name, bytes] as const] : [],
      );
      return rows[0] && { revision: rows[0].revision, pages: new Map(pages) };
    },

    async revision(stream) {
      const [row] = await database.read(head({ streamId: stream.id }));
      return row?.revision ?? 0;
    },

    save({ id: streamId }, { baseRevision, revision, pages }) {
      const writes = Array.from(pages, ([name, bytes]) => putPage({ streamId, name, bytes }));
      return baseRevision === 0
        ? database.commitIf(putHead({ streamId, revision }), [removePages({ streamId }), ...writes])
        : database.commitIf(moveHead({ streamId, baseRevision, revision }), writes);
    },

    async drop({ id: streamId }) {
      await database.commitIf(removeHead({ streamId }), [removePages({ streamId })]);
    },
  };
}
