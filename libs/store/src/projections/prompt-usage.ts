import { type RawBuilder, sql } from 'kysely';
import type { PromptCounts, UsageKey } from '../ports/usage.js';
import type { Database } from '../sql/database.js';
import { statement, type Slots } from '../sql/statement.js';
import type { ReadModel } from './read-model.js';

declare module '../sql/schema.js' {
  interface Tables {
    prompt_usage: {
      tenant: string;
      day: number;
      model: Buffer;
      prompts: number;
      sent_tokens: number;
      saved_tokens: number;
    };
  }
}

export type Prompted = { kind: 'prompted' } & UsageKey & PromptCounts;

/** Adds up prompts and their tokens. Each change commits once, with the checkpoint. `Usage` reads the totals. */
export function promptUsage({ dialect }: Database): ReadModel<Prompted> {
  const added = (column: string): RawBuilder<number> =>
    sql`${sql.ref(`prompt_usage.${column}`)} + ${sql.ref(`excluded.${column}`)}`;
  const add = statement(($: Slots<Omit<Prompted, 'model'> & { model: Buffer }>) =>
    dialect.build
      .insertInto('prompt_usage')
      .values({
        tenant: $.tenant,
        day: $.day,
        model: $.model,
        prompts: $.prompts,
        sent_tokens: $.promptTokensSent,
        saved_tokens: $.promptTokensSaved,
      })
      .onConflict((conflict) =>
        conflict.columns(['tenant', 'day', 'model']).doUpdateSet({
          prompts: added('prompts'),
          sent_tokens: added('sent_tokens'),
          saved_tokens: added('saved_tokens'),
        }),
      ),
  );

  return {
    tables: [],
    tenantTables: ['prompt_usage'],
    writes: { prompted: (change) => [add({ ...change, model: Buffer.from(change.model) })] },
    queries: {},
  };
}
