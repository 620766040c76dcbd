import { randomBytes } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { backupStore, copyStore, eventsPerSegment, type Store, type Stream } from '#store';
import { sqlite, type StoreKind, storeKinds } from '../support/stores.js';
import { freshOptions, keysOnDisk, open, range, sealedEvents } from './fixtures.js';

const format = 1;
const model = 0xffff_ffff;

const segment = (number: number, sources = [number * eventsPerSegment + 1]) => ({
  number,
  format,
  sources,
  key: randomBytes(32),
  sealed: randomBytes(100),
});
const vector = (revision: number) => ({ revision, sealed: Buffer.from(`vector ${revision}`) });

/** A stream of three segments' length, with all three stored and vectors for its first four events. */
async function indexed(kind: StoreKind, masterKey?: string) {
  const options = { ...(await freshOptions(kind)), masterKey };
  const store = await open(options);
  const { events: stream } = await store.directory.open('default', 'chat');
  await store.log.append(stream, 0, sealedEvents(1, 3 * eventsPerSegment));
  const segments = range(0, 2).map((number) => segment(number));
  for (const each of segments) await store.segments.put(stream, each);
  await store.vectors.append(stream, { model, after: 0, vectors: range(1, 4).map(vector) });
  return { options, store, stream, segments };
}

async function held(store: Store, stream: Stream) {
  const segments = await store.segments.read(stream, { format, from: 0, to: 9 });
  const vectors = await store.vectors.read(stream, { model, after: 0, limit: 99 });
  return {
    segments: segments.map(({ number }) => number).sort((a, b) => a - b),
    vectors: vectors.map(({ revision }) => revision),
  };
}

describe.each(storeKinds())('on $name', (kind) => {
  it('keeps statements apart from segments, and erases them with the keys of their events', async () => {
    const { store, stream } = await indexed(kind);
    for (const number of [0, 1]) await store.statements.put(stream, segment(number));
    const numbers = async () =>
      (await store.statements.read(stream, { format, from: 0, to: 9 })).map(({ number }) => number);
    expect((await numbers()).toSorted((a, b) => a - b)).toEqual([0, 1]);
    expect((await held(store, stream)).segments).toEqual([0, 1, 2]);
    await store.keys.destroy(stream, [1]);
    await store.statements.put(stream, segment(0));
    expect(await numbers()).toEqual([1]);
  });

  it.each([undefined, 'a master key of thirty-two chars'])(
    'replaces a segment (master key: %s)',
    async (masterKey) => {
      const { store, stream } = await indexed(kind, masterKey);
      const next = segment(1, []);
      await store.segments.put(stream, next);
      const { key, sealed } = next;
      expect(await store.segments.read(stream, { format, from: 1, to: 1 })).toEqual([
        { number: 1, key, sealed },
      ]);
      expect(await store.segments.firstMissing(stream, format)).toBe(3);

      await store.segments.put(stream, { ...segment(1), format: 2 });
      expect((await held(store, stream)).segments).toEqual([0, 2]);
      expect(await store.segments.firstMissing(stream, format)).toBe(1);
      expect(await store.segments.firstMissing(stream, 2)).toBe(0);
    },
  );

  it('adds vectors in order, apart for each model and stream', async () => {
    const { store, stream } = await indexed(kind);
    const other = (await store.directory.open('default', 'other')).events;
    await store.vectors.append(stream, { model, after: 3, vectors: [vector(7), vector(8)] });
    await store.vectors.append(stream, { model: 2, after: 0, vectors: [vector(2)] });
    expect([await store.vectors.last(stream, model), await store.vectors.last(stream, 2)]).toEqual([4, 2]);
    expect(await store.vectors.read(stream, { model, after: 1, limit: 2 })).toEqual([vector(2), vector(3)]);
    expect(await store.vectors.readEach(stream, model, [2, 7])).toEqual([vector(2)]);
    expect(await held(store, other)).toEqual({ segments: [], vectors: [] });
  });

  it('destroys with a key what was made from its event, and refuses to take that back', async () => {
    const { store, stream } = await indexed(kind);
    await store.keys.destroy(stream, [2, 6, eventsPerSegment]);
    expect(await held(store, stream)).toEqual({ segments: [1, 2], vectors: [1, 3, 4] });

    await store.segments.put(stream, segment(0, [1, 2]));
    await store.vectors.append(stream, { model, after: 4, vectors: range(5, 7).map(vector) });
    expect(await held(store, stream)).toEqual({ segments: [1, 2], vectors: [1, 3, 4, 5] });

    await store.segments.put(stream, segment(0, [1, 3]));
    await store.keys.destroy(stream, [2]);
    expect((await held(store, stream)).segments).toEqual([0, 1, 2]);
  });

  it('lets no segment outlive a key that is destroyed at the same moment', async () => {
    const { options, store, stream } = await indexed(kind);
    const other = await open(options);
    for (const revision of range(1, 25)) {
      await Promise.all([
        store.segments.put(stream, segment(0, [revision])),
        other.keys.destroy(stream, [revision]),
      ]);
      expect((await held(store, stream)).segments).toEqual([1, 2]);
    }
  });

  it('drops them with all keys of the stream', async () => {
    const { store, stream } = await indexed(kind);
    await store.keys.destroy(stream, range(1, eventsPerSegment));
    await store.segments.put(stream, segment(0, []));
    await store.keys.destroy(stream, 'all');
    expect(await held(store, stream)).toEqual({ segments: [], vectors: [] });
  });

  it('drops them with the projections, and leaves the keys of events', async () => {
    const { store, stream } = await indexed(kind);
    await store.projections.reset();
    await store.vectors.append(stream, { model, after: 4, vectors: [vector(5)] });
    expect(await held(store, stream)).toEqual({ segments: [], vectors: [] });
    expect((await store.keys.read(stream, [1, 2])).size).toBe(2);
  });

  it('leaves them and their keys out of a copy', async () => {
    const { store, stream, segments } = await indexed(kind);
    const target = await freshOptions(sqlite);
    await copyStore(store, target);
    expect(await held(await open(target), stream)).toEqual({ segments: [], vectors: [] });
    expect(
      keysOnDisk(
        target.database,
        segments.map(({ key }) => key),
      ),
    ).toBe(0);
  });
});

it("leaves no byte of an erased segment's keys in a SQLite file or a later backup", async () => {
  const { options, store, stream, segments } = await indexed(sqlite);
  const replacement = segment(0);
  await store.segments.put(stream, replacement);
  await store.keys.destroy(stream, [1]);
  await backupStore(store, `${options.database}.backup`);
  for (const path of [options.database, `${options.database}.backup`]) {
    expect(keysOnDisk(path, [segments[0]!.key, replacement.key])).toBe(0);
    expect(keysOnDisk(path, [segments[1]!.key])).toBe(1);
  }
});
