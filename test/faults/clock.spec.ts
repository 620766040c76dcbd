import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { collect, scopes } from '#contracts';
import { defaultTenant, type MemoryOptions } from '#memory';
import { copyStore } from '#store';
import { SummarizerFailure } from '#summarizer';
import { chatter, user } from '../e2e/fixtures.js';
import { freshOptions, freshStore, open, range } from '../store/fixtures.js';
import { TestServer } from '../support/server.js';
import { sqlite, storeKinds } from '../support/stores.js';
import { dayMs, SettableClock, soon, startInstance, summarizerThat } from './fixtures.js';

async function setUp(options: Partial<MemoryOptions> = {}, kind = sqlite) {
  const [store, clock] = [await freshStore(kind), new SettableClock()];
  const instance = await startInstance(store, { clock, ...options });
  async function whileAhead(aheadMs: number, work: () => Promise<unknown>) {
    clock.aheadMs = aheadMs;
    await work();
    clock.aheadMs = 0;
  }
  return { store, clock, instance, chat: instance.chat('chat'), whileAhead };
}

describe.each(storeKinds())('after a clock was a day ahead, on $name', (kind) => {
  it("erases a user's conversation that lies behind a burst of events with the wrong time", async () => {
    const { instance, chat, whileAhead } = await setUp({ workers: 0 }, kind);
    await whileAhead(dayMs, () => chat.append([user('From tomorrow.')]));
    await chat.append(chatter(300));
    await instance.chat('other').append([user('Forget me.')], { userId: 'ada' });
    expect(await instance.call('deleteUser', { userId: 'ada' })).toMatchObject({
      status: 'succeeded',
      conversations: 1,
    });
  });

  it('goes on summarizing and expiring turns', async () => {
    const { chat, whileAhead } = await setUp({}, kind);
    await whileAhead(dayMs, () => chat.append([user('From tomorrow.')]));
    await chat.append(chatter(20, 2));
    await expect.poll(chat.summaries, soon).toHaveLength(1);
    await chat.configure({ retention: { maxAgeSeconds: 1 } });
    await expect.poll(chat.readableTurns, soon).toEqual([]);
  });
});

it('expires a turn whose expiry was scheduled by the wrong clock, with no further request', async () => {
  const { store, chat, whileAhead } = await setUp();
  const released = vi.spyOn(store.dueWork, 'release');
  await whileAhead(dayMs, async () => {
    await chat.configure({ retention: { maxAgeSeconds: 2 } });
    await chat.append([user('From tomorrow.')]);
    await expect.poll(() => released.mock.lastCall?.[1].dueAt, soon).toBeGreaterThan(Date.now() + dayMs);
  });
  await expect.poll(chat.readableTurns, soon).toEqual([]);
});

it('keeps the turns if the clock is corrected while their expiry is being decided', async () => {
  const { store, clock, chat } = await setUp({ workers: 0 });
  await chat.configure({ retention: { maxAgeSeconds: 3600 } });
  await chat.append(chatter(2));
  const { receipts } = (await store.directory.find(defaultTenant, 'chat'))!;
  const read = store.log.read.bind(store.log);
  // An expiry reads the receipts once it has chosen its turns.
  vi.spyOn(store.log, 'read').mockImplementation((stream, range) => {
    if (stream.id === receipts.id) clock.aheadMs = 0;
    return read(stream, range);
  });
  clock.aheadMs = dayMs;
  await chat.call('compact', { wait: true });
  expect(clock.aheadMs).toBe(0);
  expect(await chat.readableTurns()).toEqual([1, 2]);
});

it('does not wait a day for the expiry after one that the wrong clock made', async () => {
  const { chat, whileAhead } = await setUp();
  await whileAhead(dayMs, async () => {
    await chat.configure({ retention: { maxTurns: 2 } });
    await chat.append(chatter(3));
    await expect.poll(chat.readableTurns, soon).toEqual([2, 3]);
  });
  await chat.append(chatter(1, 4));
  await expect.poll(chat.readableTurns, soon).toEqual([3, 4]);
});

it.each([dayMs, 10 * 60_000])('retries a summary that failed while the clock was %i ms ahead', async (ms) => {
  const summarizer = summarizerThat(() => {
    if (clock.aheadMs > 0) throw new SummarizerFailure('unavailable', 'Down.');
  });
  const { clock, chat, whileAhead } = await setUp({ summarizer });
  await whileAhead(ms, async () => {
    await chat.append(chatter(20));
    await expect.poll(async () => (await chat.call('getConversation')).failures, soon).toHaveLength(1);
  });
  await expect.poll(chat.summaries, soon).toHaveLength(1);
});

it('still backs off from a failing summarizer in a conversation whose times are ahead', async () => {
  const summarizer = summarizerThat(() => {
    throw new SummarizerFailure('rate_limited', 'Later.', { retryAfterMs: 120_000 });
  });
  const { chat, whileAhead } = await setUp({ summarizer });
  await whileAhead(60_000, () => chat.append([user('From the next minute.')]));
  await chat.append(chatter(20, 2));
  expect(await chat.call('compact', { wait: true })).toMatchObject({
    done: false,
    failures: [{ attempts: 1 }],
  });
});

it('takes over from a worker that died with a lease by the wrong clock', async () => {
  const { store, chat } = await setUp();
  await chat.append([user('Hello.')]);
  const streams = (await store.directory.find(defaultTenant, 'chat'))!;
  for (const lane of ['upkeep', 'model'] as const) {
    const terms = { lane, owner: 'dead', now: Date.now() + dayMs, leaseMs: 5000 };
    expect(await store.dueWork.claim(streams, terms)).toBeDefined();
  }
  await chat.append(chatter(20, 2));
  await expect.poll(chat.summaries, soon).toHaveLength(1);
});

it('leaves its lease to a live worker, though the clock of another instance is a day behind', async () => {
  let calls = 0;
  const summarizer = summarizerThat((_, signal) => (calls++, sleep(7000, undefined, { signal })));
  const { store, chat } = await setUp({ summarizer });
  await chat.append(chatter(20));
  await expect.poll(() => calls, soon).toBe(1);
  await startInstance(store, { summarizer, clock: Object.assign(new SettableClock(), { aheadMs: -dayMs }) });
  await expect.poll(chat.summaries, soon).toHaveLength(1);
  expect(calls).toBe(1);
});

it('expires nothing early for a clock that was a year behind', async () => {
  const { chat, whileAhead } = await setUp();
  await chat.configure({ retention: { maxAgeSeconds: 3600 } });
  await chat.append(chatter(1));
  await whileAhead(-365 * dayMs, async () => {
    await chat.append(chatter(19, 2));
    await expect.poll(chat.summaries, soon).toHaveLength(1);
  });
  await chat.append(chatter(20, 21));
  await expect.poll(chat.summaries, soon).toHaveLength(2);
  expect(await chat.readableTurns()).toEqual(range(1, 40));
});

it('waits out a short hold on the projections while the clock jumps', async () => {
  const { store, clock, instance, chat } = await setUp({ workers: 0 });
  await chat.append([user('Hello.')]);
  vi.spyOn(store.log, 'follow').mockImplementationOnce(async (position) => {
    clock.aheadMs = dayMs;
    return { events: [], position, caughtUp: false };
  });
  expect((await instance.call('listConversations')).conversations).toHaveLength(1);
});

it('still knows a repeated request after an append two days ahead', async () => {
  const { chat, whileAhead } = await setUp({ workers: 0 });
  const first = await chat.append([user('Once.')], { idempotencyKey: 'first' });
  await whileAhead(2 * dayMs, () => chat.append(chatter(150, 2), { idempotencyKey: 'second' }));
  expect(await chat.append([user('Once.')], { idempotencyKey: 'first' })).toEqual(first);
});

it('erases from a backup the documents of a prompt that was recorded while the clock was ahead', async () => {
  const { store, instance, chat, whileAhead } = await setUp({ workers: 0 });
  await chat.append([user('Hello.')], { userId: 'ada' });
  await whileAhead(dayMs, () =>
    chat.call('buildContext', { budget: 1000, documents: [{ id: 'a', text: 'PIN 4821' }] }),
  );
  const backup = await freshOptions(sqlite);
  await copyStore(store, backup);
  await chat.call('redact', { text: '4821', reason: 'Asked.' });
  const context = { caller: { tenant: defaultTenant, actor: 'test', scopes } };
  const erasures = await collect(await instance.memory.execute('listErasures', {}, context));

  const restored = await startInstance(await open(backup), { workers: 0 });
  const exported = async () => JSON.stringify(await restored.call('exportUser', { userId: 'ada' }));
  expect(await exported()).toContain('PIN 4821');
  const lines = Readable.from(erasures.map((erased) => JSON.stringify(erased)));
  await restored.memory.execute('applyErasures', {}, { ...context, lines });
  expect(await exported()).not.toContain('PIN 4821');
});

it('refills the rate limit of a key that used it up while the clock was a day ahead', async () => {
  const clock = new SettableClock();
  const server = await TestServer.start({ memory: { clock } });
  onTestFinished(() => server.close());
  const { key } = await server.client.createKey({ scopes: ['read'], requestsPerMinute: 1 });
  const statuses = [];
  for (const aheadMs of [dayMs, 0, 61_000]) {
    clock.aheadMs = aheadMs;
    statuses.push((await server.request('GET', '/v1/conversations', { key })).status);
  }
  expect(statuses).toEqual([200, 429, 200]);
});
