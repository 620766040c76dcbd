import Sqlite from 'better-sqlite3';
import { expect, it, onTestFinished } from 'vitest';
import { defaultTenant } from '#memory';
import { chatter, user } from '../e2e/fixtures.js';
import { freshOptions, keysOnDisk, open, range, unavailable } from '../store/fixtures.js';
import { sqlite } from '../support/stores.js';
import { soon, startInstance } from './fixtures.js';

/** Three conversations of one user, and a reader such as a backup is. */
async function withOpenReader() {
  const { database } = await freshOptions(sqlite);
  const store = await open({ database });
  const instance = await startInstance(store, { workers: 1 });
  const keys: Buffer[] = [];
  for (const n of range(1, 3)) {
    await instance.chat(`chat-${n}`).append([user('A secret.')], { userId: 'ada' });
    const { events } = (await store.directory.find(defaultTenant, `chat-${n}`))!;
    const { revision } = (await store.log.readLast(events))!;
    keys.push(...(await store.keys.read(events, [revision])).get(revision)!);
  }
  const reader = new Sqlite(database, { readonly: true });
  onTestFinished(() => void reader.close());
  reader.exec('begin; select count(*) from keys');
  return { store, instance, reader, database, secretsOnDisk: () => keysOnDisk(database, keys) };
}

it('serves lists, searches, summaries and expiries while a reader holds up erasures', async () => {
  const { instance, reader, secretsOnDisk } = await withOpenReader();
  const redact = () => instance.chat('chat-1').call('redact', { turns: [1], reason: 'Asked.' });
  const remove = () => instance.chat('chat-2').call('deleteConversation');
  const refused = { reason: { ...unavailable, message: expect.stringContaining('such as a backup') } };
  // The second time there is nothing left to record, and still nothing to acknowledge.
  for (const _attempt of range(1, 2))
    expect(await Promise.allSettled([redact(), remove()])).toMatchObject([refused, refused]);

  await instance.chat('chat-3').configure({ retention: { maxAgeSeconds: 1 } });
  await expect.poll(instance.chat('chat-3').readableTurns, soon).toEqual([]);
  await instance.chat('new').append(chatter(20), { userId: 'bob' });
  expect((await instance.call('listConversations')).conversations).toHaveLength(3);
  expect((await instance.call('searchUser', { userId: 'bob', query: 'bees' })).hits).not.toEqual([]);
  await expect.poll(instance.chat('new').summaries, soon).toHaveLength(1);

  expect(secretsOnDisk()).toBe(3);
  reader.exec('commit');
  await expect.poll(secretsOnDisk, soon).toBe(0);
});

it('claims no erasure for a call that recorded none, and acknowledges none before the keys are gone', async () => {
  const { instance, reader, secretsOnDisk } = await withOpenReader();
  const remove = (id: string) => instance.chat(id).call('deleteConversation');
  await expect(remove('unknown')).rejects.toMatchObject({ code: 'not_found' });
  const first = remove('chat-1').catch((error: unknown) => error);
  await expect.poll(async () => (await instance.call('listConversations')).conversations).toHaveLength(2);

  const calls = [
    remove('chat-1'),
    remove('unknown'),
    instance.chat('chat-2').call('redact', { text: 'never said', reason: 'Asked.' }),
  ];
  const refusal = (message: RegExp) => ({
    reason: { ...unavailable, message: expect.stringMatching(message) },
  });
  const absent = refusal(/^There is no such conversation\. If it was deleted.*such as a backup/);
  expect(await Promise.allSettled(calls)).toMatchObject([
    absent,
    absent,
    refusal(/^Destroyed keys.*Anything that this call erased/),
  ]);
  expect(await first).toMatchObject(unavailable);

  reader.exec('commit');
  await expect(remove('chat-1')).rejects.toMatchObject({ code: 'not_found' });
  expect(secretsOnDisk()).toBe(2);
});

it("deletes all of a user's conversations at once, and succeeds when their keys have left the file", async () => {
  const { store, instance, reader, database, secretsOnDisk } = await withOpenReader();
  const { erasureId, status } = await instance.call('deleteUser', { userId: 'ada' });
  expect([status, (await instance.call('listConversations')).conversations]).toEqual(['running', []]);
  await instance.stop();
  await store.close();

  reader.exec('commit');
  expect(secretsOnDisk()).toBe(3);
  const restarted = await startInstance(await open({ database }));
  await expect
    .poll(() => restarted.call('getErasure', { erasureId }), soon)
    .toMatchObject({ status: 'succeeded' });
  expect(secretsOnDisk()).toBe(0);
});
