import { setImmediate as nextTick } from 'node:timers/promises';
import { expect, it, onTestFinished, vi } from 'vitest';
import { scopes } from '#contracts';
import { defaultTenant } from '#memory';
import { user } from '../e2e/fixtures.js';
import { freshStore, range } from '../store/fixtures.js';
import { sqlite } from '../support/stores.js';
import { SettableClock, soon, startInstance } from './fixtures.js';

/** A follower's poll never comes, so only a hint wakes it. Its short pauses take no time. */
class ClockWithoutPolls extends SettableClock {
  override async sleep(_ms: number, signal?: AbortSignal) {
    if (!signal || signal.aborted) return undefined;
    return new Promise<undefined>((resolve) => signal.addEventListener('abort', () => resolve(undefined)));
  }
}

it('wakes only the followers of the conversation that was appended to', async () => {
  const store = await freshStore(sqlite);
  const instance = await startInstance(store, { workers: 0, clock: new ClockWithoutPolls() });
  const leaving = new AbortController();
  onTestFinished(() => leaving.abort());
  const context = { caller: { tenant: defaultTenant, actor: 'test', scopes }, signal: leaving.signal };
  const nextEvents = [];
  for (const n of range(1, 10)) {
    const conversationId = `chat-${n}`;
    await instance.chat(conversationId).append([user('Hello.')]);
    const events = await instance.memory.execute(
      'followEvents',
      { conversationId, fromRevision: 3 },
      context,
    );
    nextEvents.push(events[Symbol.asyncIterator]().next());
  }
  await nextTick();
  await nextTick();

  const reads = vi.spyOn(store.log, 'read');
  await instance.chat('chat-1').append([user('Again.')]);
  expect((await nextEvents[0]).value).toMatchObject({ revision: 3 });
  expect(new Set(reads.mock.calls.map(([stream]) => stream.id)).size).toBe(1);
});

it('leaves the projections to an instance that keeps them moving, and takes over when that one stops', async () => {
  const store = await freshStore(sqlite);
  const leader = await startInstance(store, { workers: 0 });
  const lead = async () => {
    await leader.chat('chat').append([user('Hello.')]);
    await leader.call('listConversations');
  };
  const isProjected = async () => (await store.projections.checkpoint()) === (await store.log.end());
  await lead();

  // Before each look of the other instance, the leader projects a batch and leaves one more event in the log.
  let [isLeading, looks, commits] = [true, 0, 0];
  const projections = {
    ...store.projections,
    async checkpoint() {
      if (isLeading && looks++ > 0) {
        await lead();
        await leader.chat('chat').append([user('More.')]);
      }
      return store.projections.checkpoint();
    },
    advance: ((...batch) => (
      commits++,
      store.projections.advance(...batch)
    )) as typeof store.projections.advance,
  };
  await startInstance({ ...store, projections });
  await expect.poll(() => looks, soon).toBeGreaterThan(2);
  expect(commits).toBe(0);

  isLeading = false;
  await expect.poll(() => commits, soon).toBeGreaterThan(0);
  await expect.poll(isProjected, soon).toBe(true);
});
