import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { openStore, StreamConflict } from '#store';
import { sqlite } from '../support/stores.js';
import type { EventStoreData } from '../support/stores/event-store-data.js';
import { EventStoreDouble } from '../support/stores/event-store-double.js';
import {
  asText,
  clear,
  followToEnd,
  freshOptions,
  open,
  sealedEvent,
  sealedEvents,
  unavailable,
} from './fixtures.js';

async function startDouble(data?: EventStoreData) {
  const double = await EventStoreDouble.start(data);
  onTestFinished(() => double.stop());
  return double;
}

async function setUp(urlOf = (double: EventStoreDouble) => double.url) {
  const double = await startDouble();
  const options = { ...(await freshOptions(sqlite)), eventStore: urlOf(double) };
  const store = await open(options);
  const { events: stream } = await store.directory.open('default', 'chat');
  const everything = async () => asText(await (await open(options)).log.read(stream, { from: 1 }));
  return { double, options, store, log: store.log, stream, everything };
}

const large = (first: number, last: number) => sealedEvents(first, last, 600_000);

describe('appending to EventStoreDB', () => {
  it('commits the keys before it sends the events', async () => {
    const { double, store, log, stream } = await setUp();
    let keysAtArrival = 0;
    double.beforeAppend = async () => void (keysAtArrival = (await store.keys.read(stream, [1, 2])).size);
    await log.append(stream, 0, sealedEvents(1, 2));
    expect(keysAtArrival).toBe(2);
  });

  it('writes once when an acknowledgement is lost, of events, of a chunk or of a staged commit', async () => {
    const { double, log, stream, everything } = await setUp();
    const events = [...sealedEvents(1, 2), ...large(3, 4)];
    let arrivals = 0;
    double.beforeAppend = async () => void (double.acknowledgementsToLose = ++arrivals % 2);
    await log.append(stream, 0, events.slice(0, 2));
    await log.append(stream, 2, events.slice(2));
    expect(await everything()).toEqual(asText(events));
  });

  it('shows an append that committed although every acknowledgement was lost', async () => {
    const { double, log, stream } = await setUp();
    const events = sealedEvents(1, 2);
    double.acknowledgementsToLose = 3;
    await expect(log.append(stream, 0, events)).rejects.toMatchObject(unavailable);
    await expect(log.append(stream, 0, events)).rejects.toThrow(StreamConflict);
    expect(asText(await log.read(stream, { from: 1 }))).toEqual(asText(events));
  });

  it('leaves nothing readable of a staged append that loses its race', async () => {
    const { double, options, log, stream, everything } = await setUp();
    const rival = await open(options);
    const [winner, loser] = [sealedEvents(1, 1), large(1, 3)];
    double.beforeAppend = async () => {
      double.beforeAppend = undefined;
      await rival.log.append(stream, 0, winner);
    };
    await expect(log.append(stream, 0, loser)).rejects.toThrow(StreamConflict);
    expect(await everything()).toEqual(asText(winner));

    const chunks = double.data.all.filter(({ type }) => type === 'Chunk');
    expect(double.data.read(chunks[0]!.stream)).toBeUndefined();
    expect(Buffer.concat(chunks.map(({ data }) => data)).includes(loser[0]!.sealed.subarray(0, 32))).toBe(
      false,
    );
  });

  it('shows nothing of a staged append that is cut off, and takes it again', async () => {
    const { double, log, stream, everything } = await setUp();
    const events = large(1, 3);
    let chunks = 0;
    double.beforeAppend = async () => {
      if (++chunks === 3) double.stop();
    };
    await expect(log.append(stream, 0, events)).rejects.toMatchObject(unavailable);
    await double.resume();
    expect(await everything()).toEqual([]);
    await log.append(stream, 0, events);
    expect(await everything()).toEqual(asText(events));
  });

  it('fits itself to a server with a lower size limit', async () => {
    const { double, log, stream, everything } = await setUp();
    double.maxAppendBytes = 10_000;
    const events = sealedEvents(1, 4, 9_000);
    await log.append(stream, 0, events);
    expect(await everything()).toEqual(asText(events));
  });

  it.each([
    ['an event', 1024 * 1024],
    ['an event and for an append', 20_000],
    ['an append and for an event', 40_000],
  ])('fits itself to a lower size limit for %s', async (_, maxAppendBytes) => {
    const { double, log, stream, everything } = await setUp();
    Object.assign(double, { maxEventBytes: 32_768, maxAppendBytes });
    const events = [...sealedEvents(1, 2, 30_000), sealedEvent(3, 44_000), sealedEvent(4, 2_000_000)];
    await log.append(stream, 0, events.slice(0, 3));
    await log.append(stream, 3, events.slice(3));
    expect(await everything()).toEqual(asText(events));
  });

  it('names a size limit that nothing fits, and calls it no passing outage', async () => {
    const { double, log, stream } = await setUp();
    double.maxEventBytes = 300;
    await expect(log.append(stream, 0, [sealedEvent(1, 1_000)])).rejects.toMatchObject({
      code: 'internal',
      message: expect.stringMatching(/Raise its MaxAppendEventSize(?!.*Try again)/),
    });
  });
});

describe('reading from EventStoreDB', () => {
  it('finds any revision among staged appends, on an instance that wrote none of them', async () => {
    const { double, options, log, stream } = await setUp();
    double.maxAppendBytes = 3_000;
    const events = sealedEvents(1, 40, 500);
    const stale = await open(options);
    let revision = 0;
    for (const count of [8, 1, 2, 9, 7, 1, 10, 2]) {
      await log.append(stream, revision, events.slice(revision, (revision += count)));
      if (revision === 9) await stale.log.readLast(stream);
    }
    for (const from of [1, 8, 9, 12, 20, 21, 28, 38, 39, 40]) {
      const cold = await open(options);
      expect(asText(await cold.log.read(stream, { from, limit: 3 }))).toEqual(
        asText(events.slice(from - 1, from + 2)),
      );
    }
    await stale.log.append(stream, 40, [sealedEvent(41)]);
    expect(asText(await stale.log.readEach(stream, [2, 11, 27, 39]))).toEqual(
      asText([2, 11, 27, 39].map((at) => events[at - 1]!)),
    );
  });

  it('takes one call for an empty tail, and none for the chunks of text that is not wanted', async () => {
    const { double, log, stream } = await setUp();
    await log.append(stream, 0, large(1, 5));
    double.readCalls = 0;
    await log.read(stream, { from: 6 });
    expect(double.readCalls).toBe(1);
    await log.read(stream, { from: 1, sealed: false });
    expect(double.readCalls).toBe(3);
  });

  it('never takes a read that broke off for a whole one', async () => {
    const { double, log, stream } = await setUp();
    await log.append(stream, 0, sealedEvents(1, 3));
    double.readsToBreak = 1;
    expect(await log.read(stream, { from: 1 })).toHaveLength(3);
    double.readsToBreak = 3;
    await expect(log.read(stream, { from: 1 })).rejects.toMatchObject(unavailable);
  });
});

describe('following EventStoreDB', () => {
  it('skips no event that a checkpoint overtakes, and leaves no subscription open', async () => {
    const { double, store, log, stream } = await setUp();
    const events = sealedEvents(1, 200);
    for (const from of [0, 50, 100, 150]) {
      await log.append(stream, from, events.slice(from, from + 50));
      double.data.appendForeign('orders', 600);
    }
    for (const limit of [70, 1_000]) {
      const followed = await followToEnd(store, undefined, limit);
      expect(asText(followed.events.map(({ event }) => event))).toEqual(asText(events.map(clear)));
    }
    await vi.waitFor(() => expect(double.subscriptions.size).toBe(0), 10_000);
  });

  it('moves past other applications’ events, but never past the next of its own', async () => {
    const { double, store, log, stream } = await setUp();
    double.checkpointsAhead = true;
    double.data.appendForeign('orders', 600);
    const { position } = await followToEnd(store);
    expect(position).toBeDefined();
    await log.append(stream, 0, [sealedEvent(1)]);
    expect((await followToEnd(store, position)).events).toHaveLength(1);
  });

  it('is caught up at an end that was taken earlier, however much was appended since', async () => {
    const { double, log, stream } = await setUp();
    await log.append(stream, 0, sealedEvents(1, 4));
    double.data.appendForeign('orders', 1);
    const end = await log.end();
    await log.append(stream, 4, sealedEvents(5, 20));
    const first = await log.follow(undefined, 3, end);
    const second = await log.follow(first.position, 3, end);
    expect([first.caughtUp, second.caughtUp]).toEqual([false, true]);
  });

  it.each([false, true])(
    'opens no subscription while only others write, and misses no append (checkpoints ahead: %s)',
    async (checkpointsAhead) => {
      const { double, options, store, stream } = await setUp();
      const writer = await open(options);
      double.checkpointsAhead = checkpointsAhead;
      double.data.appendForeign('orders', 700, 2_000);
      let { position } = await followToEnd(store);
      for (const revision of [1, 2, 3]) {
        double.subscriptionsOpened = 0;
        for (const foreign of [0, 0, 1, 40, 0, 3]) {
          double.data.appendForeign('orders', foreign);
          expect(await store.log.follow(position, 10)).toEqual({ events: [], position, caughtUp: true });
        }
        expect(double.subscriptionsOpened).toBe(0);
        await writer.log.append(stream, revision - 1, [sealedEvent(revision)]);
        double.data.appendForeign('orders', revision - 1);
        const followed = await followToEnd(store, position);
        expect(followed.events.map(({ event }) => event.revision)).toEqual([revision]);
        position = followed.position;
      }
      expect((await followToEnd(store)).events).toHaveLength(3);
    },
  );

  it('keeps two stores on one server apart', async () => {
    const { double, log, stream } = await setUp();
    const other = await open({ ...(await freshOptions(sqlite)), eventStore: double.url });
    await log.append(stream, 0, [sealedEvent(1)]);
    expect((await followToEnd(other)).events).toEqual([]);
  });

  it('hints at another instance’s append only to those who listen to its stream', async () => {
    const { options, store, log, stream } = await setUp();
    const [near, far] = [vi.fn<() => void>(), vi.fn<() => void>()];
    const other = await open(options);
    const { events: quiet } = await store.directory.open('default', 'quiet');
    other.log.onAppend(near, stream);
    other.log.onAppend(far, quiet);
    await vi.waitFor(() => expect(near).toHaveBeenCalledTimes(1), 10_000);
    await log.append(stream, 0, [sealedEvent(1)]);
    await vi.waitFor(() => expect(near).toHaveBeenCalledTimes(2), 10_000);
    expect(far).toHaveBeenCalledTimes(1);
  });

  it('hints at another instance’s append, also after the server has restarted', async () => {
    const { double, options, log, stream } = await setUp();
    const hint = vi.fn<() => void>();
    (await open(options)).log.onAppend(hint);
    await vi.waitFor(() => expect(hint).toHaveBeenCalledTimes(1), 10_000);
    double.stop();
    await double.resume();
    await vi.waitFor(() => expect(hint).toHaveBeenCalledTimes(2), 10_000);
    await log.append(stream, 0, [sealedEvent(1)]);
    await vi.waitFor(() => expect(hint).toHaveBeenCalledTimes(3), 10_000);
  });
});

describe('the connection to EventStoreDB', () => {
  const outages: [string, (double: EventStoreDouble) => unknown, (double: EventStoreDouble) => unknown][] = [
    ['down', (double) => double.stop(), (double) => double.resume()],
    ['silent', (double) => (double.isSilent = true), (double) => (double.isSilent = false)],
  ];
  it.each(outages)('is unavailable while the server is %s, and then resumes', async (_, begin, end) => {
    const { double, store, log, stream } = await setUp();
    begin(double);
    const calls = [
      store.ping(),
      log.read(stream, { from: 1 }),
      log.append(stream, 0, [sealedEvent(1)]),
      log.follow(undefined, 1),
    ];
    expect(await Promise.allSettled(calls)).toMatchObject(calls.map(() => ({ reason: unavailable })));
    await end(double);
    await log.append(stream, 0, [sealedEvent(1)]);
    expect((await followToEnd(store)).events).toHaveLength(1);
  });

  it('goes to a new leader, and never reads from a follower', async () => {
    const { double, log, stream } = await setUp();
    await log.append(stream, 0, [sealedEvent(1)]);
    const elected = await startDouble(double.data);
    double.leader = elected;
    expect(await log.read(stream, { from: 1 })).toHaveLength(1);
    [double.leader, elected.leader] = [undefined, double];
    await log.append(stream, 1, [sealedEvent(2)]);
  });

  it('discovers a cluster again after discovery has failed', async () => {
    const { double, store, log, stream } = await setUp(
      ({ port }) =>
        `esdb+discover://admin:secret@127.0.0.1:${port}?tls=false&maxDiscoverAttempts=1&discoveryInterval=1`,
    );
    double.stop();
    await expect(log.append(stream, 0, [sealedEvent(1)])).rejects.toMatchObject(unavailable);
    await expect(store.ping()).rejects.toMatchObject(unavailable);
    await double.resume();
    await log.append(stream, 0, [sealedEvent(1)]);
  });

  it('refuses a database with another log than it was written with', async () => {
    const { double, options } = await setUp();
    const own = await freshOptions(sqlite);
    await open(own);
    const eventStore = (await startDouble()).url;
    await expect(openStore({ database: options.database })).rejects.toThrow(/no event store is configured/);
    await expect(openStore({ ...options, eventStore })).rejects.toThrow(/not the one that the database/);
    await expect(openStore({ ...own, eventStore: double.url })).rejects.toThrow(/holds its own log/);
  });

  it('says why it cannot connect without the password, and binds no database', async () => {
    const double = await startDouble();
    const { database } = await freshOptions(sqlite);
    double.stop();
    const opening = (scheme: string) =>
      openStore({ database, eventStore: `${scheme}://admin:secret@127.0.0.1:${double.port}?tls=false` });
    await expect(opening('esdb')).rejects.toThrow(/^Cannot open the event store esdb:\/\/127[\d.:]+: .+$/);
    await expect(opening('kurrentdb')).rejects.toThrow(/^The event store needs a connection string[^@]+$/);
    await open({ database });
  });
});
