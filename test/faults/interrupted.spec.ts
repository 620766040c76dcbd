import { expect, it, onTestFinished, vi } from 'vitest';
import { TurnlogError } from '#contracts';
import { defaultTenant, type MemoryOperation, openMemory } from '#memory';
import { openStore } from '#store';
import { createSummarizer } from '#summarizer';
import { user } from '../e2e/fixtures.js';
import { freshStore } from '../store/fixtures.js';
import { sqlite } from '../support/stores.js';
import { soon, startInstance } from './fixtures.js';

const conversationId = 'chat';
const caller = {
  tenant: defaultTenant,
  actor: 'test',
  scopes: ['read', 'write', 'repair', 'erase'],
} as const;

/** With no background loops, nothing finishes what a request has left undone. */
async function withoutBackground() {
  const store = await openStore({ database: ':memory:' });
  const opened = await openMemory({
    store,
    summarizer: createSummarizer({ kind: 'extractive' }),
    workers: 0,
  });
  onTestFinished(() => opened.close().finally(() => store.close()));
  const execute = (operation: MemoryOperation, fields: Record<string, unknown>): Promise<any> =>
    opened.memory.execute(operation, fields, { caller });
  return { store, execute, streams: await store.directory.open(defaultTenant, conversationId) };
}

it('acknowledges a redaction only once the keys of an earlier attempt are gone too', async () => {
  const { store, execute, streams } = await withoutBackground();
  const redaction = { conversationId, text: 'QX-55', reason: 'The user asked.' };
  await execute('appendMessages', { conversationId, messages: [user('The code is QX-55.')] });
  vi.spyOn(store.keys, 'destroy').mockRejectedValueOnce(new TurnlogError('store_unavailable', 'Down.'));
  await expect(execute('redact', redaction)).rejects.toMatchObject({ code: 'store_unavailable' });
  expect((await store.keys.read(streams.events, [2])).size).toBe(1);

  await execute('appendMessages', { conversationId, messages: [user('Again: QX-55.')] });
  expect(await execute('redact', redaction)).toMatchObject({ redactedTurns: [2] });
  expect((await store.keys.read(streams.events, [2])).size).toBe(0);
});

it("erases a user's conversations although the projections are dropped while they are looked up", async () => {
  const { store, execute } = await withoutBackground();
  await execute('appendMessages', { conversationId, userId: 'ada', messages: [user('Hello.')] });
  const { projections } = store;
  vi.spyOn(projections, 'conversations').mockImplementationOnce(async (query) => {
    await projections.reset();
    return projections.conversations(query);
  });
  expect(await execute('deleteUser', { userId: 'ada' })).toMatchObject({ status: 'succeeded', erased: 1 });
});

it("resumes one tenant's erasure although another's keeps failing", async () => {
  const store = await freshStore(sqlite);
  const before = await startInstance(store, { workers: 0 });
  const jobs = [];
  for (const name of ['one', 'two']) {
    await before
      .tenant(name)
      .chat(conversationId)
      .append([user('Hello.')], { userId: 'ada' });
    const appending = vi.spyOn(store.log, 'append').mockRejectedValue(new Error('Damaged.'));
    jobs.push({ name, ...(await before.tenant(name).call('deleteUser', { userId: 'ada' })) });
    appending.mockRestore();
  }
  const [stuck, other] = jobs.toSorted((a, b) => (a.erasureId < b.erasureId ? -1 : 1));
  const { events } = (await store.directory.find(stuck.name, conversationId))!;
  const append = store.log.append.bind(store.log);
  vi.spyOn(store.log, 'append').mockImplementation((stream, ...rest) =>
    stream.id === events.id ? Promise.reject(new Error('Damaged.')) : append(stream, ...rest),
  );

  const after = (await startInstance(store)).tenant(other.name);
  await expect
    .poll(() => after.call('getErasure', { erasureId: other.erasureId }), soon)
    .toMatchObject({ status: 'succeeded', erased: 1 });
});
