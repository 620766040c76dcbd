import { describe, expect, it, vi } from 'vitest';
import { copyStore, type NewEvent } from '#store';
import { sqlite, storeKinds } from '../support/stores.js';
import {
  asText,
  clear,
  freshOptions,
  freshStore,
  open,
  range,
  sealedEvent,
  sealedEvents,
} from './fixtures.js';

const kib = 1024;
const revisionsOf = (events: readonly NewEvent[]) => events.map(({ revision }) => revision);

describe.each(storeKinds())('bounded reads on $name', (kind) => {
  async function storeWith(appends: readonly NewEvent[][]) {
    const store = await freshStore(kind);
    const { events: stream } = await store.directory.open('default', 'chat');
    for (const events of appends) await store.log.append(stream, events[0]!.revision - 1, events);
    return { store, log: store.log, stream };
  }

  // SQLite keeps content over 256 KiB in chunks, and EventStoreDB stages an append over 1 MiB.
  it.each([
    ['small events', 100, 1],
    ['events of 200 KiB', 200 * kib, 1],
    ['events of 1.5 MiB', 1536 * kib, 1],
    ['one append of 300 KiB events', 300 * kib, 6],
  ])('ends a read of %s with the one that reaches maxBytes', async (_, bytes, perAppend) => {
    const events = sealedEvents(1, 6, bytes);
    const { log, stream } = await storeWith(
      range(0, 6 / perAppend - 1).map((index) => events.slice(index * perAppend, (index + 1) * perAppend)),
    );
    const read = async (maxBytes: number) => revisionsOf(await log.read(stream, { from: 2, maxBytes }));

    expect(await read(1)).toEqual([2]);
    expect(await read(2 * bytes)).toEqual([2, 3]);
    expect(await read(2 * bytes + 1)).toEqual([2, 3, 4]);
    expect(await read(100 * bytes)).toEqual([2, 3, 4, 5, 6]);
    expect(await log.read(stream, { from: 7, maxBytes: 1 })).toEqual([]);
    expect(asText(await log.readEach(stream, [1, 4, 5, 6], 2 * bytes))).toEqual(
      asText([events[0]!, events[3]!]),
    );
    expect(revisionsOf(await log.read(stream, { from: 1, sealed: false, maxBytes: 1 }))).toEqual(range(1, 6));
  });

  it('counts bytes across events that lie far apart or have no content', async () => {
    const events = range(1, 90).map((at) => (at % 30 === 0 ? sealedEvent(at) : clear(sealedEvent(at))));
    const { log, stream } = await storeWith([events]);
    expect(revisionsOf(await log.readEach(stream, [1, 30, 60, 90], 41))).toEqual([1, 30, 60]);
    expect(revisionsOf(await log.read(stream, { from: 1, maxBytes: 41 }))).toEqual(range(1, 60));
  });

  it('reads many large events whole where nothing bounds it, and copies them in bounded pages', async () => {
    const events = sealedEvents(1, 14, 700 * kib);
    const { store, log, stream } = await storeWith(events.map((event) => [event]));
    expect(asText(await log.read(stream, { from: 1 }))).toEqual(asText(events));
    expect(asText(await log.read(stream, { from: 1, sealed: false }))).toEqual(asText(events.map(clear)));

    const target = await freshOptions(sqlite);
    const reads = vi.spyOn(log, 'read');
    await copyStore(store, target);
    expect(Math.max(...reads.mock.settledResults.map(({ value }) => value.length))).toBe(2);
    expect(asText(await (await open(target)).log.read(stream, { from: 1 }))).toEqual(asText(events));
  });
});
