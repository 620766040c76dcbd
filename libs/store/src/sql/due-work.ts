import { sql, type RawBuilder } from 'kysely';
import type { DueWork } from '../store.js';
import type { Database, Dialect } from './database.js';
import { streamsOf } from './directory.js';
import { statement, type Slots } from './statement.js';

const spareCandidates = 64;

type Holder = { streamId: number; owner: string };

/** What an insert into `due_work` does to a row that is there already. */
export function dueAgain(dialect: Dialect): Record<'version' | 'due_at', RawBuilder<number>> {
  return {
    version: sql`due_work.version + 1`,
    due_at: dialect.least(sql`coalesce(due_work.due_at, excluded.due_at)`, sql.ref('excluded.due_at')),
  };
}

/** A row outlives its work, so that its version never repeats and a stale lease cannot pass for a new one. */
export function sqlDueWork(database: Database): DueWork {
  const { dialect } = database;
  const { build } = dialect;
  type Request = { owner: string; now: number; until: number; limit: number };
  const freeRows = build.selectFrom('due_work').select(['stream_id', 'due_at']);
  const free = ($: Slots<Request>): typeof freeRows =>
    freeRows
      .where('due_at', '<=', $.now)
      .where('leased_until', '<=', $.now)
      .orderBy('due_at')
      .orderBy('stream_id')
      .limit($.limit);
  const candidates = statement(($: Slots<Request>) =>
    build
      .selectFrom(free($).as('free'))
      .innerJoin('directory', (join) => join.on('directory.id', '=', sql<number>`free.stream_id / 2`))
      .select(['id', 'tenant', 'name'])
      .orderBy('due_at')
      .orderBy('stream_id'),
  );
  // Being due from now sends a conversation that never rests to the back of the queue.
  const claim = statement(($: Slots<Request & { streamIds: string }>) =>
    build
      .updateTable('due_work')
      .set({ owner: $.owner, leased_until: $.until, due_at: $.now })
      .where(
        'stream_id',
        'in',
        dialect.skipLocked(
          free($).clearSelect().select('stream_id').where(dialect.isAmong('stream_id', $.streamIds)),
        ),
      )
      .returning(['stream_id', 'version']),
  );
  const claimOne = statement(($: Slots<Holder & { now: number; until: number }>) =>
    build
      .insertInto('due_work')
      .values({ stream_id: $.streamId, version: 0, owner: $.owner, leased_until: $.until })
      .onConflict((conflict) =>
        conflict
          .column('stream_id')
          .doUpdateSet({ owner: $.owner, leased_until: $.until })
          .where('due_work.leased_until', '<=', $.now),
      )
      .returning('version'),
  );
  const renew = statement(($: Slots<Holder & { until: number }>) =>
    build
      .updateTable('due_work')
      .set({ leased_until: $.until })
      .where('stream_id', '=', $.streamId)
      .where('owner', '=', $.owner),
  );
  const release = statement(($: Slots<Holder & { version: number; dueAt: number | null }>) =>
    build
      .updateTable('due_work')
      .set({
        owner: null,
        leased_until: 0,
        due_at: sql`case when version = ${$.version} then ${$.dueAt} else due_at end`,
      })
      .where('stream_id', '=', $.streamId)
      .where('owner', '=', $.owner),
  );
  const wake = statement(($: Slots<{ tenant: string }>) =>
    build
      .insertInto('due_work')
      .columns(['stream_id', 'version', 'due_at'])
      .expression(
        build
          .selectFrom('catalog')
          .select(['stream_id', sql.lit(1).as('version'), 'updated_at'])
          .where('tenant', '=', $.tenant),
      )
      .onConflict((conflict) => conflict.column('stream_id').doUpdateSet(dueAgain(dialect))),
  );
  // Instances take turns at changing many rows, by the lock that advancing the checkpoint takes too.
  const awaitProjector = build
    .updateTable('settings')
    .set({ value: sql.ref('value') })
    .where('name', '=', 'checkpoint')
    .compile();
  const backlog = statement(($: Slots<{ now: number }>) =>
    build.selectFrom('due_work').select(build.fn.countAll<number>().as('count')).where('due_at', '<=', $.now),
  );

  return {
    async lease({ owner, now, leaseMs, limit }) {
      // Reading first keeps an idle worker's polling from ever taking the write lock. It reads past its
      // limit, since other workers may be about to claim the first rows.
      const request = { owner, now, until: now + leaseMs, limit };
      const rows = await database.read(candidates({ ...request, limit: limit + spareCandidates }));
      if (rows.length === 0) return [];
      const due = rows.map(streamsOf);
      const streamIds = JSON.stringify(due.map((streams) => streams.events.id));
      const claimed = await database.write(claim({ ...request, streamIds }));
      const versions = new Map(claimed.map((row) => [row.stream_id, row.version]));
      return due.flatMap((streams) => {
        const version = versions.get(streams.events.id);
        return version === undefined ? [] : [{ streams, owner, version }];
      });
    },

    async claim(streams, { owner, now, leaseMs }) {
      const [row] = await database.write(
        claimOne({ streamId: streams.events.id, owner, now, until: now + leaseMs }),
      );
      return row && { streams, owner, version: row.version };
    },

    renew: ({ streams, owner }, until) =>
      database.commitIf(renew({ streamId: streams.events.id, owner, until })),

    release: ({ streams, owner, version }, dueAt) =>
      database.commit([release({ streamId: streams.events.id, owner, version, dueAt: dueAt ?? null })]),

    wakeTenant: (tenant) => database.commit([awaitProjector, wake({ tenant })]),

    async backlog(now) {
      const [row] = await database.read(backlog({ now }));
      return row?.count ?? 0;
    },
  };
}
