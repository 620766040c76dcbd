import { sql } from 'kysely';
import type { ConversationStreams } from '../ports/state.js';
import type { Database } from '../sql/database.js';
import { streamsOf } from '../sql/directory.js';
import { statement, type Slots } from '../sql/statement.js';
import type { ReadModel } from './read-model.js';

declare module '../sql/schema.js' {
  interface Tables {
    tags: { stream_id: number; tenant: string; tag: string };
  }
}

type Started = { kind: 'started'; streamId: number; tenant: string; tag: string };

interface Queries {
  conversationsTagged(tenant: string, tag: string): Promise<ConversationStreams[]>;
}

/** Each conversation's tag. An archive keeps its tag and gets new streams, so references to it are followed by this. */
export function tags(database: Database): ReadModel<Started, Queries> {
  const { build } = database.dialect;
  const insert = statement(($: Slots<Started>) =>
    build
      .insertInto('tags')
      .values({ stream_id: $.streamId, tenant: $.tenant, tag: $.tag })
      .onConflict((conflict) => conflict.doNothing()),
  );
  const tagged = statement(($: Slots<{ tenant: string; tag: string }>) =>
    build
      .selectFrom('tags')
      .innerJoin('directory', (join) => join.on('directory.id', '=', sql<number>`tags.stream_id / 2`))
      .select(['directory.id', 'directory.tenant', 'directory.name'])
      .where('tags.tenant', '=', $.tenant)
      .where('tag', '=', $.tag),
  );

  return {
    tables: ['tags'],
    writes: { started: (change) => [insert(change)] },
    queries: {
      conversationsTagged: async (tenant, tag) =>
        (await database.read(tagged({ tenant, tag }))).map(streamsOf),
    },
  };
}
