import { copyFileSync, readFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { ConversationHandle } from '#client';
import { collect } from '#contracts';
import { backupStore, copyStore, openStore } from '#store';
import { hashOf } from '../../libs/memory/src/core/log/chain.js';
import { eventFrom, eventLineSchema } from '../../libs/memory/src/audit/archive-lines.js';
import { chatter } from '../e2e/fixtures.js';
import { TestServer } from '../support/server.js';
import { type FreshStore, sqlite, type StoreKind, storeKinds } from '../support/stores.js';
import { holding, nextPrompt, reason, secret, withSecret } from './fixtures.js';

const ids = ['root', 'middle', 'leaf'];

async function fresh(kind: StoreKind) {
  const store = await kind.create();
  onTestFinished(() => store.cleanUp());
  return store;
}

async function serve(store: FreshStore) {
  const server = await TestServer.start({ store });
  onTestFinished(() => server.close());
  return { server, chats: ids.map((id) => server.client.conversation(id)) };
}

/** The root has been edited, rewound and redacted, so its forks have every kind of event that a copy can. */
async function fillFamily([root, middle]: ConversationHandle[]) {
  await withSecret(root, { turns: 40 });
  await root.editTurn({ turn: 3, messages: chatter(1, 103) });
  await root.redact({ turns: [5, 6, 7, 8], reason });
  await root.redact({ text: 'Question 9', reason });
  await root.rewind({ toTurn: 10 });
  await root.appendMessages({ messages: chatter(3, 41) });
  await root.compact({ wait: true });
  await root.forkConversation({ forkId: 'middle' });
  await middle.forkConversation({ forkId: 'leaf', toTurn: 10 });
}

const viewsOf = (chats: ConversationHandle[]) =>
  Promise.all(chats.map(async (chat) => [(await chat.getConversation()).forkedFrom, await nextPrompt(chat)]));

async function expectStillFamily(chats: ConversationHandle[], views: unknown) {
  expect(await viewsOf(chats)).toEqual(views);
  for (const chat of chats) expect(await chat.verify()).toMatchObject({ ok: true });
  await chats[2].redact({ text: secret, reason });
  expect(await holding(chats)).toEqual([false, false, false]);
  await chats[0].redact({ turns: [1], reason });
  expect(await holding(chats, 'Question 1:')).toEqual([false, false, false]);
}

describe.each(storeKinds())('a family on $name', (kind) => {
  it('stays one when its archives are imported, forks first', async () => {
    const [from, to] = [await serve(await fresh(sqlite)), await serve(await fresh(kind))];
    await fillFamily(from.chats);
    for (const index of [2, 1, 0]) {
      const lines = await collect(from.chats[index].exportConversation());
      expect(await to.chats[index].importArchive({ lines })).toMatchObject({ ok: true });
    }
    await expectStillFamily(to.chats, await viewsOf(from.chats));
  });

  it.each(['migrate', 'backup'])('stays one through %s', async (move) => {
    const [source, target] = [await fresh(kind), await fresh(sqlite)];
    const { server, chats } = await serve(source);
    await fillFamily(chats);
    const views = await viewsOf(chats);
    await server.stop();
    const store = await openStore(source.options);
    const moved =
      move === 'migrate' ? copyStore(store, target.options) : backupStore(store, target.options.database);
    await moved.finally(() => store.close());
    await expectStillFamily((await serve(target)).chats, views);
  });
});

it.each(['source', 'fork'] as const)(
  'a conversation of version 1 forks, and is redacted from its %s',
  async (name) => {
    const release = new URL('../compatibility/v1/', import.meta.url);
    const { key } = JSON.parse(readFileSync(new URL('answers.json', release), 'utf8'));
    const store = await fresh(sqlite);
    copyFileSync(new URL('turnlog.db', release), store.options.database);
    const client = (await serve(store)).server.clientWith(key);
    const chats = { source: client.conversation('ana@example.com'), fork: client.conversation('fork') };
    await chats.source.compact({ wait: true });

    const { forkedFrom } = await chats.source.forkConversation({ forkId: 'fork' });
    expect(forkedFrom?.conversationId).toBe('ana@example.com');
    for (const budget of [500, 1000, 4000])
      expect(await nextPrompt(chats.fork, { budget })).toEqual(await nextPrompt(chats.source, { budget }));
    expect(await holding(Object.values(chats), 'lighthouse')).toEqual([true, true]);
    await chats[name].redact({ text: 'lighthouse', reason });
    expect(await holding(Object.values(chats), 'lighthouse')).toEqual([false, false]);
    expect(await chats.fork.verify()).toMatchObject({ ok: true });
  },
);

it('refuses the archive of a fork that claims more turns than it has events', async () => {
  const [from, to] = [await serve(await fresh(sqlite)), await serve(await fresh(sqlite))];
  await from.chats[0].appendMessages({ messages: chatter(1) });
  await from.chats[0].forkConversation({ forkId: 'middle' });
  const lines: any[] = await collect(from.chats[1].exportConversation());
  const [before, forked, closing] = lines.slice(-3);
  const header = JSON.parse(forked.header);
  header.data.ancestors[0].turn = 2 ** 40;
  forked.header = JSON.stringify(header);
  const hash = hashOf(Buffer.from(before.hash, 'hex'), eventFrom(eventLineSchema.parse(forked)));
  forked.hash = closing.headHash = hash.toString('hex');
  await expect(to.chats[1].importArchive({ lines })).rejects.toThrow('cannot read');
});
