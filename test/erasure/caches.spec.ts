import { inspect } from 'node:util';
import { LRUCache } from 'lru-cache';
import { afterAll, beforeAll, beforeEach, describe, expect, it, type MockInstance, vi } from 'vitest';
import type { ConversationHandle } from '#client';
import { TestServer } from '../support/server.js';
import { assistant, summarized, user } from '../e2e/fixtures.js';

// A single word of several tokens, so that the tokenizer's cache of pieces holds it too.
const secret = 'zqxvkwjhrrt';
const reason = 'The user asked.';

describe('the caches of the process', () => {
  const caches = new Set<LRUCache<object, object>>();
  let writes: MockInstance;
  let server: TestServer;
  beforeAll(async () => void (server = await TestServer.start()));
  beforeEach(() => void (writes = vi.spyOn(LRUCache.prototype, 'set')));
  afterAll(() => server.close());

  /** Each entry that holds the secret, in every cache that these tests have written to. */
  function cachedSecrets() {
    for (const cache of writes.mock.contexts) caches.add(cache as LRUCache<object, object>);
    const options = { depth: 6, maxStringLength: null, maxArrayLength: null };
    return [...caches]
      .flatMap((cache) => Array.from(cache.entries(), (entry) => inspect(entry, options)))
      .filter((entry) => entry.includes(secret));
  }

  async function spread(chat: ConversationHandle) {
    await summarized(chat, 17, [user(`Never forget that the code is ${secret}.`), assistant('Noted.')]);
    await chat.putConversation({ instructions: `The stored code is ${secret}.` });
    await chat.addPin({ text: `Code: ${secret}`, sourceTurn: 1 });
    await chat.buildContext({ budget: 900, query: `code ${secret}` });
    await chat.buildContext({
      budget: 900,
      model: 'gpt-4',
      instructions: `The sent code is ${secret}.`,
      documents: [{ id: 'd', text: `Gate: ${secret}` }],
      tools: [{ type: 'function', function: { name: 'open', description: `Enter ${secret}.` } }],
    });
    expect(cachedSecrets().length).toBeGreaterThan(5);
  }

  it.each<[string, (chat: ConversationHandle) => Promise<unknown>]>([
    ['a text is redacted', (chat) => chat.redact({ reason, text: secret })],
    ['its turns are redacted', (chat) => chat.redact({ reason, turns: [0, 1, 17] })],
  ])('hold none of it once %s', async (conversationId, erase) => {
    const chat = server.client.conversation(conversationId);
    await spread(chat);
    await erase(chat);
    expect(cachedSecrets()).toEqual([]);
  });

  it('hold none of it in the last prompt of a conversation that borrowed it', async () => {
    const [lender, borrower] = [server.client.conversation('lender'), server.client.conversation('borrower')];
    for (const chat of [lender, borrower])
      await chat.putConversation({ userId: 'ana', settings: { userMemory: true } });
    await lender.appendMessages({ messages: [user(`I am allergic to ${secret}.`), assistant('Noted.')] });
    const { messages } = await borrower.buildContext({ budget: 900, append: { messages: [user('Hello.')] } });
    expect(JSON.stringify(messages)).toContain(secret);
    await lender.redact({ reason, text: secret });
    expect(cachedSecrets()).toEqual([]);
  });

  it("hold nothing of a deleted conversation, nor its id, which may be a person's", async () => {
    const chat = server.client.conversation(`${secret}@example.com`);
    await spread(chat);
    await chat.deleteConversation();
    expect(cachedSecrets()).toEqual([]);
  });
});
