import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, it, onTestFinished } from 'vitest';
import { backupStore, CopyMismatch, copyStore, openStore, type CopyProgress, type Store } from '#store';
import { sqlite, storeKinds } from '../support/stores.js';
import {
  asText,
  clear,
  followToEnd,
  freshOptions,
  freshStore,
  keysOnDisk,
  open,
  range,
  sealedEvent,
  sealedEvents,
} from './fixtures.js';

const masterKey = 'a master key of thirty-two chars';
const ids = range(1, 20).map((n) => `chat-${n}`);

/** Long and short conversations, an erasure, a deleted id that was used again, and records. */
async function fill(store: Store) {
  const deleted = await store.directory.open('acme', 'chat-1');
  await store.log.append(deleted.events, 0, sealedEvents(1, 2));
  await store.keys.destroy(deleted.events, 'all');
  await store.directory.unlink(deleted);
  const long = await store.directory.open('acme', 'chat-1');
  const events = [...sealedEvents(1, 150), clear(sealedEvent(151))];
  await store.log.append(long.events, 0, events);
  await store.log.append(long.receipts, 0, sealedEvents(1, 2));
  await store.keys.destroy(long.events, [2, 140]);
  await Promise.all(
    ids
      .slice(1)
      .map(async (id) =>
        store.log.append((await store.directory.open('acme', id)).events, 0, [sealedEvent(1)]),
      ),
  );
  await store.records.put('keys', 'one', { scopes: ['read'] });
  return { long, events };
}

async function contentsOf(store: Store) {
  const streams = new Map(
    (await followToEnd(store, undefined, 500)).events.map(({ stream }) => [stream.id, stream]),
  );
  const logs = [...streams.values()]
    .sort((a, b) => a.id - b.id)
    .map(async (stream) => ({
      owner: await store.directory.ofStream(stream.id),
      events: asText(await store.log.read(stream, { from: 1 })),
      keys: await store.keys.read(stream, range(1, 200)),
    }));
  return {
    logs: await Promise.all(logs),
    found: await Promise.all(ids.map((id) => store.directory.find('acme', id))),
    userDigest: store.directory.digest('acme', 'ada'),
    records: await store.records.list('keys'),
  };
}

function interruptAfterOnePage({ conversations }: CopyProgress) {
  if (conversations > 0) throw new Error('interrupted');
}

describe.each(storeKinds())('$name', (kind) => {
  it('takes a whole store under another master key, resuming after an interruption', async () => {
    const source = await freshStore(sqlite);
    const { long } = await fill(source);
    const target = { ...(await freshOptions(kind)), masterKey };
    await expect(copyStore(source, target, interruptAfterOnePage)).rejects.toThrow('interrupted');
    await expect(openStore(target)).rejects.toThrow(/unfinished copy/);

    await source.log.append(long.events, 151, [sealedEvent(152)]);
    await source.keys.destroy(long.events, [3]);
    expect(await copyStore(source, target)).toEqual({
      conversations: 21,
      totalConversations: 21,
      events: 175,
    });
    const copy = await open(target);
    expect(await contentsOf(copy)).toEqual(await contentsOf(source));
    expect((await copy.directory.open('acme', 'new')).events.id).toBeGreaterThan(2 * 21);
  });

  it('is backed up to one private file, which restores whole and holds no destroyed key', async () => {
    const store = await freshStore(kind);
    const { events } = await fill(store);
    const { database: path } = await freshOptions(sqlite);
    await backupStore(store, path);
    expect(readdirSync(dirname(path))).toEqual(['turnlog.db']);
    expect(statSync(path).mode & 0o777).toBe(0o600);
    const keys = events.map((event) => (event as { key?: Buffer }).key!);
    expect([keysOnDisk(path, [keys[1]!, keys[139]!]), keysOnDisk(path, [keys[0]!])]).toEqual([0, 1]);
    await expect(backupStore(store, path)).rejects.toThrow(/already exists/);

    const target = await freshOptions(sqlite);
    await copyStore(await open({ database: path }), target);
    expect(await contentsOf(await open(target))).toEqual(await contentsOf(store));
  });
});

describe('copying a store', () => {
  it('refuses a target that holds data, is the source, or is half of another copy', async () => {
    const [options, half] = [await freshOptions(sqlite), await freshOptions(sqlite)];
    const [source, other] = [await open(options), await freshStore(sqlite)];
    await expect(copyStore(source, options)).rejects.toThrow(/already holds data/);
    await fill(source);
    await expect(copyStore(other, options)).rejects.toThrow(/already holds data/);
    await expect(copyStore(source, half, interruptAfterOnePage)).rejects.toThrow('interrupted');
    await expect(copyStore(other, half)).rejects.toThrow(/of another store/);
  });

  it('finds one byte that differs', async () => {
    const source = await freshStore(sqlite);
    await fill(source);
    const target = await freshOptions(sqlite);
    await expect(copyStore(source, target, interruptAfterOnePage)).rejects.toThrow('interrupted');
    new Sqlite(target.database)
      .exec(`update events set header = cast('{"n":0}' as blob) where revision = 7`)
      .close();
    await expect(copyStore(source, target)).rejects.toThrow(CopyMismatch);
  });

  it('brings along the event of an erasure that happens while it runs', async () => {
    const source = await freshStore(sqlite);
    const { events: stream } = await source.directory.open('acme', 'chat');
    await source.log.append(stream, 0, sealedEvents(1, 3));
    let erasure: Promise<void> | undefined;
    const read: Store['keys']['read'] = async (...args) => {
      erasure ??= source.log
        .append(stream, 3, [clear(sealedEvent(4))])
        .then(() => source.keys.destroy(stream, [2]));
      await erasure;
      return source.keys.read(...args);
    };
    const target = await freshOptions(sqlite);
    await copyStore({ ...source, keys: { ...source.keys, read } }, target);
    expect(await contentsOf(await open(target))).toEqual(await contentsOf(source));
  });
});

describe('a backup of SQLite', () => {
  it('is of one moment, under the same master key, while another process writes without pause', async () => {
    const options = { ...(await freshOptions(sqlite)), masterKey };
    const store = await open(options);
    const { events: stream } = await store.directory.open('acme', 'chat');
    await store.log.append(stream, 0, sealedEvents(1, 100, 100_000));
    const script = `
      const db = require('better-sqlite3')(process.argv[1]);
      const write = db.transaction((n) => {
        db.prepare("insert into events values (null, ${stream.id}, ?, 'T', x'00', x'00', x'00')").run(n);
        db.prepare('insert into keys values (null, ${stream.id}, ?, randomblob(32))').run(n);
      });
      for (let n = 101; n < 1e6; n++) {
        write.immediate(n);
        if (n === 110) console.log('writing');
      }`;
    const writer = spawn(process.execPath, ['--input-type=commonjs', '-e', script, options.database]);
    onTestFinished(() => void writer.kill('SIGKILL'));
    await once(writer.stdout, 'data');

    const { database: path } = await freshOptions(sqlite);
    await backupStore(store, path);
    expect(writer.exitCode).toBeNull();
    const backup = await open({ database: path, masterKey });
    const { revision } = (await backup.log.readLast(stream))!;
    expect(revision).toBeGreaterThanOrEqual(110);
    expect((await backup.keys.read(stream, range(1, revision + 10))).size).toBe(revision);
  });
});
