import { describe, expect, it } from 'vitest';
import type { MemoryOptions } from '#memory';
import { chatter, user } from '../e2e/fixtures.js';
import { freshStore, range } from '../store/fixtures.js';
import { forRules, sqlKinds, type StoreKind } from '../support/stores.js';
import { hang, soon, startInstance, summarizerThat } from './fixtures.js';

const workers = 2;
/** One leaf is due. */
const hangingChat = [user('This one hangs.'), ...chatter(19, 2)];

async function setUp(kind: StoreKind, options: Partial<MemoryOptions> = {}) {
  const model = { hanging: 0 };
  const summarizer = summarizerThat((sources, signal) => {
    if (!sources.includes('hangs')) return undefined;
    model.hanging++;
    return hang(signal);
  });
  const instance = await startInstance(await freshStore(kind), { workers, summarizer, ...options });
  return { model, busy: instance.tenant('busy'), quiet: instance.tenant('quiet'), instance };
}

describe.each(sqlKinds())('on $name', (kind) => {
  it('expires and erases while every slot hangs, even in the conversations that hang', async () => {
    const { model, busy, quiet } = await setUp(kind);
    for (const n of range(1, 5)) await busy.chat(`chat-${n}`).append(hangingChat, { userId: `user-${n}` });
    await expect.poll(() => model.hanging, soon).toBe(workers);

    await quiet.chat('chat').append([user('Hello.')]);
    for (const tenant of [busy, quiet]) await tenant.call('putSettings', { retention: { maxAgeSeconds: 1 } });
    for (const chat of [quiet.chat('chat'), ...range(1, 5).map((n) => busy.chat(`chat-${n}`))])
      await expect.poll(chat.readableTurns, soon).toEqual([]);
    expect(await busy.call('deleteUser', { userId: 'user-1' })).toMatchObject({
      status: 'succeeded',
      erased: 1,
    });
  });

  it('expires turns while the embedder hangs', async () => {
    let calls = 0;
    const { busy } = await setUp(kind, {
      embedder: { name: 'hanging', embed: (_, signal) => (calls++, hang(signal)), close() {} },
    });
    for (const n of range(1, 3)) await busy.chat(`chat-${n}`).append(chatter(3));
    await expect.poll(() => calls, soon).toBe(workers);
    await busy.call('putSettings', { retention: { maxTurns: 1 } });
    for (const n of range(1, 3)) await expect.poll(busy.chat(`chat-${n}`).readableTurns, soon).toEqual([3]);
  });

  it("summarizes for one tenant while another's calls hang in every slot", async () => {
    const { model, busy, quiet } = await setUp(kind);
    for (const n of range(1, 5)) await busy.chat(`chat-${n}`).append(hangingChat);
    await expect.poll(() => model.hanging, soon).toBe(workers);
    await quiet.chat('chat').append(chatter(20));
    await expect.poll(quiet.chat('chat').summaries, soon).toHaveLength(1);
    expect(model.hanging).toBe(workers);
  });

  it('serves the newest tenant in its turn, and not after the backlogs of the others', async () => {
    const store = await freshStore(kind);
    const idle = await startInstance(store, { workers: 0 });
    for (const name of ['a', 'b', 'c', 'd'])
      await Promise.all(range(1, 20).map((n) => idle.tenant(name).chat(`chat-${n}`).append(chatter(17))));
    await idle
      .tenant('e')
      .chat('chat')
      .append([user('The newest.'), ...chatter(16, 2)]);

    const order: string[] = [];
    await startInstance(store, { workers, summarizer: summarizerThat((sources) => order.push(sources)) });
    await expect.poll(() => order.some((sources) => sources.includes('The newest.')), soon).toBe(true);
    expect(order.findIndex((sources) => sources.includes('The newest.'))).toBeLessThan(20);
  });
});

describe.each(forRules(sqlKinds()))('summaries that outlive their turns, on $name', (kind) => {
  it('expires turns whose summary hangs, though it was meant to outlive them', async () => {
    const { busy } = await setUp(kind);
    await busy.call('putSettings', { retention: { maxAgeSeconds: 1, keepSummaries: true } });
    await busy.chat('chat').append(hangingChat);
    await expect.poll(busy.chat('chat').readableTurns, soon).toEqual([]);
  });

  it('first makes the summaries that are meant to outlive their turns, where the model answers', async () => {
    const { busy } = await setUp(kind);
    await busy.call('putSettings', { retention: { maxTurns: 8, keepSummaries: true } });
    await busy.chat('chat').append(chatter(40));
    await expect.poll(busy.chat('chat').readableTurns, soon).toEqual(range(33, 40));
    expect(await busy.chat('chat').summaries()).toMatchObject([
      { firstTurn: 1, lastTurn: 16, complete: true },
      { firstTurn: 17, lastTurn: 32, complete: true },
    ]);
  });
});
