import { expect, it, vi } from 'vitest';
import { TurnlogError } from '#contracts';
import type { Store } from '#store';
import { assistant, user } from '../e2e/fixtures.js';
import { soon, startInstance } from '../faults/fixtures.js';
import { freshStore } from '../store/fixtures.js';
import { sqlite } from '../support/stores.js';
import { allergy, reason } from './fixtures.js';

const dog = 'My dog is called Rex.';
const userId = 'ana';

/** Ana's conversation `told` has two memories, in turns 1 and 2, and her conversation `going` has none. */
async function start() {
  const store = await freshStore(sqlite);
  const instance = await startInstance(store, { workers: 0 });
  const [told, going] = [instance.chat('told'), instance.chat('going')];
  await instance.call('putSettings', { userMemory: true });
  await told.append([user(dog), assistant('Noted.'), user(allergy)], { userId });
  await going.append([user('What should I cook tonight?')], { userId });
  const prompt = async () => JSON.stringify((await going.call('buildContext', { budget: 2000 })).messages);
  return { store, instance, told, going, prompt };
}

/** Runs something once, just before the catalog next counts the conversations of a user. */
function whileCatalogIsRead({ projections }: Store, run: () => Promise<unknown>) {
  const count = projections.countOfUser.bind(projections);
  return vi.spyOn(projections, 'countOfUser').mockImplementationOnce(async (key) => {
    await run();
    return count(key);
  });
}

it.each([{ userId: 'ben' }, { userId: null }, { settings: { userMemory: false } }])(
  'lends nothing to a conversation that gets %o while its prompt is built',
  async (change) => {
    const { store, going, prompt } = await start();
    const raced = whileCatalogIsRead(store, () => going.call('putConversation', change));
    expect(await prompt()).not.toContain(allergy);
    expect(raced).toHaveBeenCalled();
  },
);

it('lists the memories that are left, where an erasure comes while they are read', async () => {
  const { store, instance, told } = await start();
  const resets = store.projections.resets.bind(store.projections);
  // The list asks for the resets once more when it has read the conversations.
  whileCatalogIsRead(store, async () => {
    vi.spyOn(store.projections, 'resets').mockImplementationOnce(async () => {
      await told.call('redact', { turns: [1], reason });
      return resets();
    });
  });
  const { memories } = await instance.call('listMemories', { userId });
  expect(memories).toMatchObject([{ text: allergy }]);
});

it("lists the rest of a user's conversations, where one is deleted while it is read", async () => {
  const { store, instance, going } = await start();
  await instance.call('listConversations');
  const get = store.records.get.bind(store.records);
  // The view of the newest conversation begins with its tenant's settings.
  vi.spyOn(store.records, 'get').mockImplementationOnce(async (kind, id) => {
    await going.call('deleteConversation');
    return get(kind, id);
  });
  const { conversations } = await instance.call('listConversations', { userId });
  expect(conversations).toMatchObject([{ conversationId: 'told' }]);
});

it("searches the rest of a user's conversations, where one is deleted while it is read", async () => {
  const { store, instance, going } = await start();
  await instance.call('listConversations');
  const other = await startInstance(store, { workers: 0 });
  const read = store.keys.read.bind(store.keys);
  // The other instance has no text yet, and reads the newest conversation first.
  vi.spyOn(store.keys, 'read').mockImplementationOnce(async (stream, revisions) => {
    await going.call('deleteConversation');
    return read(stream, revisions);
  });
  const { hits } = await other.call('searchUser', { userId, query: 'peanuts' });
  expect(hits[0]).toMatchObject({ conversationId: 'told', turn: 2 });
});

it('keeps an assertion in a block that is chosen while another is redacted', async () => {
  const { store, instance, prompt } = await start();
  for (const text of ['Has the gold plan', 'Lives at Quill Street'])
    await instance.call('addMemory', { userId, text });
  whileCatalogIsRead(store, () => instance.call('redactUser', { userId, text: 'Quill', reason }));
  const text = await prompt();
  expect(text).toContain('Has the gold plan');
  expect(text).not.toContain('Quill');
});

/** Runs something once, just before the store takes the next append that has an event of this type. */
function beforeAppendOf({ log }: Store, type: string, run: () => Promise<unknown>) {
  const append = log.append.bind(log);
  const spy = vi.spyOn(log, 'append').mockImplementation(async (stream, revision, events) => {
    if (events.some((event) => event.type === type)) {
      spy.mockRestore();
      await run();
    }
    return append(stream, revision, events);
  });
}

it("erases a fork that is made after the user's conversations were listed, and not another user's", async () => {
  const { store, instance, told } = await start();
  await told.call('forkConversation', { forkId: 'given' });
  await instance.chat('given').call('putConversation', { userId: 'ben' });
  beforeAppendOf(store, 'ConversationDeleted', () => told.call('forkConversation', { forkId: 'late' }));
  expect(await instance.call('deleteUser', { userId })).toMatchObject({ status: 'succeeded' });
  expect((await instance.call('listConversations')).conversations).toMatchObject([
    { conversationId: 'given' },
  ]);
});

it('erases such a fork on another instance, after a failure that follows the deletion of its source', async () => {
  const { store, instance, told } = await start();
  const list = store.records.list.bind(store.records);
  beforeAppendOf(store, 'ConversationDeleted', async () => {
    await told.call('forkConversation', { forkId: 'late' });
    const spy = vi.spyOn(store.records, 'list').mockImplementation(async (kind) => {
      const members = await list(kind);
      if (!kind.startsWith('family') || members.length === 0) return members;
      spy.mockRestore();
      throw new TurnlogError('store_unavailable', 'Down.');
    });
  });
  expect(await instance.call('deleteUser', { userId })).toMatchObject({ status: 'running' });
  await instance.stop();
  const next = await startInstance(store);
  await expect.poll(async () => (await next.call('listConversations')).conversations, soon).toEqual([]);
});

it('writes no fork that read its source before the erasure of its user', async () => {
  const { store, instance, told } = await start();
  const other = await startInstance(store, { workers: 0 });
  beforeAppendOf(store, 'ConversationForked', () => other.call('deleteUser', { userId }));
  await expect(told.call('forkConversation', { forkId: 'late' })).rejects.toMatchObject({
    code: 'not_found',
  });
  expect((await instance.call('listConversations')).conversations).toEqual([]);
});
