import { sql } from 'kysely';
import type { ProjectionChange } from '../ports/state.js';
import type { Dialect } from '../sql/database.js';
import { statement, type Query, type Slots } from '../sql/statement.js';
import { scheduling } from './work-queue.js';

type Change<Kind> = Slots<Extract<ProjectionChange, { kind: Kind }>>;

/** The statements that apply one change to the read models. */
export function projectionWrites(dialect: Dialect): (change: ProjectionChange) => Query[] {
  const { build } = dialect;
  const catalogue = statement(($: Change<'changed'>) =>
    build
      .insertInto('catalog')
      .values({ stream_id: $.streamId, tenant: $.tenant, created_at: $.firstAt, updated_at: $.lastAt })
      .onConflict((conflict) =>
        conflict.column('stream_id').doUpdateSet({
          updated_at: dialect.greatest(sql.ref('catalog.updated_at'), sql.ref('excluded.updated_at')),
        }),
      ),
  );
  const makeDue = scheduling(dialect, 'due_work');
  const assignUser = statement(($: Change<'userAssigned'>) =>
    build.updateTable('catalog').set({ user_digest: $.userDigest }).where('stream_id', '=', $.streamId),
  );
  const removals = (['catalog', 'due_work', 'due_model_work', 'carriers'] as const).map((table) =>
    statement(($: Change<'deleted'>) => build.deleteFrom(table).where('stream_id', '=', $.streamId)),
  );
  // A run that continues an earlier one takes its place, so a summary carried by many prompts is one row.
  const addRun = statement(($: Change<'carried'>) => {
    const continued = build
      .selectFrom('carriers')
      .select('first')
      .where('stream_id', '=', $.streamId)
      .where('summary', '=', $.summary)
      .where('last', '=', sql<number>`cast(${$.first} as bigint) - 1`);
    return build
      .insertInto('carriers')
      .values({
        stream_id: $.streamId,
        summary: $.summary,
        first: sql`coalesce(${continued}, ${$.first})`,
        last: $.last,
      })
      .onConflict((conflict) =>
        conflict
          .columns(['stream_id', 'summary', 'last'])
          .doUpdateSet({ first: dialect.least(sql.ref('carriers.first'), sql.ref('excluded.first')) }),
      );
  });
  const removeContinuedRun = statement(($: Change<'carried'>) =>
    build
      .deleteFrom('carriers')
      .where('stream_id', '=', $.streamId)
      .where('summary', '=', $.summary)
      .where('last', '=', sql<number>`cast(${$.first} as bigint) - 1`),
  );

  return (change) => {
    switch (change.kind) {
      case 'changed':
        return [catalogue(change), makeDue({ ...change, dueAt: change.lastAt, decidedAt: change.lastAt })];
      case 'userAssigned':
        return [assignUser(change)];
      case 'deleted':
        return removals.map((remove) => remove(change));
      case 'carried':
        return [addRun(change), removeContinuedRun(change)];
    }
  };
}
