import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { openStore, type Store } from '#store';
import { eventStoreDoubleWith, postgresKinds } from '../support/stores.js';
import {
  followToEnd,
  freshOptions,
  open,
  postgresSession,
  range,
  sealedEvent,
  sealedEvents,
  unavailable,
} from './fixtures.js';

/** Stands between a store and the server, to cut them off without disturbing other tests. */
async function startRelay(database: string) {
  const target = new URL(database);
  const sockets = new Set<Socket>();
  let state: 'up' | 'down' | 'silent' = 'up';
  const server = createServer((near) => {
    const far = connect(Number(target.port || 5432), target.hostname);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      sockets.add(from);
      from.on('data', (bytes) => state === 'up' && to.write(bytes));
      from.on('error', () => {}).on('close', () => to.destroy());
    }
    if (state === 'down') near.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = new URL(database);
  url.host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const set = (next: typeof state) => {
    state = next;
    if (state === 'down') for (const socket of sockets) socket.destroy();
  };
  return { url: url.href, set };
}

const streamOf = async (store: Store, id: string) => (await store.directory.open('default', id)).events;

describe.each(postgresKinds())('$name', (kind) => {
  it('never skips an append that commits late, and is not caught up until it has', async () => {
    const { database } = await freshOptions(kind);
    const store = await open({ database });
    const [slow, quick] = [await streamOf(store, 'slow'), await streamOf(store, 'quick')];
    const gate = await postgresSession(database);
    await gate.query(`
      select pg_advisory_lock(1);
      create function hold() returns trigger language plpgsql as
        'begin perform pg_advisory_xact_lock(1); return null; end';
      create trigger hold after insert on events for each row when (new.stream_id = ${slow.id})
        execute function hold()`);

    const late = store.log.append(slow, 0, [sealedEvent(1)]);
    const waiting = `select from pg_locks, pg_database d where not granted and database = d.oid and datname = current_database()`;
    await vi.waitFor(async () => expect((await gate.query(waiting)).rowCount).toBe(1), 10_000);
    await store.log.append(quick, 0, [sealedEvent(1)]);
    const early = await store.log.follow(undefined, 10);
    expect(early).toMatchObject({ events: [], caughtUp: false });

    await gate.query('select pg_advisory_unlock(1)');
    await late;
    const { events } = await followToEnd(store, early.position);
    expect(events.map(({ stream }) => stream)).toEqual([slow, quick]);
  });

  it('is not held back by a long transaction in another database', async () => {
    const store = await open(await freshOptions(kind));
    const neighbour = await postgresSession((await freshOptions(kind)).database);
    await neighbour.query('begin; select pg_current_xact_id()');
    await store.log.append(await streamOf(store, 'chat'), 0, [sealedEvent(1)]);
    expect((await followToEnd(store)).events).toHaveLength(1);
  });

  it('follows on after a dump is restored into a cluster with lower transaction ids', async () => {
    const { database } = await freshOptions(kind);
    const before = await open({ database });
    const stream = await streamOf(before, 'chat');
    await before.log.append(stream, 0, [sealedEvent(1)]);
    await (
      await postgresSession(database)
    ).query('update events set transaction_order = transaction_order + 1e10');

    const store = await open({ database });
    const first = await followToEnd(store);
    await store.log.append(stream, 1, [sealedEvent(2)]);
    const second = await followToEnd(store, first.position);
    expect([first, second].map(({ events }) => events.map(({ event }) => event.revision))).toEqual([
      [1],
      [2],
    ]);
  });

  it.each(['down', 'silent'] as const)(
    'is unavailable while the server is %s, and then resumes',
    async (state) => {
      const relay = await startRelay((await freshOptions(kind)).database);
      const store = await open({ database: relay.url });
      const stream = await streamOf(store, 'chat');
      relay.set(state);
      const calls = [
        store.ping(),
        store.log.append(stream, 0, [sealedEvent(1)]),
        store.log.read(stream, { from: 1 }),
        store.projections.advance(undefined, '1', []),
      ];
      expect(await Promise.allSettled(calls)).toMatchObject(calls.map(() => ({ reason: unavailable })));
      relay.set('up');
      await store.ping();
      await store.log.append(stream, 0, [sealedEvent(1)]);
    },
  );

  it('commits nothing of a batch in which one statement fails', async () => {
    const { database } = await freshOptions(kind);
    const store = await open({ database });
    const stream = await streamOf(store, 'chat');
    const pages = (...names: string[]) => new Map(names.map((name) => [name, Buffer.from(name)]));
    await store.snapshots.save(stream, { baseRevision: 0, revision: 1, pages: pages('a') });
    await store.projections.advance(undefined, '1', []);
    await (
      await postgresSession(database)
    ).query(`
      alter table snapshot_pages add check (name <> 'bad');
      create function refuse() returns trigger language plpgsql as 'begin raise exception ''refused''; end';
      create trigger refuse before delete on snapshots execute function refuse()`);

    const guarded = store.snapshots.save(stream, {
      baseRevision: 1,
      revision: 2,
      pages: pages('b', 'bad', 'c'),
    });
    await expect(guarded).rejects.toThrow(/check constraint/);
    await expect(store.projections.reset()).rejects.toThrow('refused');
    expect(await store.snapshots.load(stream)).toEqual({ revision: 1, pages: pages('a') });
    expect(await store.projections.checkpoint()).toBe('1');
  });

  it('hints at another instance’s appends, also after its connection was cut', async () => {
    const { database } = await freshOptions(kind);
    const relay = await startRelay(database);
    const [writer, listener] = [await open({ database }), await open({ database: relay.url })];
    const stream = await streamOf(writer, 'chat');
    const hint = vi.fn<() => void>();
    listener.log.onAppend(hint);
    let revision = 0;
    const appendUntilHeard = () =>
      vi.waitFor(async () => {
        await writer.log.append(stream, revision, [sealedEvent(++revision)]);
        expect(hint).toHaveBeenCalled();
      }, 10_000);

    await appendUntilHeard();
    relay.set('down');
    await expect(listener.ping()).rejects.toMatchObject(unavailable);
    hint.mockClear();
    relay.set('up');
    await appendUntilHeard();
  });

  it('hints only at the stream that another instance appended to', async () => {
    const { database } = await freshOptions(kind);
    const [writer, listener] = [await open({ database }), await open({ database })];
    const [busy, idle] = [await streamOf(writer, 'busy'), await streamOf(writer, 'idle')];
    const [busyHint, idleHint] = [vi.fn<() => void>(), vi.fn<() => void>()];
    listener.log.onAppend(busyHint, busy);
    listener.log.onAppend(idleHint, idle);
    let revision = 0;
    await vi.waitFor(async () => {
      await writer.log.append(busy, revision, [sealedEvent(++revision)]);
      expect(busyHint).toHaveBeenCalled();
    }, 10_000);
    expect(idleHint).not.toHaveBeenCalled();
  });

  it('passes over due work that another worker is claiming', async () => {
    const { database } = await freshOptions(kind);
    const store = await open({ database });
    const streams = [await streamOf(store, 'a'), await streamOf(store, 'b')];
    const changes = streams.map(
      ({ id }) => ({ kind: 'changed', streamId: id, tenant: 'default', firstAt: 1, lastAt: 1 }) as const,
    );
    await store.projections.advance(undefined, '1', changes);
    await (
      await postgresSession(database)
    ).query(`begin; select from due_work where stream_id = ${streams[0]!.id} for update`);
    const leases = await store.dueWork.lease({
      lane: 'upkeep',
      tenant: 'default',
      owner: 'me',
      now: 2,
      leaseMs: 10,
      limit: 1,
    });
    expect(leases.map((lease) => lease.streams.events)).toEqual([streams[1]]);
  });

  it('holds the keys of a log in EventStoreDB, and overwrites those that are destroyed', async () => {
    const options = await freshOptions(eventStoreDoubleWith(kind));
    const store = await open(options);
    const stream = await streamOf(store, 'chat');
    const events = sealedEvents(1, 1_500);
    await store.log.append(stream, 0, events);
    await store.keys.destroy(stream, range(2, 1_500));
    const { rows } = await (
      await postgresSession(options.database)
    ).query('select distinct key from keys order by key');
    expect(rows).toEqual([{ key: Buffer.alloc(32) }, { key: events[0]!.key }]);
  });

  it('refuses a server that acknowledges before its disk does', async () => {
    const { database } = await freshOptions(kind);
    const name = new URL(database).pathname.slice(1);
    await (await postgresSession(database)).query(`alter database ${name} set synchronous_commit = off`);
    await expect(openStore({ database })).rejects.toThrow(/synchronous_commit off/);
  });

  it('says in one line why it cannot connect, without the password', async () => {
    const url = new URL(process.env.TURNLOG_TEST_DATABASE!);
    url.password ||= 'secret';
    url.pathname = 'turnlog_missing';
    await expect(openStore({ database: url.href })).rejects.toThrow(
      /^Cannot open the database postgres(ql)?:\/\/[^@]+: database "turnlog_missing" does not exist$/,
    );
  });
});
