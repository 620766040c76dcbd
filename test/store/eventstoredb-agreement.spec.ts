import { describe, expect, it, onTestFinished } from 'vitest';
import { copyStore, openStore, type Store, type StoreOptions, StreamConflict } from '#store';
import { sqlite, sqlKinds } from '../support/stores.js';
import { EventStoreData } from '../support/stores/event-store-data.js';
import { EventStoreDouble } from '../support/stores/event-store-double.js';
import { backUpDatabase, forgetCopyMarks, forgetWitness } from '../support/stores/sql-backup.js';
import { followToEnd, freshOptions, freshStore, open, range, sealedEvent, sealedEvents } from './fixtures.js';

const logBehind = /The log in EventStoreDB is behind the database.*turnlog accept-loss/;
const databaseBehind = /The database is behind the log.*turnlog accept-loss/;

async function startDouble(data?: EventStoreData) {
  const double = await EventStoreDouble.start(data);
  onTestFinished(() => double.stop());
  return double;
}

const start = (options: StoreOptions) => openStore(options).then((store) => store.close());

/** Appends one event, whose time is its revision. */
async function add(store: Store, conversationId: string) {
  const { events } = await store.directory.open('default', conversationId);
  const revision = ((await store.log.readLast(events))?.revision ?? 0) + 1;
  const event = { ...sealedEvent(revision), header: Buffer.from(`{"at":${revision}}`) };
  await store.log.append(events, revision - 1, [event]);
}

/** Does what the projector does. */
async function project(store: Store) {
  const from = await store.projections.checkpoint();
  const { events, position } = await followToEnd(store, from);
  const changes = events.map(({ stream, event: { revision } }) => ({
    kind: 'changed' as const,
    streamId: stream.id,
    tenant: 'default',
    firstAt: revision,
    lastAt: revision,
  }));
  if (position) await store.projections.advance(from, position, changes);
}

async function expectAllRefused(store: Store, cause: RegExp) {
  const stream = { id: 2, name: 'any' };
  await expect(store.ping()).rejects.toThrow(cause);
  await expect(add(store, 'new')).rejects.toThrow(cause);
  await expect(store.log.append(stream, 0, [sealedEvent(1)])).rejects.toThrow(cause);
  await expect(store.log.read(stream, { from: 1 })).rejects.toThrow(cause);
  await expect(store.directory.find('default', 'unknown')).rejects.toThrow(cause);
  await expect(project(store)).rejects.toMatchObject({
    code: 'store_unavailable',
    message: expect.stringMatching(cause),
  });
}

describe.each(sqlKinds())('EventStoreDB with $name', (kind) => {
  /** A store with one conversation, and a backup of each half. */
  async function setUp() {
    const double = await startDouble();
    const options = { ...(await freshOptions(kind)), eventStore: double.url };
    const first = await openStore(options);
    await add(first, 'old');
    await project(first);
    await first.close();
    const log = double.data.backUp();
    const restoreDatabase = await backUpDatabase(options.database);
    const restoreLog = () => double.data.restore(log);
    const runOnce = async (work: (store: Store) => Promise<unknown>) => {
      const store = await openStore(options);
      await work(store).finally(() => store.close());
    };
    return { double, options, restoreLog, restoreDatabase, runOnce };
  }

  /** Has other writers fill the log until a record starts where the last of `lost` did. */
  function growInto(data: EventStoreData, lost: EventStoreData['all']) {
    data.appendForeign('orders', 1, lost.at(-1)!.position - data.end - 116);
    data.appendForeign('orders', 5);
    expect(data.isInvalid(lost.at(-1)!.position)).toBe(false);
  }

  const regrowths: [string, (double: EventStoreDouble, lost: EventStoreData['all']) => void][] = [
    ['as it was', () => {}],
    ['grown past the old position', ({ data }) => data.appendForeign('orders', 50)],
    ['grown into the old position', ({ data }, lost) => growInto(data, lost)],
  ];

  describe.each(['this', 'the first'])('written by %s release', (release) => {
    it.each(regrowths)('refuses to start on an older log, %s', async (_, regrow) => {
      const { double, options, restoreLog, runOnce } = await setUp();
      await runOnce(async (store) => {
        for (const id of ['old', 'new', 'old']) await add(store, id);
        await project(store);
      });
      if (release !== 'this') await forgetWitness(options.database);
      const newer = double.data.backUp();
      restoreLog();
      regrow(double, [...newer]);
      await expect(start(options)).rejects.toThrow(logBehind);
      await expect(start(options)).rejects.toThrow(logBehind);
      double.data.restore(newer);
      await runOnce((store) => add(store, 'old'));
    });

    it.each(['23.10', '24.10'] as const)(
      'refuses a checkpoint that is no position of the log, on %s',
      async (version) => {
        const { double, options, restoreLog, runOnce } = await setUp();
        double.version = version;
        await runOnce(async (store) => {
          double.data.appendForeign('orders', 600, 500);
          await project(store);
        });
        if (release !== 'this') await forgetWitness(options.database);
        restoreLog();
        double.data.appendForeign('orders', 400, 1_001);
        await expect(start(options)).rejects.toThrow(logBehind);
      },
    );

    it.each(['old', 'new'])(
      'refuses to start on a database from before an append to the %s conversation',
      async (id) => {
        const { options, restoreDatabase, runOnce } = await setUp();
        await runOnce((store) => add(store, id));
        await restoreDatabase();
        if (release !== 'this') await forgetWitness(options.database);
        await expect(start(options)).rejects.toThrow(databaseBehind);
        await expect(start(options)).rejects.toThrow(databaseBehind);
      },
    );

    it('starts after both halves were restored together', async () => {
      const { options, restoreLog, restoreDatabase, runOnce } = await setUp();
      await runOnce((store) => add(store, 'new').then(() => project(store)));
      restoreLog();
      await restoreDatabase();
      if (release !== 'this') await forgetWitness(options.database);
      await runOnce((store) => add(store, 'new').then(() => project(store)));
    });
  });

  it('refuses to start on a database that lacks only the key of a prompt input', async () => {
    const { options, restoreDatabase, runOnce } = await setUp();
    await runOnce(async (store) => {
      const { receipts } = await store.directory.open('default', 'old');
      await store.log.append(receipts, 0, [sealedEvent(1)]);
    });
    await restoreDatabase();
    await expect(start(options)).rejects.toThrow(databaseBehind);
  });

  it('refuses an older database that the first release has projected onward', async () => {
    const { options, restoreDatabase, runOnce } = await setUp();
    let end: string | undefined;
    await runOnce(async (store) => {
      await add(store, 'old');
      end = await store.log.end();
    });
    await restoreDatabase();
    await forgetWitness(options.database, end);
    await expect(start(options)).rejects.toThrow(databaseBehind);
  });

  it('notices the loss of an append that was never projected', async () => {
    const { double, options, restoreLog, runOnce } = await setUp();
    await runOnce((store) => add(store, 'old').then(() => double.stop()));
    restoreLog();
    await double.resume();
    await expect(start(options)).rejects.toThrow(logBehind);
  });

  it.each(regrowths)('refuses on every running instance once the log is older, %s', async (_, regrow) => {
    const { double, options, restoreLog } = await setUp();
    const [writer, idle] = [await open(options), await open(options)];
    for (const id of ['old', 'new']) await add(writer, id);
    await project(writer);
    const newer = double.data.backUp();
    double.stop();
    await expect(writer.log.readLast({ id: 2, name: 'any' })).rejects.toThrow(/Try again/);
    restoreLog();
    regrow(double, [...newer]);
    await double.resume();
    // The first call after the restart is refused, also by an instance that never saw the server down.
    for (const store of [idle, writer]) await expect(add(store, 'other')).rejects.toThrow(logBehind);
    for (const store of [idle, writer]) await expectAllRefused(store, logBehind);
  });

  it('keeps the evidence when it appends to an older log that came with no break in the connection', async () => {
    const { double, options, restoreLog } = await setUp();
    const store = await open(options);
    await add(store, 'old');
    await project(store);
    restoreLog();
    double.data.appendForeign('orders', 50);
    await add(store, 'new').catch(() => {});
    await expect(project(store)).rejects.toThrow(logBehind);
    await expect(start(options)).rejects.toThrow(logBehind);
  });

  it('refuses on every running instance once the database is older', async () => {
    const { options, restoreDatabase } = await setUp();
    const [writer, idle] = [await open(options), await open(options)];
    await add(writer, 'new');
    await project(writer);
    await restoreDatabase();
    await expect(add(writer, 'takes-its-id')).rejects.toThrow(databaseBehind);
    for (const store of [idle, writer]) await expectAllRefused(store, databaseBehind);
  });

  it('asks for a restart of an instance under which both halves were restored', async () => {
    const { options, restoreLog, restoreDatabase, runOnce } = await setUp();
    await runOnce((writer) => add(writer, 'old'));
    const store = await open(options);
    restoreLog();
    await restoreDatabase();
    await expect(store.ping()).rejects.toThrow(/restored while this instance was running.*Restart it/);
  });

  it('raises no alarm over races, lost acknowledgements, failed appends and destroyed keys', async () => {
    const { double, options } = await setUp();
    const stores = [await open(options), await open(options), await open(options)];
    const failures: unknown[] = [];
    const work = async (store: Store, index: number) => {
      for (const step of range(1, 25)) {
        if (index === 0 && step % 8 === 0) double.acknowledgementsToLose = 4;
        double.data.appendForeign('orders', 30);
        const steps = [add(store, `chat-${step % 3}`), step % 2 ? project(store) : store.ping()];
        for (const outcome of await Promise.allSettled(steps))
          if (outcome.status === 'rejected' && !(outcome.reason instanceof StreamConflict))
            failures.push(outcome.reason);
      }
    };
    await Promise.all(stores.map(work));
    expect(failures.filter((error) => !/Try again/.test(String(error)))).toEqual([]);

    const [store] = stores as [Store];
    double.acknowledgementsToLose = 0;
    await add(store, 'erased');
    await store.keys.destroy((await store.directory.open('default', 'erased')).events, 'all');
    double.beforeAppend = async () => double.stop();
    await expect(add(store, 'cut-off')).rejects.toThrow(/Try again/);
    double.beforeAppend = undefined;
    await double.resume();
    await store.projections.reset();
    await project(await open(options));
    expect(double.data.all.filter(({ type }) => type === 'Probe')).toEqual([]);
  });

  it('takes the stale reads of a deposed leader for no loss', async () => {
    const { double, options } = await setUp();
    const store = await open(options);
    const stale = new EventStoreData();
    stale.restore(double.data.backUp());
    await add(store, 'old');
    await project(store);
    double.deposed = { data: stale, by: await startDouble(double.data) };
    await store.ping();
    expect(double.deposed).toBeUndefined();
  });

  it.each(['this', 'the first'])(
    'opens a copy by %s release, which has no keys for erased events',
    async (release) => {
      const source = await freshStore(sqlite);
      const { events, receipts } = await source.directory.open('default', 'chat');
      const erasure = {
        ...sealedEvent(3),
        type: 'ContentErased',
        header: Buffer.from('{"data":{"revisions":[[1,2]],"receiptRevisions":[[1,1]]}}'),
      };
      await source.log.append(events, 0, [...sealedEvents(1, 2), erasure]);
      await source.log.append(receipts, 0, [sealedEvent(1)]);
      await source.keys.destroy(events, [1, 2]);
      await source.keys.destroy(receipts, [1]);

      const double = await startDouble();
      const options = { ...(await freshOptions(kind)), eventStore: double.url };
      await copyStore(source, options);
      if (release !== 'this') {
        await forgetWitness(options.database);
        forgetCopyMarks(double.data);
      }
      expect((await followToEnd(await open(options))).events).toHaveLength(4);
    },
  );
});
