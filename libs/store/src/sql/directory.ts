import { createHmac, randomBytes } from 'node:crypto';
import { unavailable } from '../ports/errors.js';
import type { ConversationStreams, Directory, StreamOwner } from '../ports/state.js';
import type { Database } from './database.js';
import { statement, type Slots } from './statement.js';

const openAttempts = 5;

export interface DirectoryRow {
  readonly id: number;
  readonly tenant: string;
  readonly name: Buffer;
}

export function streamsOf(row: DirectoryRow): ConversationStreams {
  const name = row.name.toString('hex');
  return {
    tenant: row.tenant,
    events: { id: 2 * row.id, name },
    receipts: { id: 2 * row.id + 1, name: `${name}-receipts` },
  };
}

export function rowIdOf(streamId: number): number {
  return Math.floor(streamId / 2);
}

/** The id of a conversation's stream of events, from that of either of its streams. */
export function eventsIdOf(streamId: number): number {
  return 2 * rowIdOf(streamId);
}

export function sqlDirectory(database: Database, digestSecret: Buffer): Directory {
  const { build } = database.dialect;
  const rows = build.selectFrom('directory').select(['id', 'tenant', 'name']);
  const byDigest = statement(($: Slots<{ digest: Buffer }>) => rows.where('digest', '=', $.digest));
  const byId = statement(($: Slots<{ id: number }>) => rows.where('id', '=', $.id));
  const linked = statement(($: Slots<{ id: number }>) =>
    rows.where('id', '=', $.id).where('digest', 'is not', null),
  );
  const byName = statement(($: Slots<{ tenant: string; name: Buffer }>) =>
    rows.where('name', '=', $.name).where('tenant', '=', $.tenant),
  );
  const insert = statement(($: Slots<{ tenant: string; name: Buffer; digest: Buffer }>) =>
    build
      .insertInto('directory')
      .values({ tenant: $.tenant, name: $.name, digest: $.digest })
      .onConflict((conflict) => conflict.column('digest').doNothing())
      .returning(['id', 'tenant', 'name']),
  );
  const unlink = statement(($: Slots<{ id: number }>) =>
    build.updateTable('directory').set({ digest: null }).where('id', '=', $.id),
  );

  // JSON keeps the two parts apart, and lone surrogates distinct.
  const digestOf = (tenant: string, id: string, owner: StreamOwner = 'conversation'): Buffer =>
    createHmac('sha256', digestSecret)
      .update(JSON.stringify(owner === 'conversation' ? [tenant, id] : [tenant, id, owner]))
      .digest();

  return {
    digest: digestOf,

    async find(tenant, id, owner) {
      const [row] = await database.read(byDigest({ digest: digestOf(tenant, id, owner) }));
      return row && streamsOf(row);
    },

    async open(tenant, id, owner) {
      const digest = digestOf(tenant, id, owner);
      for (let attempt = 0; attempt < openAttempts; attempt++) {
        const [found] = await database.read(byDigest({ digest }));
        if (found) return streamsOf(found);
        const [made] = await database.write(insert({ tenant, name: randomBytes(16), digest }));
        if (made) return streamsOf(made);
      }
      throw unavailable('The conversation keeps being deleted while it is opened');
    },

    async ofStream(streamId) {
      const [row] = await database.read(byId({ id: rowIdOf(streamId) }));
      return row && streamsOf(row);
    },

    async named(tenant, streamName) {
      const [row] = await database.read(byName({ tenant, name: Buffer.from(streamName, 'hex') }));
      return row && streamsOf(row);
    },

    unlink: (streams) => database.commit([unlink({ id: rowIdOf(streams.events.id) })]),

    async isLinked(streams) {
      return (await database.read(linked({ id: rowIdOf(streams.events.id) }))).length > 0;
    },
  };
}
