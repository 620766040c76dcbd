import { describe, expect, it, vi } from 'vitest';
import { TurnlogError } from '#contracts';
import type { Store } from '#store';
import { assistant, chatter, user } from '../e2e/fixtures.js';
import { dayMs, SettableClock, soon, startInstance } from '../faults/fixtures.js';
import { freshStore } from '../store/fixtures.js';
import { sqlite, storeKinds } from '../support/stores.js';
import { reason, secret } from './fixtures.js';

const redactions = [{ text: secret }, { turns: [1] }];
const down = new TurnlogError('store_unavailable', 'Down.');

/** Two instances with no background work, and a conversation `source` whose turn 1 has the secret. */
async function start(store: Store) {
  const [one, other] = [
    await startInstance(store, { workers: 0 }),
    await startInstance(store, { workers: 0 }),
  ];
  await one.chat('source').append([user(`The code is ${secret}.`), assistant('Noted.'), ...chatter(2, 2)]);
  const holds = async (id: string) =>
    JSON.stringify(await other.chat(id).call('listEvents')).includes(secret);
  return { one, other, holds };
}

/** Runs something once, just before the store takes the next append that has an event of this type. */
function beforeAppendOf(store: Store, type: string, run: () => Promise<unknown>) {
  const append = store.log.append.bind(store.log);
  const spy = vi.spyOn(store.log, 'append').mockImplementation(async (stream, revision, events) => {
    if (events.some((event) => event.type === type)) {
      spy.mockRestore();
      await run();
    }
    return append(stream, revision, events);
  });
}

describe.each(storeKinds())('on $name', (kind) => {
  it.each(redactions)(
    'a fork that has read the text does not outlive a redaction of %o',
    async (redaction) => {
      const store = await freshStore(kind);
      const { one, other, holds } = await start(store);
      const redacted = vi.fn<() => Promise<unknown>>(() =>
        other.chat('source').call('redact', { ...redaction, reason }),
      );
      beforeAppendOf(store, 'ConversationForked', redacted);
      expect(await one.chat('source').call('forkConversation', { forkId: 'fork' })).toMatchObject({
        lastTurn: 3,
      });
      expect(redacted).toHaveResolved();
      expect(await holds('fork')).toBe(false);
      expect((await other.call('listConversations')).conversations).toHaveLength(2);
    },
  );

  it('a redaction finds the fork of a fork that it has yet to reach', async () => {
    const store = await freshStore(kind);
    const { one, other, holds } = await start(store);
    await one.chat('source').call('forkConversation', { forkId: 'fork' });
    beforeAppendOf(store, 'ContentErased', async () => {
      beforeAppendOf(store, 'ContentErased', () =>
        other.chat('fork').call('forkConversation', { forkId: 'late' }),
      );
    });
    await one.chat('source').call('redact', { text: secret, reason });
    expect(await holds('late')).toBe(false);
  });

  it('no fork keeps the text, whichever way a redaction races it', async () => {
    const { one, other, holds } = await start(await freshStore(kind));
    const forkIds = Array.from({ length: 12 }, (_, index) => `fork-${index}`);
    const chain = async (ids: string[]) => {
      for (const [index, forkId] of ids.entries())
        await one.chat(ids[index - 1] ?? 'source').call('forkConversation', { forkId });
    };
    await Promise.all([
      chain(forkIds.slice(0, 6)),
      chain(forkIds.slice(6)),
      other.chat('source').call('redact', { text: secret, reason }),
    ]);
    expect(await Promise.all(forkIds.map(holds))).not.toContain(true);
  });

  it('a fork that fails leaves nothing, and its id to another conversation', async () => {
    const store = await freshStore(kind);
    const { one, holds } = await start(store);
    beforeAppendOf(store, 'ConversationForked', () => Promise.reject(down));
    await expect(one.chat('source').call('forkConversation', { forkId: 'fork' })).rejects.toBe(down);
    await expect(one.chat('fork').call('getConversation')).rejects.toMatchObject({ code: 'not_found' });
    await one.chat('fork').append([user(`My own ${secret}.`)]);
    await one.chat('source').call('redact', { text: secret, reason });
    expect(await holds('fork')).toBe(true);
  });

  it.each(redactions)('a redaction of %o reaches forks with the projections stopped', async (redaction) => {
    const store = await freshStore(kind);
    vi.spyOn(store.log, 'follow').mockRejectedValue(down);
    const { one, other, holds } = await start(store);
    await one.chat('source').call('forkConversation', { forkId: 'fork' });
    await store.projections.reset();
    await other.chat('fork').call('redact', { ...redaction, reason });
    expect([await holds('source'), await holds('fork')]).toEqual([false, false]);
    expect((await one.chat('fork').call('getConversation')).forkedFrom.conversationId).toBe('source');
  });
});

it.each(redactions)(
  'a redaction of %o that fails among the forks says so, and a repeat ends it',
  async (redaction) => {
    const store = await freshStore(sqlite);
    const { one, holds } = await start(store);
    await one.chat('source').call('forkConversation', { forkId: 'fork' });
    vi.spyOn(store.records, 'list').mockImplementation(async (kind) =>
      kind.startsWith('family') ? Promise.reject(down) : [],
    );
    const redact = () => one.chat('source').call('redact', { ...redaction, reason });
    await expect(redact()).rejects.toMatchObject({
      code: down.code,
      message: expect.stringContaining('its forks'),
    });
    expect([await holds('source'), await holds('fork')]).toEqual([false, true]);
    vi.restoreAllMocks();
    await redact();
    expect(await holds('fork')).toBe(false);
  },
);

it("counts a copied turn's age from the original", async () => {
  const clock = new SettableClock();
  const { chat } = await startInstance(await freshStore(sqlite), { clock });
  await chat('source').append(chatter(1));
  clock.aheadMs = 2 * dayMs;
  await chat('source').append(chatter(1, 2));
  await chat('source').call('forkConversation', { forkId: 'fork' });
  await chat('fork').configure({ retention: { maxAgeSeconds: dayMs / 1000 } });
  await expect.poll(chat('fork').readableTurns, soon).toEqual([2]);
  expect(await chat('source').readableTurns()).toEqual([1, 2]);
});

it('takes the scope `read`, and stays within its tenant', async () => {
  const { one } = await start(await freshStore(sqlite));
  const request = { conversationId: 'source', forkId: 'fork' };
  const caller = { tenant: 'default', actor: 'test', scopes: ['write'] } as const;
  await expect(one.memory.execute('forkConversation', request, { caller })).rejects.toMatchObject({
    code: 'forbidden',
  });
  await expect(one.tenant('acme').call('forkConversation', request)).rejects.toMatchObject({
    code: 'not_found',
  });
});
