import type { Database } from '../sql/database.js';
import { statement, type Slots } from '../sql/statement.js';
import type { ReadModel } from './read-model.js';

declare module '../sql/schema.js' {
  interface Tables {
    sweeps: { stream_id: number; tenant: string };
  }
}

type SweepStarted = { kind: 'sweepStarted'; streamId: number; tenant: string };
type Page = { tenant: string; fromStreamId: number; limit: number };

interface Queries {
  /** The ids of the sweeps' streams, newest first, beginning at `fromStreamId`. */
  sweeps(page: Page): Promise<number[]>;
}

/** Which streams are a tenant's sweeps. */
export function sweeps(database: Database): ReadModel<SweepStarted, Queries> {
  const { build } = database.dialect;
  const insert = statement(($: Slots<SweepStarted>) =>
    build
      .insertInto('sweeps')
      .values({ stream_id: $.streamId, tenant: $.tenant })
      .onConflict((conflict) => conflict.doNothing()),
  );
  const newestFirst = statement(($: Slots<Page>) =>
    build
      .selectFrom('sweeps')
      .select('stream_id')
      .where('tenant', '=', $.tenant)
      .where('stream_id', '<=', $.fromStreamId)
      .orderBy('stream_id', 'desc')
      .limit($.limit),
  );
  return {
    tables: ['sweeps'],
    writes: { sweepStarted: (change) => [insert(change)] },
    queries: { sweeps: async (page) => (await database.read(newestFirst(page))).map((row) => row.stream_id) },
  };
}
