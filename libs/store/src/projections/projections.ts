import type { Database } from '../sql/database.js';
import { indexDrops } from '../sql/index-keys.js';
import { compile } from '../sql/statement.js';
import { catalog } from './catalog.js';
import { workQueues } from './due-work.js';
import { feed } from './feed.js';
import { type ChangeOf, type Followed, followed, plusOne, type QueriesOf } from './followed.js';
import { memoryUses } from './memory-uses.js';
import { promptUsage } from './prompt-usage.js';
import { summaryFailures } from './summary-failures.js';
import { summaryUses } from './summary-uses.js';
import { summaryVersions } from './summary-versions.js';
import { sweeps } from './sweeps.js';
import { tags } from './tags.js';

// A new read model is a file in this folder, an entry in one of these lists, and a migration that creates its tables.

/** What requests and workers depend on. */
const readModels = [catalog, workQueues, summaryUses, memoryUses, tags] as const;
/** What operators ask about a whole tenant. These have their own checkpoint, so filling them delays no request. */
const reportModels = [summaryVersions, summaryFailures, promptUsage, sweeps, feed] as const;

export type ProjectionChange = ChangeOf<typeof readModels>;
export type ReportChange = ChangeOf<typeof reportModels>;

export interface Projections extends Followed<ProjectionChange>, QueriesOf<typeof readModels> {
  /** Drops every read model, the reports too, and every lease, snapshot and search index. The log rebuilds them. */
  reset(): Promise<void>;
}

export interface Reports extends Followed<ReportChange>, QueriesOf<typeof reportModels> {}

export function sqlProjections(database: Database): { projections: Projections; reports: Reports } {
  const { dialect } = database;
  const { build } = dialect;
  const countBatch = build.updateTable('settings').set({ value: plusOne }).where('name', '=', 'batches');
  const projections = followed(database, 'checkpoint', readModels, [compile(countBatch)]);
  const reports = followed(database, 'reports_checkpoint', reportModels);

  const reset = [
    ...projections.drops,
    ...reports.drops,
    ...[
      build
        .insertInto('settings')
        .values({ name: 'resets', value: '1' })
        .onConflict((conflict) => conflict.column('name').doUpdateSet({ value: plusOne })),
      build.deleteFrom('snapshots'),
      // A snapshot that another instance has saved since the statement above stays whole.
      build
        .deleteFrom('snapshot_pages')
        .where('stream_id', 'not in', build.selectFrom('snapshots').select('stream_id')),
    ].map((query) => query.compile()),
    ...indexDrops(dialect),
  ];
  return {
    projections: { ...projections.models, reset: () => database.commit(reset) },
    reports: reports.models,
  };
}
