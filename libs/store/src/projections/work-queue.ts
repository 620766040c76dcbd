import { sql, type Generated, type RawBuilder, type SelectQueryBuilder } from 'kysely';
import type { ConversationStreams, DueWork, Lane, Lease } from '../ports/state.js';
import type { Database, Dialect } from '../sql/database.js';
import { streamsOf } from '../sql/directory.js';
import type { Tables } from '../sql/schema.js';
import { statement, type Slots, type Statement } from '../sql/statement.js';

const spareCandidates = 64;
/** Below this many due rows, reading them all is the quickest way to find their tenants. */
const shortQueueRows = 256;

/** A conversation in one lane of background work. */
interface QueueRow {
  stream_id: number;
  tenant: string;
  version: number;
  due_at: number | null;
  /** The time at which `due_at` was decided. */
  decided_at: number;
  owner: string | null;
  leased_until: Generated<number>;
  memo: string | null;
}

declare module '../sql/schema.js' {
  interface Tables {
    due_work: QueueRow;
    due_model_work: QueueRow;
  }
}

type QueueTable = 'due_work' | 'due_model_work';

type LeasedRow = Pick<QueueRow, 'version' | 'memo'>;
type Holder = { streamId: number; owner: string };
type Scheduled = { streamId: number; tenant: string; dueAt: number; decidedAt: number };

/** One lane of `DueWork`. */
export interface WorkQueue extends Omit<DueWork, 'tenantsDue' | 'schedule' | 'wakeTenant' | 'backlog'> {
  tenantsDue(now: number): Promise<string[]>;
  schedule(work: Scheduled): Promise<void>;
}

/** The update for a conversation that is scheduled while it is already in the queue. */
export function dueAgain(
  dialect: Dialect,
  table: QueueTable,
): { tenant: RawBuilder<string> } & Record<'version' | 'due_at' | 'decided_at', RawBuilder<number>> {
  const own = sql.table(table);
  return {
    tenant: sql`excluded.tenant`,
    version: sql`${own}.version + 1`,
    due_at: dialect.least(sql`coalesce(${own}.due_at, excluded.due_at)`, sql.ref('excluded.due_at')),
    decided_at: sql`excluded.decided_at`,
  };
}

export function scheduling(dialect: Dialect, table: QueueTable): Statement<Scheduled> {
  return statement(($: Slots<Scheduled>) =>
    dialect.build
      .insertInto(table)
      .values({
        stream_id: $.streamId,
        tenant: $.tenant,
        version: 1,
        due_at: $.dueAt,
        decided_at: $.decidedAt,
      })
      .onConflict((conflict) => conflict.column('stream_id').doUpdateSet(dueAgain(dialect, table))),
  );
}

/** A row outlives its work, so that its version never repeats and a stale lease cannot pass for a new one. */
export function sqlWorkQueue(database: Database, lane: Lane, table: QueueTable): WorkQueue {
  const { dialect } = database;
  const { build } = dialect;
  type Page = { now: number; limit: number };
  const rows = build.selectFrom(table).select(['stream_id', 'due_at']);
  const free = ($: Slots<Page>): typeof rows =>
    rows
      .where('due_at', '<=', $.now)
      .where('leased_until', '<=', $.now)
      .orderBy('due_at')
      .orderBy('stream_id')
      .limit($.limit);
  const candidates = statement(($: Slots<Page & { tenant: string }>) =>
    build
      .selectFrom(free($).where('tenant', '=', $.tenant).as('free'))
      .innerJoin('directory', (join) => join.on('directory.id', '=', sql<number>`free.stream_id / 2`))
      .select(['id', 'tenant', 'name'])
      .orderBy('due_at')
      .orderBy('stream_id'),
  );
  const firstTenants = statement(($: Slots<Page>) => free($).clearSelect().select('tenant'));
  // Neither database skips through an index by itself, so the recursion does: one look-up for each tenant.
  const allTenants = statement(($: Slots<{ now: number }>) => {
    const queued = sql`from ${sql.table(table)} where due_at is not null`;
    const query = sql<{ tenant: string }>`
      with recursive tenants (name) as (
        select (select tenant ${queued} order by tenant limit 1)
        union all
        select (select tenant ${queued} and tenant > name order by tenant limit 1)
        from tenants where name is not null)
      select name as tenant from tenants where (
        select due_at ${queued} and tenant = name and due_at <= ${$.now} and leased_until <= ${$.now}
        order by due_at limit 1) is not null`;
    return { compile: () => query.compile(build) };
  });
  // Resetting `due_at` sends a conversation that always has work to the back of the queue.
  const claim = statement(($: Slots<Page & { owner: string; until: number; streamIds: string }>) =>
    build
      .updateTable(table)
      .set({ owner: $.owner, leased_until: $.until, due_at: $.now, decided_at: $.now })
      .where(
        'stream_id',
        'in',
        dialect.skipLocked(
          free($).clearSelect().select('stream_id').where(dialect.isAmong('stream_id', $.streamIds)),
        ),
      )
      .returning(['stream_id', 'version', 'memo']),
  );
  const claimOne = statement(($: Slots<Holder & { tenant: string; now: number; until: number }>) => {
    const held = { owner: $.owner, leased_until: $.until };
    return build
      .insertInto(table)
      .values({ stream_id: $.streamId, tenant: $.tenant, version: 0, decided_at: $.now, ...held })
      .onConflict((conflict) =>
        conflict
          .column('stream_id')
          .doUpdateSet(held)
          .where(sql.ref(`${table}.leased_until`), '<=', $.now),
      )
      .returning(['version', 'memo']);
  });
  const renew = statement(($: Slots<Holder & { until: number }>) =>
    build
      .updateTable(table)
      .set({ leased_until: $.until })
      .where('stream_id', '=', $.streamId)
      .where('owner', '=', $.owner),
  );
  type Release = Holder & { version: number; dueAt: number | null; decidedAt: number; memo: string | null };
  const release = statement(($: Slots<Release>) =>
    build
      .updateTable(table)
      .set({
        owner: null,
        leased_until: 0,
        memo: $.memo,
        due_at: sql`case when version = ${$.version} then ${$.dueAt} else due_at end`,
        decided_at: sql`case when version = ${$.version} then ${$.decidedAt} else decided_at end`,
      })
      .where('stream_id', '=', $.streamId)
      .where('owner', '=', $.owner),
  );
  const schedule = scheduling(dialect, table);
  type After = { time: number; limit: number };
  const decidedAfter = ($: Slots<After>): SelectQueryBuilder<Tables, QueueTable, { stream_id: number }> =>
    build
      .selectFrom(table)
      .select('stream_id')
      .where('due_at', 'is not', null)
      .where('decided_at', '>', $.time)
      .orderBy('decided_at', 'desc')
      .limit($.limit);
  const anyDecidedAfter = statement(decidedAfter);
  const wake = statement(($: Slots<After & { now: number }>) =>
    build
      .updateTable(table)
      .set({ due_at: dialect.least(sql.ref('due_at'), $.now), decided_at: $.now })
      .where('stream_id', 'in', dialect.skipLocked(decidedAfter($))),
  );
  const heldBeyond = statement(($: Slots<{ time: number }>) =>
    build
      .selectFrom(`${table} as held`)
      .innerJoin('directory', (join) => join.on('directory.id', '=', sql<number>`held.stream_id / 2`))
      .select(['id', 'directory.tenant', 'name', 'owner', 'version', 'memo', 'leased_until'])
      .where('owner', 'is not', null)
      .where('leased_until', '>', $.time)
      .$narrowType<{ owner: string }>(),
  );

  function leaseOf(streams: ConversationStreams, owner: string, row: LeasedRow): Lease {
    return { lane, streams, owner, version: row.version, memo: row.memo ?? undefined };
  }

  return {
    async tenantsDue(now) {
      const first = await database.read(firstTenants({ now, limit: shortQueueRows }));
      const due = first.length < shortQueueRows ? first : await database.read(allTenants({ now }));
      return [...new Set(due.map(({ tenant }) => tenant))];
    },

    async lease({ owner, now, leaseMs, limit, tenant }) {
      // Reading first keeps an idle worker's polling from ever taking the write lock. It reads past its
      // limit, since other workers may be about to claim the first rows.
      const found = await database.read(candidates({ tenant, now, limit: limit + spareCandidates }));
      if (found.length === 0) return [];
      const due = found.map(streamsOf);
      const streamIds = JSON.stringify(due.map((streams) => streams.events.id));
      const claimed = await database.write(claim({ owner, now, until: now + leaseMs, limit, streamIds }));
      const byStream = new Map(claimed.map((row) => [row.stream_id, row]));
      return due.flatMap((streams) => {
        const row = byStream.get(streams.events.id);
        return row ? [leaseOf(streams, owner, row)] : [];
      });
    },

    async claim(streams, { owner, now, leaseMs }) {
      const { events, tenant } = streams;
      const [row] = await database.write(
        claimOne({ streamId: events.id, tenant, owner, now, until: now + leaseMs }),
      );
      return row && leaseOf(streams, owner, row);
    },

    renew: ({ streams, owner }, until) =>
      database.commitIf(renew({ streamId: streams.events.id, owner, until })),

    release({ streams, owner, version }, { dueAt, decidedAt, memo }) {
      const next = { dueAt: dueAt ?? null, decidedAt, memo: memo ?? null };
      return database.commit([release({ streamId: streams.events.id, owner, version, ...next })]);
    },

    schedule: (work) => database.commit([schedule(work)]),

    async wakeDecidedAfter(time, { now, limit }) {
      const found = await database.read(anyDecidedAfter({ time, limit: 1 }));
      if (found.length > 0) await database.commit([wake({ time, now, limit })]);
    },

    async leasesBeyond(time) {
      const held = await database.read(heldBeyond({ time }));
      return held.map((row) => ({ lease: leaseOf(streamsOf(row), row.owner, row), until: row.leased_until }));
    },
  };
}
