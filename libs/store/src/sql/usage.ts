import { type RawBuilder, sql } from 'kysely';
import type { SummarizerCounts, Usage } from '../ports/usage.js';
import type { Database } from './database.js';
import type { Tables } from './schema.js';
import { type Query, statement, type Slots } from './statement.js';

type Row = Tables['summarizer_usage'];
type Page = { tenant: string; firstDay: number; firstModel: Buffer; lastDay: number; limit: number };

/** The statement that raises a writer's row to these totals. */
export function raisingTotals({ dialect }: Database): (row: Row) => Query {
  const raised = (column: keyof Row): RawBuilder<number> =>
    dialect.greatest(sql.ref(`summarizer_usage.${column}`), sql.ref(`excluded.${column}`));
  return statement(($: Slots<Row>) =>
    dialect.build
      .insertInto('summarizer_usage')
      .values({
        tenant: $.tenant,
        day: $.day,
        model: $.model,
        writer: $.writer,
        calls: $.calls,
        input_tokens: $.input_tokens,
        output_tokens: $.output_tokens,
        failures: $.failures,
      })
      .onConflict((conflict) =>
        conflict.columns(['tenant', 'day', 'model', 'writer']).doUpdateSet({
          calls: raised('calls'),
          input_tokens: raised('input_tokens'),
          output_tokens: raised('output_tokens'),
          failures: raised('failures'),
        }),
      ),
  );
}

/** A model's name is held as bytes, which sort alike in every database and may hold a NUL. */
export function sqlUsage(database: Database): Usage {
  const raise = raisingTotals(database);
  const page = statement(($: Slots<Page>) => {
    const wanted = sql`tenant = ${$.tenant} and (day, model) >= (${$.firstDay}, ${$.firstModel}) and day <= ${$.lastDay}`;
    const total = (column: string): RawBuilder<number> => sql`cast(sum(${sql.ref(column)}) as bigint)`;
    type Totals = SummarizerCounts & Pick<Row, 'day' | 'model'>;
    const query = sql<Totals & { prompts: number; promptTokensSent: number; promptTokensSaved: number }>`
      select day, model,
        ${total('calls')} as "summarizerCalls",
        ${total('input_tokens')} as "summarizerInputTokens",
        ${total('output_tokens')} as "summarizerOutputTokens",
        ${total('failures')} as "summarizerFailures",
        ${total('prompts')} as "prompts",
        ${total('sent_tokens')} as "promptTokensSent",
        ${total('saved_tokens')} as "promptTokensSaved"
      from (
        select day, model, calls, input_tokens, output_tokens, failures, 0 as prompts, 0 as sent_tokens, 0 as saved_tokens
        from summarizer_usage where ${wanted}
        union all
        select day, model, 0, 0, 0, 0, prompts, sent_tokens, saved_tokens from prompt_usage where ${wanted}
      ) as counts
      group by day, model order by day, model limit ${$.limit}`;
    return { compile: () => query.compile(database.dialect.build) };
  });

  return {
    putSummarizerCounts: ({ tenant, day, model, writer, ...counts }) =>
      database.commit([
        raise({
          tenant,
          day,
          model: Buffer.from(model),
          writer,
          calls: counts.summarizerCalls,
          input_tokens: counts.summarizerInputTokens,
          output_tokens: counts.summarizerOutputTokens,
          failures: counts.summarizerFailures,
        }),
      ]),

    async list({ from, ...query }) {
      const rows = await database.read(
        page({ ...query, firstDay: from.day, firstModel: Buffer.from(from.model) }),
      );
      return rows.map((row) => ({ ...row, model: row.model.toString() }));
    },
  };
}
