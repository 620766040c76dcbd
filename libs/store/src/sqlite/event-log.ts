import { sql } from 'kysely';
import { AppendHints } from '../ports/append-hints.js';
import { checkNumbering, conflict } from '../ports/event-log-rules.js';
import type { EventLog, NewEvent } from '../ports/event-log.js';
import type { Database } from '../sql/database.js';
import { clearColumns, followedOf, sqlEventReader } from '../sql/event-reader.js';
import type { SqlKeyVault } from '../sql/key-vault.js';
import { compile, statement, type Slots } from '../sql/statement.js';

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
  const newest = compile(build.selectFrom('events').select('position').orderBy('position', 'desc').limit(1));

  return {
    ...reader,

    async append(stream, expectedRevision, events) {
      checkNumbering(expectedRevision, events);
      // Spreading each event into its row would cost a fiftieth of a whole append.
      const [first, ...rest] = events.map(({ revision, type, header, hash, sealed = null }) => {
        return { streamId: stream.id, revision, type, header, hash, sealed };
      });
      if (!first) return;
      const others = [...rest.map(insert), ...keys.inserts(stream, events)];
      if (!(await database.commitIf(insertAtHead(first), others))) throw conflict(stream, expectedRevision);
      hints.notify(stream.id);
    },

    async end() {
      const [row] = await database.read(newest);
      return row?.position.toString();
    },

    async follow(from, limit, through) {
      const rows = await database.readBatch(after({ position: Number(from ?? 0), limit: limit + 1 }));
      const page = rows.slice(0, limit);
      const position = page.at(-1)?.position.toString() ?? from;
      const isThrough = through !== undefined && Number(position ?? 0) >= Number(through);
      return { events: page.map(followedOf), position, caughtUp: isThrough || rows.length <= limit };
    },

    onAppend: (listener, stream) => hints.listen(listener, stream?.id),
  };
}
