import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import type { ConversationHandle } from '#client';
import { collect } from '#contracts';
import { openStore, type Store, type StoredEvent } from '#store';
import { TestServer } from '../support/server.js';
import { storeKinds } from '../support/stores.js';
import { assistant, storedMessages, user } from './fixtures.js';

const [imageCount, imageBytes] = [12, 600_000];

function image(number: number, words = `Picture ${number} of the harbour.`) {
  const url = `data:image/png;base64,${String(number % 10).repeat(imageBytes)}`;
  return user([
    { type: 'text', text: words },
    { type: 'image_url', image_url: { url, detail: 'low' } },
  ]);
}

async function withImages(chat: ConversationHandle) {
  await chat.putConversation({ settings: { autoSummarize: false, leafTurns: 10 } });
  const messages = Array.from({ length: imageCount }, (_, index) => [image(index + 1), assistant('Nice.')]);
  await chat.appendMessages({ messages: messages.flat() });
  return messages;
}

describe.each(storeKinds())('a conversation of large images on $name', (kind) => {
  let server: TestServer;
  let store: Store;
  let chat: ConversationHandle;
  beforeAll(async () => {
    const fresh = await kind.create();
    store = await openStore(fresh.options);
    server = await TestServer.start({ store: fresh, memory: { store, textCacheBytes: 0 } });
    await withImages((chat = server.client.conversation('images')));
    await chat.putConversation({ userId: 'ann' });
    return async () => {
      await server.close();
      await store.close();
      await fresh.cleanUp();
    };
  });

  /** How many images each read of the log has brought into memory. */
  function watchReads() {
    const { log } = store;
    const spies = [vi.spyOn(log, 'read'), vi.spyOn(log, 'readEach')];
    onTestFinished(() => spies.forEach((spy) => spy.mockRestore()));
    const imagesIn = (events: StoredEvent[] = []) =>
      events.filter(({ sealed }) => sealed && sealed.length > imageBytes).length;
    return () => spies.flatMap(({ mock }) => mock.settledResults.map(({ value }) => imagesIn(value)));
  }

  it.each<[string, () => Promise<unknown>]>([
    ['an export', () => collect(chat.exportConversation())],
    ["its user's export", () => collect(server.client.all('exportUser', { userId: 'ann' }))],
    ['a verification', () => chat.verify()],
    ['a list of events', () => chat.listEvents()],
    ['a follower', () => collect(chat.followEvents({ live: false }))],
    ['a list of turns', () => chat.listTurns()],
    ['a list of turns, newest first', () => chat.listTurns({ newestFirst: true })],
    ['a search', () => chat.searchConversation({ query: 'harbour', limit: 1 })],
    ['an explanation', () => chat.explain({ text: 'never said', budget: 20 })],
    ['a summary', () => chat.compact({ wait: true })],
  ])('holds two of them at a time for %s', async (_, read) => {
    const reads = watchReads();
    await read();
    expect(Math.max(...reads())).toBe(2);
    expect(reads().reduce((sum, count) => sum + count)).toBeLessThanOrEqual(3 * imageCount);
  });

  it("reads no more of them than a page of its user's export needs", async () => {
    const reads = watchReads();
    const { conversations } = await server.client.exportUser({ userId: 'ann', split: true });
    expect(conversations).toMatchObject([{ hasMore: true }]);
    // 13 fit in 8 MiB, and the one that does not is read with another.
    expect(reads().reduce((sum, count) => sum + count)).toBeLessThanOrEqual(15);
  });

  it('gives edited and masked turns whole, in either order', async () => {
    const changed = server.client.conversation('changed');
    const turns = await withImages(changed);
    turns[1] = [image(2, 'Another picture.'), assistant('Nice.')];
    await changed.editTurn({ turn: 2, messages: turns[1] });
    await changed.redact({ text: 'harbour', reason: 'Private.' });
    const expected = turns.map((turn) => JSON.stringify(turn).replace('harbour', '[redacted]'));

    const read = await storedMessages(changed);
    expect(JSON.stringify(read) === JSON.stringify(expected.flatMap((turn) => JSON.parse(turn)))).toBe(true);
    const backwards = (await changed.listTurns({ newestFirst: true })).turns;
    expect(
      backwards.map(
        ({ turn, messages }) => JSON.stringify(messages.map(({ message }) => message)) === expected[turn - 1],
      ),
    ).toEqual(turns.map(() => true));
  });
});
