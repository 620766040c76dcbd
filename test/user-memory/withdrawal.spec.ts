import { existsSync, readFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import type { ConversationHandle } from '#client';
import { collect, redactionMark } from '#contracts';
import { openStore, type Store } from '#store';
import { assistant, chatter, user } from '../e2e/fixtures.js';
import { dayMs, SettableClock, soon, startInstance } from '../faults/fixtures.js';
import { freshOptions } from '../store/fixtures.js';
import { TestServer } from '../support/server.js';
import { sqlite, storeKinds } from '../support/stores.js';
import { allergy, newUser, promptOf, reason, textOf } from './fixtures.js';

type Someone = ReturnType<typeof newUser>;
type Change = (source: ConversationHandle, ana: Someone, server: TestServer) => Promise<unknown>;

const erasures: Record<string, Change> = {
  'a redaction of the text': (source) => source.redact({ reason, text: 'peanuts' }),
  'a redaction of the turn': (source) => source.redact({ reason, turns: [2] }),
  'a deletion': (source) => source.deleteConversation(),
};
const changes: Record<string, Change> = {
  'an edit': (source) => source.editTurn({ turn: 2, messages: [user('Never mind.')] }),
  'a rewind': (source) => source.rewind({ toTurn: 1 }),
  'turning user memory off': (source) => source.putConversation({ settings: { userMemory: false } }),
  'a change of user': (source) => source.putConversation({ userId: 'someone-else' }),
  ...erasures,
};

const told = [...chatter(1), user(allergy), assistant('I will keep peanuts out.')];

describe.each(storeKinds())('with the projections stopped, on $name', (kind) => {
  const servers: TestServer[] = [];
  const stores: Store[] = [];
  let fresh: Awaited<ReturnType<typeof kind.create>>;
  beforeAll(async () => {
    fresh = await kind.create();
    for (const _ of ['writer', 'reader']) {
      const store = await openStore(fresh.options);
      stores.push(store);
      servers.push(await TestServer.start({ store: fresh, memory: { store, workers: 0 } }));
    }
  });
  afterEach(() => void vi.restoreAllMocks());
  afterAll(async () => {
    for (const each of [...servers, ...stores]) await each.close();
    await fresh.cleanUp();
  });

  function stopProjections() {
    for (const { projections } of stores)
      vi.spyOn(projections, 'advance').mockRejectedValue(new Error('Stopped.'));
  }

  /** A conversation on the reader whose prompt has just carried what the writer was told. */
  async function borrowed() {
    const ana = newUser(() => servers[0]);
    const onReader = newUser(() => servers[1], ana.userId);
    await ana.says('I live in Lisbon.');
    const source = await ana.start(told);
    const going = await onReader.opens();
    const carried = await promptOf(going, { query: 'peanuts' });
    expect(carried.block).toContain(allergy);
    expect(carried.text).toContain('I will keep peanuts out.');
    return { ana, onReader, source, going, carried };
  }

  it.each(Object.entries(changes))(
    '%s takes the text out of every prompt on another instance',
    async (name, change) => {
      const { ana, onReader, source, going, carried } = await borrowed();
      stopProjections();
      // Erasing turns also masks their quotes in other conversations, for which it needs the catalog.
      await change(source, ana, servers[0]).catch((error) => {
        if (!/The turns are erased in this conversation/.test(error.message)) throw error;
      });
      for (const chat of [going, await onReader.opens(), await ana.opens()]) {
        for (const query of ['peanuts', undefined]) {
          const text = await textOf(chat, { query });
          expect(text).not.toContain('peanuts');
          expect(text).toContain('Lisbon');
        }
      }

      const replayed = await going.getReceipt({ receiptId: carried.receipt.receiptId! });
      const json = JSON.stringify(replayed);
      const isErased = name in erasures;
      expect([replayed.exact, json.includes('peanuts'), json.includes(redactionMark)]).toEqual([
        !isErased,
        !isErased,
        isErased,
      ]);
      vi.restoreAllMocks();
      expect(await onReader.texts()).toEqual(['I live in Lisbon.']);
    },
  );

  it('a memory that was forgotten, or asserted and redacted, is in no prompt on another instance', async () => {
    const { ana, going } = await borrowed();
    await ana.asserts('Locker code QX-5521');
    expect(await textOf(going)).toContain('QX-5521');
    await ana.forgets((await ana.memories()).find(({ text }) => text === allergy)!.memoryId);
    await servers[0].client.redactUser({ userId: ana.userId, text: 'QX-5521', reason });
    stopProjections();
    expect(await textOf(going, { query: 'peanuts locker' })).not.toMatch(/peanuts|QX-5521/);
  });

  it('a prompt says that its memories may lag, and has them once the projections run', async () => {
    const ana = newUser(() => servers[0]);
    stopProjections();
    await ana.says(allergy);
    const going = await ana.opens();
    expect((await promptOf(going)).receipt.adjustments).toEqual([{ kind: 'memory_lagging', count: 1 }]);
    vi.restoreAllMocks();
    const { block, receipt } = await promptOf(going);
    expect([block.includes(allergy), receipt.adjustments]).toEqual([true, []]);
  });

  it("a user's erasure takes their assertions, and leaves other users alone", async () => {
    const { ana, onReader } = await borrowed();
    const bo = newUser(() => servers[1]);
    for (const each of [ana, bo]) await each.asserts('Has the gold plan');
    expect(await onReader.texts()).toContain('Has the gold plan');
    expect(await servers[0].client.deleteUser({ userId: ana.userId })).toMatchObject({
      status: 'succeeded',
      conversations: 3,
    });
    stopProjections();
    expect(await textOf(await onReader.opens('Hello?'), { query: 'peanuts gold' })).toBe('Hello?');
    vi.restoreAllMocks();
    const exported = await servers[1].client.exportUser({ userId: ana.userId });
    expect(Object.keys(exported)).toEqual(['userId', 'conversations']);
    expect(await bo.texts()).toEqual(['Has the gold plan']);
  });
});

describe.each(storeKinds())('on $name', (kind) => {
  async function start(clock = new SettableClock(), workers = 0) {
    const store = await openStore(await freshOptions(kind));
    onTestFinished(() => store.close());
    return { store, ...(await startInstance(store, { clock, workers })) };
  }

  it('no memory crosses users or tenants', async () => {
    const { tenant } = await start();
    const promptIn = async (name: string, userId: string, conversationId: string) => {
      const chat = tenant(name).chat(conversationId);
      await chat.append([user('Hello?')], { userId });
      return JSON.stringify(
        (await chat.call('buildContext', { budget: 900, query: 'peanuts gold' })).messages,
      );
    };
    for (const name of ['one', 'two']) await tenant(name).call('putSettings', { userMemory: true });
    await tenant('one').chat('told').append(told, { userId: 'ana' });
    const { memoryId } = await tenant('one').call('addMemory', { userId: 'ana', text: 'Has the gold plan' });

    expect(await promptIn('one', 'ana', 'ana')).toMatch(/peanuts.*gold/);
    expect(await promptIn('one', 'bo', 'bo')).not.toMatch(/peanuts|gold/);
    expect(await promptIn('two', 'ana', 'told')).not.toMatch(/peanuts|gold/);
    for (const [name, userId] of [
      ['one', 'bo'],
      ['two', 'ana'],
    ])
      await expect(tenant(name).call('forgetMemory', { userId, memoryId })).rejects.toMatchObject({
        code: 'not_found',
      });

    await tenant('one').chat('ana').configure({ userMemory: true });
    await tenant('one').call('putSettings', { userMemory: false });
    expect(await promptIn('one', 'ana', 'ana')).not.toContain('peanuts');
  });

  it('an expired turn is in no prompt on an instance that runs no projections', async () => {
    const clock = new SettableClock();
    const { store, tenant } = await start(clock, 2);
    const stale = { ...store.projections };
    const reader = await startInstance({ ...store, projections: stale }, { workers: 0 });
    const [source, going] = [tenant('one').chat('told'), reader.tenant('one').chat('going')];
    await tenant('one').call('putSettings', { userMemory: true });
    await source.configure({ retention: { maxAgeSeconds: 86_400 } });
    await source.append(told, { userId: 'ana' });
    await going.append([user('Hello?')], { userId: 'ana' });
    const prompt = async () => JSON.stringify((await going.call('buildContext', { budget: 900 })).messages);
    expect(await prompt()).toContain('peanuts');

    stale.changesOfUser = async () => [];
    clock.aheadMs = 3 * dayMs;
    await expect.poll(() => source.readableTurns(), soon).toEqual([]);
    expect(await prompt()).not.toContain('peanuts');
  });
});

const ofUser: Record<string, Change> = {
  "a user's redaction": (_, { userId }, { client }) => client.redactUser({ userId, text: 'peanuts', reason }),
  "a user's erasure": (_, { userId }, { client }) => client.deleteUser({ userId }),
};

it.each(Object.entries({ ...erasures, ...ofUser }))(
  'after %s, the text is in no answer, and the keys of its indexes in no byte of SQLite',
  async (name, erase) => {
    const clock = new SettableClock();
    const server = await TestServer.start({ store: sqlite, memory: { clock, workers: 0 } });
    const path = server.store.options.database;
    const database = new Database(path);
    onTestFinished(() => server.close().finally(() => database.close()));
    const fileBytes = () =>
      Buffer.concat(
        [path, `${path}-wal`].filter((file) => existsSync(file)).map((file) => readFileSync(file)),
      );
    const ana = newUser(() => server);
    const source = await ana.start(told);
    clock.aheadMs = dayMs;
    if (name in ofUser) await ana.asserts('Carries an EpiPen for peanuts');
    const going = await ana.opens();
    expect(await textOf(going, { query: 'peanuts' })).toContain('peanuts');
    const indexKeys = database.prepare('select key from keys where stream_id < 0').pluck().all() as Buffer[];
    expect(indexKeys).toHaveLength(2);
    expect(fileBytes().includes('peanuts')).toBe(false);

    await erase(source, ana, server);
    expect(indexKeys.filter((key) => fileBytes().includes(key))).toEqual([]);
    const { userId } = ana;
    const receipts = await collect(going.all('listReceipts')).catch(() => []);
    const answers = [
      await ana.memories(),
      await server.client.exportUser({ userId }),
      await server.client.searchUser({ userId, query: 'allergic' }),
      await textOf(await ana.opens(), { query: 'allergic' }),
      ...(await Promise.all(receipts.map(({ receiptId }) => going.getReceipt({ receiptId: receiptId! })))),
    ];
    expect(JSON.stringify(answers)).not.toContain('peanuts');
  },
);
