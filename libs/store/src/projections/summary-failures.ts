import { sql } from 'kysely';
import type { ConversationStreams } from '../ports/state.js';
import type { Database } from '../sql/database.js';
import { streamsOf } from '../sql/directory.js';
import { statement, type Slots } from '../sql/statement.js';
import type { ReadModel } from './read-model.js';

declare module '../sql/schema.js' {
  interface Tables {
    summary_failures: { stream_id: number; target: string; tenant: string; revision: number };
  }
}

/** `target` names the summary that was attempted, and `revision` is that of the event. */
type Attempt = { streamId: number; target: string; revision: number };
type Failed = { kind: 'summaryFailed'; tenant: string } & Attempt;
type Made = { kind: 'summaryMade' } & Attempt;

type Page = { tenant: string; lastStreamId: number; limit: number };
type Through = { streamId: number; revision: number };

interface Queries {
  /** The conversations with a summary whose last attempt failed, newest first. It may no longer be due. */
  withFailedSummaries(page: Page): Promise<ConversationStreams[]>;
  /** Drops a conversation's failures up to a revision at which none of them stood. */
  dropFailures(through: Through): Promise<void>;
}

/** Each summary that has failed, and has not been made since. */
export function summaryFailures(database: Database): ReadModel<Failed | Made, Queries> {
  const { build } = database.dialect;
  const add = statement(($: Slots<Failed>) =>
    build
      .insertInto('summary_failures')
      .values({ stream_id: $.streamId, target: $.target, tenant: $.tenant, revision: $.revision })
      .onConflict((conflict) =>
        conflict.columns(['stream_id', 'target']).doUpdateSet({ revision: $.revision }),
      ),
  );
  const removal = build.deleteFrom('summary_failures');
  const through = ($: Slots<Through>): typeof removal =>
    removal.where('stream_id', '=', $.streamId).where('revision', '<=', $.revision);
  const removeAll = statement(through);
  const removeOne = statement(($: Slots<Made>) => through($).where('target', '=', $.target));
  const page = statement(($: Slots<Page>) =>
    build
      .selectFrom(
        build
          .selectFrom('summary_failures')
          .select('stream_id')
          .distinct()
          .where('tenant', '=', $.tenant)
          .where('stream_id', '<=', $.lastStreamId)
          .orderBy('stream_id', 'desc')
          .limit($.limit)
          .as('failed'),
      )
      .innerJoin('directory', (join) => join.on('directory.id', '=', sql<number>`failed.stream_id / 2`))
      .select(['id', 'tenant', 'name'])
      .orderBy('stream_id', 'desc'),
  );

  return {
    tables: ['summary_failures'],
    writes: { summaryFailed: (change) => [add(change)], summaryMade: (change) => [removeOne(change)] },
    queries: {
      withFailedSummaries: async (query) => (await database.read(page(query))).map(streamsOf),
      dropFailures: (through) => database.commit([removeAll(through)]),
    },
  };
}
