import { type RawBuilder, sql } from 'kysely';
import type { Database } from '../sql/database.js';
import { statement, type Slots } from '../sql/statement.js';
import type { ReadModel } from './read-model.js';

declare module '../sql/schema.js' {
  interface Tables {
    feed: { tenant: string; revision: number; event_id: string; entry: string };
  }
}

/** `entry` is JSON text. An `eventId` that the tenant's feed already has is skipped. */
type Fed = { kind: 'fed'; tenant: string; eventId: string; entry: string };
type Page = { tenant: string; from: number; limit: number };

interface Queries {
  feed(page: Page): Promise<{ revision: number; eventId: string; entry: string }[]>;
  /** The last revision, or 0. */
  feedEnd(tenant: string): Promise<number>;
}

/**
 * Each tenant's notable events, numbered in the order in which they were projected. Readers resume by those numbers,
 * and another pass over the log may give another order. So no deletion or reset removes a row, and a copy of the
 * store takes them along.
 */
export function feed(database: Database): ReadModel<Fed, Queries> {
  const { build } = database.dialect;
  const endOf = (tenant: RawBuilder<string>): RawBuilder<number> =>
    sql`(select coalesce(max(revision), 0) from feed where tenant = ${tenant})`;
  // The checkpoint's row is locked first, so two batches never take the same number.
  const append = statement(($: Slots<Fed>) =>
    build
      .insertInto('feed')
      .values({
        tenant: $.tenant,
        revision: sql`${endOf($.tenant)} + 1`,
        event_id: $.eventId,
        entry: $.entry,
      })
      .onConflict((conflict) => conflict.columns(['tenant', 'event_id']).doNothing()),
  );
  const page = statement(($: Slots<Page>) =>
    build
      .selectFrom('feed')
      .select(['revision', 'event_id as eventId', 'entry'])
      .where('tenant', '=', $.tenant)
      .where('revision', '>=', $.from)
      .orderBy('revision')
      .limit($.limit),
  );
  const end = statement(($: Slots<{ tenant: string }>) => build.selectNoFrom(endOf($.tenant).as('revision')));
  return {
    tables: [],
    writes: { fed: (change) => [append(change)] },
    queries: {
      feed: (request) => database.read(page(request)),
      feedEnd: async (tenant) => (await database.read(end({ tenant })))[0]?.revision ?? 0,
    },
  };
}
