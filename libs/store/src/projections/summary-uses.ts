import { type Expression, sql } from 'kysely';
import type { Database } from '../sql/database.js';
import { statement, type Slots } from '../sql/statement.js';
import type { ReadModel } from './read-model.js';

declare module '../sql/schema.js' {
  interface Tables {
    carriers: { stream_id: number; summary: number; first: number; last: number };
  }
}

/** Consecutive receipts, by revision. Both ends are included. */
type Run = { first: number; last: number };

/** Every prompt of the run used the summary that was published by the event at revision `summary`. */
type SummaryUsed = { kind: 'summaryUsed'; streamId: number; summary: number } & Run;

interface Queries {
  /** The receipts of the prompts that used any of the summaries, as ascending, merged runs. */
  promptsUsingSummaries(streamId: number, summaries: readonly number[]): Promise<Run[]>;
}

/** Which recorded prompts used which summary, so that a repair can name the prompts that a bad one reached. */
export function summaryUses(database: Database): ReadModel<SummaryUsed, Queries> {
  const { dialect } = database;
  const { build } = dialect;
  const isContinuedRun = ($: Slots<SummaryUsed>): Expression<boolean> =>
    sql`stream_id = ${$.streamId} and summary = ${$.summary} and last = cast(${$.first} as bigint) - 1`;
  // A run that continues an earlier one replaces it, so a summary that many prompts used is one row.
  const addRun = statement(($: Slots<SummaryUsed>) => {
    const continued = build.selectFrom('carriers').select('first').where(isContinuedRun($));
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
  const removeContinuedRun = statement(($: Slots<SummaryUsed>) =>
    build.deleteFrom('carriers').where(isContinuedRun($)),
  );
  const runs = statement(($: Slots<{ streamId: number; summaries: string }>) =>
    build
      .selectFrom('carriers')
      .select(['first', 'last'])
      .where('stream_id', '=', $.streamId)
      .where(dialect.isAmong('summary', $.summaries))
      .orderBy('first'),
  );

  return {
    tables: ['carriers'],
    writes: { summaryUsed: (change) => [addRun(change), removeContinuedRun(change)] },
    queries: {
      async promptsUsingSummaries(streamId, summaries) {
        const merged: Run[] = [];
        for (const run of await database.read(runs({ streamId, summaries: JSON.stringify(summaries) }))) {
          const previous = merged.at(-1);
          if (previous && run.first <= previous.last + 1) previous.last = Math.max(previous.last, run.last);
          else merged.push(run);
        }
        return merged;
      },
    },
  };
}
