import { sql } from 'kysely';
import type { ConversationStreams } from '../ports/state.js';
import type { Database } from '../sql/database.js';
import { streamsOf } from '../sql/directory.js';
import { statement, type Slots } from '../sql/statement.js';
import type { ReadModel } from './read-model.js';

declare module '../sql/schema.js' {
  interface Tables {
    memory_uses: { stream_id: number; memory: string; first: number };
  }
}

/** The conversation's receipt at revision `receipt` carried the memory. */
type MemoryUsed = { kind: 'memoryUsed'; streamId: number; memoryId: string; receipt: number };

interface Queries {
  /** The conversations whose prompts carried the memory, each with its first such receipt. */
  conversationsUsingMemory(
    tenant: string,
    memoryId: string,
  ): Promise<{ streams: ConversationStreams; firstReceipt: number }[]>;
}

/** Where to look for the prompts that carried a memory. It has one row however many of a conversation's did. */
export function memoryUses(database: Database): ReadModel<MemoryUsed, Queries> {
  const { build } = database.dialect;
  const insert = statement(($: Slots<MemoryUsed>) =>
    build
      .insertInto('memory_uses')
      .values({ stream_id: $.streamId, memory: $.memoryId, first: $.receipt })
      .onConflict((conflict) => conflict.doNothing()),
  );
  const using = statement(($: Slots<{ tenant: string; memoryId: string }>) =>
    build
      .selectFrom('memory_uses')
      .innerJoin('directory', (join) => join.on('directory.id', '=', sql<number>`stream_id / 2`))
      .select(['id', 'tenant', 'name', 'first'])
      .where('memory', '=', $.memoryId)
      .where('tenant', '=', $.tenant),
  );

  return {
    tables: ['memory_uses'],
    writes: { memoryUsed: (change) => [insert(change)] },
    queries: {
      async conversationsUsingMemory(tenant, memoryId) {
        const rows = await database.read(using({ tenant, memoryId }));
        return rows.map((row) => ({ streams: streamsOf(row), firstReceipt: row.first }));
      },
    },
  };
}
