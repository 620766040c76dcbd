import { describe, expect, it } from 'vitest';
import { openStore } from '#store';
import { storeKinds } from '../support/stores.js';
import { freshOptions, freshStore, open, range, sealedEvents } from './fixtures.js';

const masterKey = 'a master key of thirty-two chars';

describe.each(storeKinds())('on $name', (kind) => {
  it.each([undefined, masterKey])('destroys the named keys and no others (master key: %s)', async (key) => {
    const store = await open({ ...(await freshOptions(kind)), masterKey: key });
    const { events: stream, receipts } = await store.directory.open('default', 'chat');
    const events = sealedEvents(1, 4);
    await store.log.append(stream, 0, events);
    await store.log.append(receipts, 0, events);
    const keysOf = (...revisions: number[]) => new Map(revisions.map((r) => [r, [events[r - 1]!.key]]));

    expect(await store.keys.read(stream, [1, 3, 9])).toEqual(keysOf(1, 3));
    await store.keys.destroy(stream, [1, 2, 9]);
    await store.keys.destroy(stream, [2]);
    expect(await store.keys.read(stream, range(1, 4))).toEqual(keysOf(3, 4));
    await store.keys.destroy(stream, 'all');
    expect(await store.keys.read(stream, range(1, 4))).toEqual(keysOf());
    expect(await store.keys.read(receipts, range(1, 4))).toEqual(keysOf(1, 2, 3, 4));
    expect(await store.log.read(stream, { from: 1 })).toHaveLength(4);
  });

  it('refuses a master key that is wrong, missing, new or short', async () => {
    const [locked, plain] = [await freshOptions(kind), await freshOptions(kind)];
    await open({ ...locked, masterKey });
    await open(plain);
    await expect(openStore({ ...locked, masterKey: `${masterKey}!` })).rejects.toThrow(/is not the one/);
    await expect(openStore(locked)).rejects.toThrow(/none is configured/);
    await expect(openStore({ ...plain, masterKey })).rejects.toThrow(/without a master key/);
    await expect(openStore({ ...plain, masterKey: 'short' })).rejects.toThrow(/at least 32/);
  });

  it('gives instances that start and open a conversation at once the same streams', async () => {
    const options = await freshOptions(kind);
    const stores = await Promise.all(range(1, 4).map(() => open(options)));
    const opened = await Promise.all(stores.map((store) => store.directory.open('default', 'chat')));
    expect(opened).toEqual(stores.map(() => opened[0]));
  });

  it('keeps tenants and odd ids apart', async () => {
    const { directory } = await freshStore(kind);
    const ids = [
      ['a', 'bc'],
      ['ab', 'c'],
      ['b', 'bc'],
      ['a', '\0'],
      ['a', '\ud800'],
      ['a', '\ud801'],
    ] as const;
    const opened = await Promise.all(ids.map(([tenant, id]) => directory.open(tenant, id)));
    expect(new Set(opened.flatMap(({ events, receipts }) => [events.name, receipts.name])).size).toBe(12);
    expect(await directory.find('ab', 'c')).toEqual(opened[1]);
    expect(await directory.find('ab', 'bc')).toBeUndefined();
  });

  it('frees an unlinked id for new streams, and still knows the old ones', async () => {
    const { directory } = await freshStore(kind);
    const old = await directory.open('default', 'chat');
    await directory.unlink(old);
    expect(await directory.find('default', 'chat')).toBeUndefined();
    const next = await directory.open('default', 'chat');
    await directory.unlink(old);
    expect(next.events.id).toBeGreaterThan(old.receipts.id);
    expect(await directory.find('default', 'chat')).toEqual(next);
    expect([await directory.isLinked(old), await directory.isLinked(next)]).toEqual([false, true]);
    expect(await directory.ofStream(old.events.id)).toEqual(old);
    expect(await directory.ofStream(old.receipts.id)).toEqual(old);
    expect(await directory.ofStream(9_999)).toBeUndefined();
  });

  it('moves a snapshot only from the revision that it is at', async () => {
    const { directory, snapshots } = await freshStore(kind);
    const { events: stream } = await directory.open('default', 'chat');
    const pages = (texts: Record<string, string>) =>
      new Map(Object.entries(texts).map(([name, text]) => [name, Buffer.from(text)]));
    const save = (baseRevision: number, revision: number, texts: Record<string, string>) =>
      snapshots.save(stream, { baseRevision, revision, pages: pages(texts) });

    expect(await save(3, 5, { a: 'no base' })).toBe(false);
    expect(await snapshots.load(stream)).toBeUndefined();
    expect(await save(0, 5, { a: '1', b: '2', c: '' })).toBe(true);
    expect(await save(5, 9, { a: '3', d: '4' })).toBe(true);
    expect(await save(5, 12, { a: 'stale' })).toBe(false);
    expect(await snapshots.load(stream)).toEqual({
      revision: 9,
      pages: pages({ a: '3', b: '2', c: '', d: '4' }),
    });
    expect(await save(0, 7, {})).toBe(true);
    expect(await snapshots.load(stream)).toEqual({ revision: 7, pages: new Map() });
    expect(await snapshots.revision(stream)).toBe(7);
    await snapshots.drop(stream);
    expect(await snapshots.revision(stream)).toBe(0);
  });

  it('keeps records exactly, by kind and in order of id', async () => {
    const { records } = await freshStore(kind);
    const value = { z: 'NUL \0 and \ud800', a: [1, null] };
    for (const id of ['b', 'a\0', 'B']) await records.put('keys', id, id);
    await records.put('keys', 'b', value);
    await records.put('defaults', 'b', false);
    expect(JSON.stringify(await records.get('keys', 'b'))).toBe(JSON.stringify(value));
    expect((await records.list('keys')).map(({ id }) => id)).toEqual(['B', 'a\0', 'b']);
    expect([await records.remove('keys', 'b'), await records.remove('keys', 'b')]).toEqual([true, false]);
    expect(await records.get('keys', 'b')).toBeUndefined();
    expect(await records.list('defaults')).toEqual([{ id: 'b', value: false }]);
  });
});
