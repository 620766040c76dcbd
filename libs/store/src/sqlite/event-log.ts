import { sql } from 'kysely';
import { AppendHints } from '../append-hints.js';
import { checkNumbering, conflict } from '../event-log-rules.js';
import type { EventLog, NewEvent } from '../event-log.js';
import type { Database } from '../sql/database.js';
import { clearColumns, followedOf, sqlEventReader } from '../sql/event-reader.js';
import type { SqlKeyVault } from '../sql/key-vault.js';
import { statement, type Slots } from '../sql/statement.js';

interface EventArgs extends Pick<NewEvent, 'revision' | 'type' | 'header' | 'hash'> {
  readonly streamId: number;
  readonly sealed: Buffer | null;
}

/** With one writer at a time, the order of row ids is the order of commits. */
export function sqliteEventLog(database: Database, keys: SqlKeyVault): EventLog {
  const { build } = database.dialect;
  const hints = new AppendHints();
  const reader = sqlEventReader(database);
  const intoEvents = build.insertInto('events').columns(['stream_id', ...clearColumns, 'sealed']);
  const values = ($: Slots<EventArgs>): ReturnType<typeof sql.join> =>
    sql.join([$.streamId, $.revision, $.type, $.header, $.hash, $.sealed]);
  const insert = statement(($: Slots<EventArgs>) => intoEvents.expression(sql`values (${values($)})`));
  const insertAtHead = statement(($: Slots<EventArgs>) =>
    intoEvents.expression(
      sql`select ${values($)}
        where ${$.revision} = 1 + coalesce((select max(revision) from events where stream_id = ${$.streamId}), 0)`,
    ),
  );
  const after = statement(($: Slots<{ position: number; limit: number }>) =>
    build
      .selectFrom('events')
      .innerJoin('directory', (join) => join.on('directory.id', '=', sql<number>`stream_id / 2`))
      .select(['position', 'stream_id', 'id', 'tenant', 'name', ...clearColumns])
      .where('position', '>', $.position)
      .orderBy('position')
      .limit($.limit),
  );

  return {
    ...reader,

    async append(stream, expectedRevision, events) {
      checkNumbering(expectedRevision, events);
      const [first, ...rest] = events.map(({ revision, type, header, hash, sealed }): EventArgs => ({
        streamId: stream.id,
        revision,
        type,
        header,
        hash,
        sealed: sealed ?? null,
      }));
      if (!first) return;
      const others = [...rest.map(insert), ...keys.inserts(stream, events)];
      if (!(await database.commitIf(insertAtHead(first), others))) throw conflict(stream, expectedRevision);
      hints.give();
    },

    async follow(position, limit) {
      const rows = await database.readBatch(after({ position: Number(position ?? 0), limit: limit + 1 }));
      const page = rows.slice(0, limit);
      return {
        events: page.map(followedOf),
        position: page.at(-1)?.position.toString() ?? position,
        caughtUp: rows.length <= limit,
      };
    },

    onAppend: (listener) => hints.listen(listener),
  };
}
