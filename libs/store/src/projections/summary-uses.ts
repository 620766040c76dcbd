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

/** Every prompt of the run used the summaries that were published by the events at these revisions. None repeats. */
type SummariesUsed = { kind: 'summariesUsed'; streamId: number; summaries: readonly number[] } & Run;

type RunSlots = Slots<{ streamId: number; summaries: string } & Run>;

interface Queries {
  /** The receipts of the prompts that used any of the summaries, as ascending, merged runs. */
  promptsUsingSummaries(streamId: number, summaries: readonly number[]): Promise<Run[]>;
}

/** Which recorded prompts used which summary, so that a repair can name the prompts that a bad one reached. */
export function summaryUses(database: Database): ReadModel<SummariesUsed, Queries> {
  const { dialect } = database;
  const { build } = dialect;
  const isContinuedRun = ($: RunSlots): Expression<boolean> =>
    sql`stream_id = ${$.streamId} and last = cast(${$.first} as bigint) - 1`;
  // A run that continues an earlier one replaces it, so a summary that many prompts used is one row.
  const addRuns = statement(($: RunSlots) => {
    const continued = sql`(select first from carriers where summary = used.value and ${isContinuedRun($)})`;
    // Without a `where`, SQLite would read the `on` of the conflict as part of a join.
    const rows = sql`
      select cast(${$.streamId} as bigint), value, coalesce(${continued}, ${$.first}), cast(${$.last} as bigint)
      from ${dialect.numbers($.summaries)} as used where true`;
    return build
      .insertInto('carriers')
      .columns(['stream_id', 'summary', 'first', 'last'])
      .expression(rows)
      .onConflict((conflict) =>
        conflict
          .columns(['stream_id', 'summary', 'last'])
          .doUpdateSet({ first: dialect.least(sql.ref('carriers.first'), sql.ref('excluded.first')) }),
      );
  });
  const removeContinuedRuns = statement(($: RunSlots) =>
    build.deleteFrom('carriers').where(dialect.isAmong('summary', $.summaries)).where(isContinuedRun($)),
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
    writes: {
      summariesUsed(change) {
        const run = { ...change, summaries: JSON.stringify(change.summaries) };
        return [addRuns(run), removeContinuedRuns(run)];
      },
    },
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
