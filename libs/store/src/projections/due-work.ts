import { sql } from 'kysely';
import { type DueWork, lanes } from '../ports/state.js';
import type { Database } from '../sql/database.js';
import { statement, type Slots } from '../sql/statement.js';
import type { Changed } from './catalog.js';
import type { ReadModel } from './read-model.js';
import { dueAgain, scheduling, sqlWorkQueue } from './work-queue.js';

/** Makes upkeep due in each conversation that changes. Workers read the queues through `DueWork`. */
export function workQueues({ dialect }: Database): ReadModel<Changed> {
  const schedule = scheduling(dialect, 'due_work');
  return {
    tables: ['due_work', 'due_model_work'],
    writes: {
      changed: (change) => [schedule({ ...change, dueAt: change.lastAt, decidedAt: change.lastAt })],
    },
    queries: {},
  };
}

/** Each lane has a table of its own, so that a backlog in one is never read on the way to the other. */
export function sqlDueWork(database: Database): DueWork {
  const { dialect } = database;
  const { build } = dialect;
  const queues = {
    upkeep: sqlWorkQueue(database, 'upkeep', 'due_work'),
    model: sqlWorkQueue(database, 'model', 'due_model_work'),
  };
  const wake = statement(($: Slots<{ tenant: string }>) =>
    build
      .insertInto('due_work')
      .columns(['stream_id', 'tenant', 'version', 'due_at', 'decided_at'])
      .expression(
        build
          .selectFrom('catalog')
          .select(['stream_id', 'tenant', sql.lit(1).as('version'), 'updated_at as due_at', 'updated_at'])
          .where('tenant', '=', $.tenant),
      )
      .onConflict((conflict) => conflict.column('stream_id').doUpdateSet(dueAgain(dialect, 'due_work'))),
  );
  // The projector changes many of these rows too, so this takes its lock first, to avoid a deadlock.
  const lockCheckpoint = build
    .updateTable('settings')
    .set({ value: sql.ref('value') })
    .where('name', '=', 'checkpoint')
    .compile();
  const backlog = statement(($: Slots<{ now: number }>) => {
    const upkeep = build.selectFrom('due_work').select('stream_id').where('due_at', '<=', $.now);
    const model = build.selectFrom('due_model_work').select('stream_id').where('due_at', '<=', $.now);
    return build.selectFrom(upkeep.union(model).as('due')).select(build.fn.countAll<number>().as('count'));
  });

  return {
    tenantsDue: (lane, now) => queues[lane].tenantsDue(now),
    lease: (request) => queues[request.lane].lease(request),
    claim: (streams, terms) => queues[terms.lane].claim(streams, terms),
    renew: (lease, until) => queues[lease.lane].renew(lease, until),
    release: (lease, next) => queues[lease.lane].release(lease, next),
    schedule: (lane, { events, tenant }, time) =>
      queues[lane].schedule({ streamId: events.id, tenant, ...time }),
    wakeTenant: (tenant) => database.commit([lockCheckpoint, wake({ tenant })]),

    async wakeDecidedAfter(time, request) {
      for (const lane of lanes) await queues[lane].wakeDecidedAfter(time, request);
    },

    async leasesBeyond(time) {
      return (await Promise.all(lanes.map((lane) => queues[lane].leasesBeyond(time)))).flat();
    },

    async backlog(now) {
      const [row] = await database.read(backlog({ now }));
      return row?.count ?? 0;
    },
  };
}
