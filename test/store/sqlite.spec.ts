import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, it, onTestFinished } from 'vitest';
import { openStore, StoreRefused, StreamConflict } from '#store';
import { SqliteDatabase } from '../../libs/store/src/sqlite/database.js';
import { plainQuery } from '../../libs/store/src/sql/statement.js';
import { sqlite } from '../support/stores.js';
import {
  asText,
  freshOptions,
  keysOnDisk,
  open,
  range,
  sealedEvent,
  sealedEvents,
  unavailable,
} from './fixtures.js';

async function setUp(masterKey?: string) {
  const { database } = await freshOptions(sqlite);
  const store = await open({ database, masterKey });
  const { events: stream } = await store.directory.open('default', 'chat');
  const outsider = new Sqlite(database);
  onTestFinished(() => void outsider.close());
  return { database, store, stream, outsider };
}

describe('keys in a SQLite file', () => {
  it('leaves none of 100,000 destroyed keys in the file or its WAL, and all of the others', async () => {
    const { database, store } = await setUp();
    const chats = await Promise.all(range(1, 10).map((n) => store.directory.open('default', `chat-${n}`)));
    const destroyed: Buffer[] = [];
    const kept: Buffer[] = [];
    for (const round of range(0, 49)) {
      await Promise.all(
        chats.map(async ({ events: stream }) => {
          const events = sealedEvents(round * 250 + 1, round * 250 + 250, 8);
          const doomed = events.filter(({ revision }) => revision % 5 !== 0);
          destroyed.push(...doomed.map(({ key }) => key));
          kept.push(...events.filter(({ revision }) => revision % 5 === 0).map(({ key }) => key));
          await store.log.append(stream, round * 250, events);
          const pages = new Map([['head', Buffer.alloc(round * 300, 1)]]);
          await Promise.all([
            store.snapshots.save(stream, { baseRevision: 0, revision: round + 1, pages }),
            store.keys.destroy(
              stream,
              doomed.map(({ revision }) => revision),
            ),
          ]);
        }),
      );
    }
    expect(destroyed).toHaveLength(100_000);
    expect(keysOnDisk(database, destroyed)).toBe(0);
    expect(keysOnDisk(database, kept)).toBe(25_000);
  });

  it('acknowledges a destruction only once a reader has let go of the WAL', async () => {
    const { database, store, stream, outsider } = await setUp();
    const event = sealedEvent(1);
    await store.log.append(stream, 0, [event]);
    outsider.exec('begin; select count(*) from keys');
    setTimeout(() => outsider.exec('commit'), 100);
    await store.keys.destroy(stream, [1]);
    expect(keysOnDisk(database, [event.key])).toBe(0);
  });

  it.each(['the same instance', 'another instance', 'the next to start'])(
    'has %s remove the keys that a reader kept, once the reader is gone',
    async (who) => {
      const { database, store, stream, outsider } = await setUp();
      const event = sealedEvent(1);
      await store.log.append(stream, 0, [event]);
      if (who === 'another instance') await open({ database });
      outsider.exec('begin; select count(*) from keys');
      await store.keys.destroy(stream, [1], { wait: false });
      expect((await store.keys.read(stream, [1])).size).toBe(0);
      if (who !== 'the same instance') await store.close();
      expect(keysOnDisk(database, [event.key])).toBe(1);

      outsider.exec('commit');
      if (who === 'the next to start') await open({ database });
      await expect.poll(() => keysOnDisk(database, [event.key]), { timeout: 10_000 }).toBe(0);
    },
  );

  it('tells any instance when the keys that a reader kept are gone', async () => {
    const { database, store, stream, outsider } = await setUp();
    const [event, other] = [sealedEvent(1), await open({ database })];
    await store.log.append(stream, 0, [event]);
    outsider.exec('begin; select count(*) from keys');
    await other.keys.purged();
    await store.keys.destroy(stream, [1], { wait: false });
    setTimeout(() => outsider.exec('commit'), 100);
    await other.keys.purged();
    expect(keysOnDisk(database, [event.key])).toBe(0);
  });

  it('holds no key in clear under a master key', async () => {
    const { database, store, stream } = await setUp('a master key of thirty-two chars');
    const event = sealedEvent(1);
    await store.log.append(stream, 0, [event]);
    expect([keysOnDisk(database, [event.key]), keysOnDisk(database, [event.hash])]).toEqual([0, 1]);
  });
});

describe('writes to SQLite', () => {
  it('commits the writes of one turn together', async () => {
    const { database, store, stream, outsider } = await setUp();
    outsider.pragma('wal_checkpoint(TRUNCATE)');
    await Promise.all(range(1, 20).map((n) => store.log.append(stream, n - 1, [sealedEvent(n)])));
    const wal = readFileSync(`${database}-wal`);
    const [headerBytes, frameBytes] = [32, 24 + 4096];
    const frames = range(0, (wal.length - headerBytes) / frameBytes - 1);
    const commits = frames.filter((frame) => wal.readUInt32BE(headerBytes + frame * frameBytes + 4) > 0);
    expect(commits).toHaveLength(1);
  });

  it('undoes a write that fails half way, and keeps its neighbours', async () => {
    const { store, stream, outsider } = await setUp();
    outsider.exec(
      `create trigger fail before insert on events when new.type = 'Bad' begin select raise(abort, 'bad'); end`,
    );
    const outcomes = await Promise.allSettled([
      store.log.append(stream, 0, [sealedEvent(1)]),
      store.log.append(stream, 1, [sealedEvent(2), { ...sealedEvent(3), type: 'Bad' }]),
      store.log.append(stream, 0, [sealedEvent(1)]),
      store.log.append(stream, 1, [sealedEvent(2)]),
    ]);
    expect(outcomes).toMatchObject([
      { status: 'fulfilled' },
      { reason: { message: 'bad' } },
      { reason: expect.any(StreamConflict) },
      { status: 'fulfilled' },
    ]);
    expect(await store.log.read(stream, { from: 1 })).toHaveLength(2);
  });

  it('waits out a short lock, is unavailable during a long one, and then resumes', async () => {
    const { store, stream, outsider } = await setUp();
    outsider.exec('begin immediate');
    // The timer could not fire if waiting blocked the event loop.
    setTimeout(() => outsider.exec('commit'), 50);
    await store.log.append(stream, 0, [sealedEvent(1)]);

    outsider.exec('begin immediate');
    await Promise.all([
      expect(store.log.append(stream, 1, [sealedEvent(2)])).rejects.toMatchObject(unavailable),
      expect(store.ping()).rejects.toMatchObject(unavailable),
    ]);
    expect(await store.log.read(stream, { from: 1 })).toHaveLength(1);
    outsider.exec('commit');
    await store.log.append(stream, 1, [sealedEvent(2)]);
  });

  it('is unavailable to what no longer fits, serves what does, and resumes when there is room', async () => {
    const database = await SqliteDatabase.open((await freshOptions(sqlite)).database);
    onTestFinished(() => database.close());
    const insert = (bytes: number) =>
      database.commit([plainQuery(`insert into t values (zeroblob(${bytes}))`)]);
    await database.commit([plainQuery('create table t (bytes blob)')]);
    await database.read(plainQuery('pragma max_page_count = 10'));
    expect(await Promise.allSettled([insert(1), insert(100_000), insert(2)])).toMatchObject([
      { status: 'fulfilled' },
      { reason: unavailable },
      { status: 'fulfilled' },
    ]);
    await database.read(plainQuery('pragma max_page_count = 1000'));
    await insert(100_000);
    expect(await database.read(plainQuery('select count(*) as n from t'))).toEqual([{ n: 3 }]);
  });
});

describe('opening SQLite', () => {
  it('makes the folder, and a file that only its owner can read', async () => {
    const database = join(dirname((await freshOptions(sqlite)).database), 'a', 'b', 'turnlog.db');
    await open({ database });
    expect([database, `${database}-wal`].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600]);
  });

  it('makes no file for :memory:', async () => {
    await (await open({ database: ':memory:' })).ping();
    expect(existsSync(':memory:')).toBe(false);
  });

  it.each(['', 'mysql://localhost/turnlog'])('refuses "%s" as a path', async (database) => {
    await expect(openStore({ database })).rejects.toThrow(/path of a SQLite file, or a postgres/);
  });

  it('refuses a database of a newer release', async () => {
    const { database, outsider } = await setUp();
    outsider.exec('insert into turnlog_migrations values (999)');
    await expect(openStore({ database })).rejects.toThrow(/newer release.*Upgrade/);
  });

  it('says in one line why a path cannot be opened', async () => {
    const { database: text } = await freshOptions(sqlite);
    writeFileSync(text, 'This is some other file.'.repeat(100));
    for (const database of [text, dirname(text), join(text, 'below.db')]) {
      const error = await openStore({ database }).catch((reason: unknown) => reason);
      expect(error).toBeInstanceOf(StoreRefused);
      expect((error as Error).message).toMatch(new RegExp(`^Cannot open the database ${database}: .+$`));
    }
  });
});

describe('large content in a SQLite file', () => {
  const largeBytes = 1_000_000;

  it('is committed in steps, between which other appends commit', async () => {
    const { store, stream } = await setUp();
    const other = await store.directory.open('default', 'other');
    const order: string[] = [];
    await Promise.all([
      store.log.append(stream, 0, [sealedEvent(1, largeBytes)]).then(() => order.push('large')),
      (async () => {
        for (const revision of [1, 2])
          await store.log.append(other.events, revision - 1, [sealedEvent(revision)]);
        order.push('small');
      })(),
    ]);
    expect(order).toEqual(['small', 'large']);
  });

  it('is that of the writer who won, and the loser leaves none behind', async () => {
    const { store, stream, outsider } = await setUp();
    const [winner, loser] = [sealedEvent(1, largeBytes), sealedEvent(1, 2 * largeBytes)];
    const outcomes = await Promise.allSettled(
      [winner, loser].map((event) => store.log.append(stream, 0, [event])),
    );
    expect(outcomes).toMatchObject([{ status: 'fulfilled' }, { reason: expect.any(StreamConflict) }]);
    // As a retry does whose first acknowledgement was lost.
    await expect(store.log.append(stream, 0, [winner])).rejects.toThrow(StreamConflict);
    expect(asText(await store.log.readEach(stream, [1]))).toEqual(asText([winner]));
    expect(outsider.prepare('select sum(length(bytes)) from chunks').pluck().get()).toBe(largeBytes);
  });
});
