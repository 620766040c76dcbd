import { describe, expect, it, vi } from 'vitest';
import { type FollowedEvents, StreamConflict } from '#store';
import { storeKinds } from '../support/stores.js';
import {
  asText,
  clear,
  followToEnd,
  freshOptions,
  freshStore,
  open,
  range,
  sealedEvent,
  sealedEvents,
  stored,
  unavailable,
} from './fixtures.js';

describe.each(storeKinds())('the log on $name', (kind) => {
  async function setUp() {
    const store = await freshStore(kind);
    const { events: stream, receipts } = await store.directory.open('default', 'chat');
    return { store, log: store.log, stream, receipts };
  }

  it('reads back the bytes that were appended, with no, empty or any sealed content', async () => {
    const { log, stream, receipts } = await setUp();
    const events = [
      { ...sealedEvent(1), header: Buffer.from(range(0, 255)) },
      clear(sealedEvent(2)),
      { ...sealedEvent(3, 0), header: Buffer.alloc(0), type: 'Ünusual "type", {x}' },
    ];
    await log.append(stream, 0, events);
    expect(await log.read(stream, { from: 1 })).toStrictEqual(events.map(stored));
    expect(await log.readLast(stream)).toStrictEqual(clear(events[2]!));
    expect(await log.read(receipts, { from: 1 })).toEqual([]);
    expect(await log.readEach(receipts, [1])).toEqual([]);
    expect(await log.readLast(receipts)).toBeUndefined();
  });

  it('gives the revisions of many conversations at once, in the order asked', async () => {
    const { store, log, stream, receipts } = await setUp();
    const [other, empty] = [
      await store.directory.open('default', 'other'),
      await store.directory.open('default', 'empty'),
    ];
    await log.append(stream, 0, sealedEvents(1, 3));
    await log.append(receipts, 0, sealedEvents(1, 9));
    await log.append(other.events, 0, sealedEvents(1, 5));
    expect(await log.lastRevisions([other, empty, { events: stream }])).toEqual([5, 0, 3]);
  });

  it('reads ranges and single revisions, across appends', async () => {
    const { log, stream } = await setUp();
    const events = sealedEvents(1, 60);
    for (const [from, to] of [
      [0, 3],
      [3, 4],
      [4, 50],
      [50, 60],
    ] as const) {
      await log.append(stream, from, events.slice(from, to));
    }
    const revisions = async (bounds: Parameters<typeof log.read>[1]) =>
      (await log.read(stream, bounds)).map((event) => event.revision);
    expect(await revisions({ from: 2, to: 5 })).toEqual([2, 3, 4, 5]);
    expect(await revisions({ from: 3, to: 9, limit: 2 })).toEqual([3, 4]);
    expect(await revisions({ from: 0, limit: 2 })).toEqual([1, 2]);
    expect(await revisions({ from: 59, to: 99, sealed: false })).toEqual([59, 60]);
    expect(await revisions({ from: 61 })).toEqual([]);
    expect(await revisions({ from: 5, to: 4 })).toEqual([]);
    expect(await log.readEach(stream, [1, 3, 4, 58, 61])).toEqual(
      [0, 2, 3, 57].map((index) => stored(events[index]!)),
    );
    expect(await log.readEach(stream, [])).toEqual([]);
  });

  it.each([0, 1, 3])('refuses an append at revision %i of a stream at 2', async (expected) => {
    const { log, stream } = await setUp();
    const events = sealedEvents(1, 2);
    await log.append(stream, 0, events);
    const late = sealedEvents(expected + 1, expected + 3);
    await expect(log.append(stream, expected, late)).rejects.toThrow(StreamConflict);
    expect(await log.read(stream, { from: 1 })).toEqual(events.map(stored));
  });

  it('refuses events that are misnumbered, or that start an empty stream late', async () => {
    const { log, stream } = await setUp();
    await expect(log.append(stream, 0, [sealedEvent(1), sealedEvent(3)])).rejects.toThrow(RangeError);
    await expect(log.append(stream, 1, [sealedEvent(2)])).rejects.toThrow(StreamConflict);
    await log.append(stream, 0, []);
    expect(await log.readLast(stream)).toBeUndefined();
  });

  it('lets one of many racing writers win, with its key', async () => {
    const { store, log, stream } = await setUp();
    const attempts = range(1, 12).map((count) => sealedEvents(1, count));
    const outcomes = await Promise.allSettled(attempts.map((events) => log.append(stream, 0, events)));
    const winners = attempts.filter((_, index) => outcomes[index]!.status === 'fulfilled');
    expect(winners).toHaveLength(1);
    expect(
      outcomes.filter((o) => o.status === 'rejected' && o.reason instanceof StreamConflict),
    ).toHaveLength(11);
    expect(await log.read(stream, { from: 1 })).toEqual(winners[0]!.map(stored));
    expect((await store.keys.read(stream, [1])).get(1)).toContainEqual(winners[0]![0]!.key);
  });

  it.each([
    ['one huge event', () => [sealedEvent(2), sealedEvent(3, 10_000_000), sealedEvent(4)]],
    ['a huge header', () => [{ ...sealedEvent(2), header: sealedEvent(0, 1_500_000).sealed }]],
    ['10,000 small events', () => sealedEvents(2, 10_001, 150)],
  ])('takes %s in one append, and numbers on after it', async (_, make) => {
    const { store, log, stream } = await setUp();
    const large = make();
    const last = large.length + 1;
    const all = [sealedEvent(1), ...large, sealedEvent(last + 1)];
    await log.append(stream, 0, all.slice(0, 1));
    await log.append(stream, 1, large);
    expect(asText([(await log.readLast(stream))!])).toEqual(asText([clear(large.at(-1)!)]));
    await expect(log.append(stream, last - 1, [sealedEvent(last)])).rejects.toThrow(StreamConflict);
    await log.append(stream, last, all.slice(-1));

    expect(asText(await log.read(stream, { from: 1 }))).toEqual(asText(all));
    expect(asText(await log.read(stream, { from: last, limit: 2 }))).toEqual(asText(all.slice(-2)));
    expect(asText(await log.readEach(stream, [2, last + 1]))).toEqual(asText([all[1]!, all.at(-1)!]));
    expect((await store.keys.read(stream, range(1, last + 1))).size).toBe(all.length);
    const followed = await followToEnd(store, undefined, 3_000);
    expect(asText(followed.events.map(({ event }) => event))).toEqual(asText(all.map(clear)));
  });

  it('follows every stream in order from any position, in pages of any size', async () => {
    const { store, log, stream, receipts } = await setUp();
    expect(await log.follow(undefined, 10)).toMatchObject({ events: [], caughtUp: true });
    const events = sealedEvents(1, 5);
    const receipt = sealedEvent(1);
    await log.append(stream, 0, events.slice(0, 3));
    await log.append(receipts, 0, [receipt]);
    const first = await log.follow(undefined, 2);
    expect(first.caughtUp).toBe(false);
    await log.append(stream, 3, events.slice(3));

    const rest = await followToEnd(store, first.position, 1);
    const inOrder = events.map((event) => ({ stream, event: clear(event) }));
    inOrder.splice(3, 0, { stream: receipts, event: clear(receipt) });
    expect([...first.events, ...rest.events]).toStrictEqual(inOrder);
    expect((await followToEnd(store, rest.position)).events).toEqual([]);
    expect((await followToEnd(store)).events).toEqual(inOrder);
  });

  it('has caught up with an earlier end once it has passed it, though the log has grown since', async () => {
    const { log, stream } = await setUp();
    for (const revision of range(1, 4)) await log.append(stream, revision - 1, [sealedEvent(revision)]);
    await log.append(stream, 4, sealedEvents(5, 7));
    const through = await log.end();
    await log.append(stream, 7, sealedEvents(8, 20));

    const revisions: number[] = [];
    let followed: FollowedEvents | undefined;
    while (!followed?.caughtUp) {
      followed = await log.follow(followed?.position, 1, through);
      revisions.push(...followed.events.map(({ event }) => event.revision));
    }
    // The end may lie past the last append, and then only the next event shows that it is passed.
    expect([range(1, 7), range(1, 8)]).toContainEqual(revisions);
    expect(await log.follow(followed.position, 1, through)).toMatchObject({ caughtUp: true });
    expect(await log.follow(followed.position, 1)).toMatchObject({ caughtUp: false });
  });

  it('skips nothing for a follower that runs beside the writers of two instances', async () => {
    const options = await freshOptions(kind);
    const [one, two] = [await open(options), await open(options)];
    let isWriting = true;
    const writing = Promise.all(
      range(1, 8).map(async (writer) => {
        const { events: stream } = await one.directory.open('default', `chat-${writer}`);
        for (const revision of range(1, 20)) {
          await ((writer + revision) % 2 ? one : two).log.append(stream, revision - 1, [
            sealedEvent(revision),
          ]);
        }
      }),
    ).finally(() => (isWriting = false));

    const seen = new Map<number, number[]>();
    for (let position, isLast = false; !isLast; await new Promise(setImmediate)) {
      isLast = !isWriting;
      const followed = await followToEnd(two, position, 7);
      position = followed.position;
      for (const { stream, event } of followed.events) {
        seen.set(stream.id, [...(seen.get(stream.id) ?? []), event.revision]);
      }
    }
    await writing;
    expect([...seen.values()]).toEqual(range(1, 8).map(() => range(1, 20)));
  });

  it('hints at an append until the listener leaves', async () => {
    const { log, stream } = await setUp();
    const [leaving, staying] = [vi.fn<() => void>(), vi.fn<() => void>()];
    log.onAppend(leaving)();
    log.onAppend(staying);
    await log.append(stream, 0, [sealedEvent(1)]);
    await vi.waitFor(() => expect(staying).toHaveBeenCalled(), 10_000);
    expect(leaving).not.toHaveBeenCalled();
  });

  it('finishes the writes under way when it closes, and has them when it opens again', async () => {
    const options = await freshOptions(kind);
    const store = await open(options);
    const { events: stream } = await store.directory.open('default', 'chat');
    const events = sealedEvents(1, 2);
    await Promise.all([store.log.append(stream, 0, events), store.close()]);
    await expect(store.log.read(stream, { from: 1 })).rejects.toMatchObject(unavailable);
    await expect(store.ping()).rejects.toMatchObject(unavailable);

    const again = await open(options);
    await again.ping();
    expect((await again.directory.find('default', 'chat'))?.events).toEqual(stream);
    expect(await again.log.read(stream, { from: 1 })).toEqual(events.map(stored));
  });
});
