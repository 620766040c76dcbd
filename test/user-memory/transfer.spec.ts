import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { collect } from '#contracts';
import { backupStore, copyStore, openStore } from '#store';
import { TestServer } from '../support/server.js';
import { type FreshStore, sqlite, type StoreKind, storeKinds } from '../support/stores.js';
import { allergy, newUser, promptOf, textOf } from './fixtures.js';

async function freshOf(kind: StoreKind) {
  const fresh = await kind.create();
  onTestFinished(() => fresh.cleanUp());
  return fresh;
}

async function serve(store: FreshStore) {
  const server = await TestServer.start({ store });
  onTestFinished(() => server.stop());
  return server;
}

/** A user with a memory that was said, one corrected, one forgotten, and a recorded prompt that carried them. */
async function remembered(server: TestServer) {
  const ana = newUser(() => server);
  const source = await ana.says(`${allergy} I live in Lisbon. My dog is called Rex.`);
  const [dog, home] = await ana.memories();
  await ana.forgets(dog.memoryId);
  await ana.asserts('Lives in Braga', { supersedes: home.memoryId });
  const going = await ana.opens();
  const { receipt, messages } = await promptOf(going);
  const memories = await ana.memories();
  const { userId } = ana;

  async function expectAllOn(other: TestServer) {
    const there = newUser(() => other, userId);
    expect(await there.memories()).toEqual(memories);
    const replayed = await other.client
      .conversation(going.conversationId)
      .getReceipt({ receiptId: receipt.receiptId! });
    expect(replayed).toMatchObject({ messages, receipt, exact: true });
    const text = await textOf(await there.opens());
    expect(text).toMatch(/peanuts.*Braga/s);
    expect(text).not.toMatch(/Rex|Lisbon/);
    const carried = other.client.all('listMemoryReceipts', { userId, memoryId: memories[0].memoryId });
    expect(await collect(carried)).toHaveLength(2);
  }
  return { userId, conversations: [source, going], expectAllOn };
}

describe.each(storeKinds())('user memory on $name', (kind) => {
  it('comes whole through a backup, and through a migration of that backup', async () => {
    const server = await serve(await freshOf(kind));
    const { expectAllOn } = await remembered(server);
    const [backup, migrated] = [await freshOf(sqlite), await freshOf(kind)];
    const from = await openStore(server.store.options);
    await backupStore(from, backup.options.database).finally(() => from.close());
    const restored = await openStore(backup.options);
    await copyStore(restored, migrated.options).finally(() => restored.close());
    for (const store of [backup, migrated]) await expectAllOn(await serve(store));
  });

  it('comes whole through archives, into streams with other ids', async () => {
    const [server, other] = [await serve(await freshOf(kind)), await serve(await freshOf(kind))];
    const { userId, conversations, expectAllOn } = await remembered(server);
    await newUser(() => other).says('I am a stranger, and I am allergic to eggs.');
    const move = async (from: string, to = from) => {
      const { text: body } = await server.request('GET', `${from}/export`);
      return other.request('POST', `${to}/import`, {
        body,
        headers: { 'content-type': 'application/x-ndjson' },
      });
    };
    const logPath = `/v1/users/${userId}/memories`;
    for (const path of [
      logPath,
      ...conversations.map(({ conversationId }) => `/v1/conversations/${conversationId}`).reverse(),
    ])
      expect((await move(path)).body).toMatchObject({ ok: true });
    await expectAllOn(other);

    const { conversationId } = conversations[0];
    expect((await move(logPath, `/v1/conversations/${userId}`)).body.detail).toMatch(
      /is of a user's memories/,
    );
    expect(
      (await move(`/v1/conversations/${conversationId}`, `/v1/users/${conversationId}/memories`)).body.detail,
    ).toMatch(/is a conversation's/);
    expect((await move(logPath, '/v1/users/bo/memories')).body).toMatchObject({ path: 'userId' });
  });
});

it('loses a redacted assertion again when the erasures are applied to a restored backup', async () => {
  const [server, backup] = [await serve(await freshOf(sqlite)), await freshOf(sqlite)];
  const { userId } = await remembered(server);
  const from = await openStore(server.store.options);
  await backupStore(from, backup.options.database).finally(() => from.close());
  await server.client.redactUser({ userId, text: 'Braga', reason: 'It is private.' });
  const { text: body } = await server.request('GET', '/v1/erasures');

  const restored = await serve(backup);
  await restored.request('POST', '/v1/erasures', {
    body,
    headers: { 'content-type': 'application/x-ndjson' },
  });
  const exported = JSON.stringify(await restored.client.exportUser({ userId }));
  expect([exported.includes('Braga'), exported.includes('peanuts')]).toEqual([false, true]);
});

it("is in the first page of a user's export, with what was asserted and forgotten", async () => {
  const server = await serve(await freshOf(sqlite));
  const { userId } = await remembered(server);
  const first = await server.client.exportUser({ userId, limit: 1 });
  expect(first.memories!.map(({ text }) => text)).toEqual(['Lives in Braga', 'I live in Lisbon.', allergy]);
  expect(first.memoryEvents!.map(({ type }) => type)).toEqual([
    'ConversationStarted',
    'MemoryForgotten',
    'MemoryAsserted',
  ]);
  expect(await server.client.exportUser({ userId, cursor: first.nextCursor })).not.toHaveProperty('memories');
  expect((await server.client.listConversations()).conversations).toHaveLength(2);
});

it('can be turned on for a conversation that the first release stored', async () => {
  const release = join(import.meta.dirname, '../compatibility/v1');
  const store = await freshOf(sqlite);
  copyFileSync(join(release, 'turnlog.db'), store.options.database);
  const server = await serve(store);
  const client = server.clientWith(JSON.parse(readFileSync(join(release, 'answers.json'), 'utf8')).key);
  const ana = newUser(() => ({ client }), 'ana');
  expect(await textOf(await ana.opens(), { query: 'lighthouse' })).not.toContain('lighthouse');

  const conversationId = 'ana@example.com';
  await client.putSettings({ userMemory: true });
  await ana.asserts('Production needs approval.', { conversationId });
  const text = await textOf(await ana.opens(), { query: 'Is the lighthouse lit? And the door code?' });
  expect(text).toMatch(/User: .*Production needs approval\..*Is the lighthouse up\?/s);
  expect(text).not.toContain('9911');
  expect(await client.verify({ conversationId })).toMatchObject({ ok: true });
});
