import { expect, it, onTestFinished, vi } from 'vitest';
import { TurnlogError } from '#contracts';
import { createSummarizer, type Summarizer } from '#summarizer';
import { assistant, chatter, onEveryStore, user } from '../e2e/fixtures.js';
import { placesOf, readBack, readStore } from '../erasure/read-back.js';
import { startInstance } from '../faults/fixtures.js';
import { freshStore } from '../store/fixtures.js';
import { TestServer } from '../support/server.js';
import { sqlite } from '../support/stores.js';
import { forkOf, holding, holds, reason, secret, withSecret } from './fixtures.js';

onEveryStore("a user's redaction", (suite) => {
  it("reaches the user's conversations and their copies, and nobody else's text", async () => {
    const { client } = suite.server;
    const told = await withSecret(suite.chat(), { userId: 'ana' });
    const [own, givenAway] = [await forkOf(suite, told, { toTurn: 1 }), await forkOf(suite, told)];
    await own.appendMessages({ messages: [user(`Again ${secret}.`)] });
    await givenAway.putConversation({ userId: 'bo' });
    await givenAway.appendMessages({ messages: [user(`Bo knows ${secret} too.`)] });
    await suite.chat().appendMessages({ userId: 'ana', messages: chatter(1) });
    const strangers = await withSecret(suite.chat(), { userId: 'cy' });

    const request = { userId: 'ana', text: secret, reason };
    const { conversations, erased } = await client.redactUser(request);
    expect(Object.fromEntries(conversations.map((one) => [one.conversationId, one.redactedTurns]))).toEqual({
      [told.conversationId]: [2],
      [own.conversationId]: [2],
      [givenAway.conversationId]: [2],
    });
    expect(erased.messages).toBe(3);
    expect(await holding([told, own, strangers])).toEqual([false, false, true]);
    expect(await holds(givenAway, `locker code ${secret}`)).toBe(false);
    expect(await holds(givenAway, `Bo knows ${secret}`)).toBe(true);
    expect(await client.redactUser({ ...request, userId: 'nobody' })).toMatchObject({ conversations: [] });
  });

  it('masks asserted memories', async () => {
    const { client } = suite.server;
    await client.addMemory({ userId: 'dee', text: `My locker code is ${secret}.` });
    await client.addMemory({ userId: 'dee', text: 'I keep bees.' });
    const answer = await client.redactUser({ userId: 'dee', text: 'zebra 4417 quill', loose: true, reason });
    expect(answer).toMatchObject({ conversations: [], erased: { memories: 1 } });
    expect(JSON.stringify(await client.exportUser({ userId: 'dee' }))).not.toContain(secret);
    expect((await client.listMemories({ userId: 'dee' })).memories.map(({ text }) => text)).toContain(
      'I keep bees.',
    );
  });
});

/** Notes a memory in the summary over turn 5, in words that are in none of its sources. */
function paraphrasing(): Summarizer {
  const extractive = createSummarizer({ kind: 'extractive' });
  let isFirst = true;
  return {
    version: extractive.version,
    definition: extractive.definition,
    async summarize(task, signal) {
      const { content } = await extractive.summarize(task, signal);
      if (!isFirst || !task.passages.some(({ text }) => text.startsWith('Question 5'))) return { content };
      isFirst = false;
      return {
        content: { ...content, memories: [{ quote: 'Question 5', turn: 5, paraphrase: `Has ${secret}.` }] },
      };
    },
  };
}

it('erases a summary that has the text only among its memories', async () => {
  const { call, chat } = await startInstance(await freshStore(sqlite), { summarizer: paraphrasing() });
  await chat('chat').call('putConversation', { userId: 'ana', settings: { leafTurns: 4, userMemory: true } });
  await chat('chat').append(chatter(9));
  await chat('chat').call('compact', { wait: true });
  await chat('chat').call('forkConversation', { forkId: 'fork' });
  const events = async () =>
    JSON.stringify([await chat('chat').call('listEvents'), await chat('fork').call('listEvents')]);
  expect(await events()).toContain(secret);
  expect((await call('redactUser', { userId: 'ana', text: secret, reason })).erased.summaries).toBe(2);
  expect(await events()).not.toContain(secret);
});

it('leaves the text in no answer and no byte of SQLite', async () => {
  const server = await TestServer.start();
  onTestFinished(() => server.close());
  const { client } = server;
  await client.putSettings({ userMemory: true });
  const chats = ['told', 'fork', 'next'].map((id) => client.conversation(id));
  const [told, , next] = chats;
  await withSecret(told, { userId: 'ana' });
  await told.appendMessages({ messages: [user(`My name is ${secret}.`), assistant('Hello.')] });
  await told.addPin({ text: secret });
  await told.compact({ wait: true });
  await client.addMemory({ userId: 'ana', text: `My boat is called ${secret}.` });
  await told.forkConversation({ forkId: 'fork' });
  const append = { userId: 'ana', messages: [user('What is my name?')] };
  await next.buildContext({ budget: 2000, append, query: 'name', documents: [{ id: 'note', text: secret }] });
  expect(placesOf(secret, readStore(server))).toContain('unsealed');

  await client.redactUser({ userId: 'ana', text: secret, reason: `Erase ${secret}.` });
  expect(placesOf(secret, readStore(server))).toEqual([]);
  expect(JSON.stringify(await client.listMemories({ userId: 'ana' }))).not.toContain(secret);
  for (const chat of chats) expect(placesOf(secret, await readBack(server, chat, 'name'))).toEqual([]);
});

it('fails, rather than miss a conversation, while the projections are stopped', async () => {
  const store = await freshStore(sqlite);
  const stopped = vi
    .spyOn(store.log, 'follow')
    .mockRejectedValue(new TurnlogError('store_unavailable', 'Down.'));
  const { call, chat } = await startInstance(store, { workers: 0 });
  await chat('chat').append([user(secret)], { userId: 'ana' });
  const redact = () => call('redactUser', { userId: 'ana', text: secret, reason });
  await expect(redact()).rejects.toMatchObject({
    code: 'store_unavailable',
    message: expect.stringContaining('Repeat'),
  });
  stopped.mockRestore();
  expect(await redact()).toMatchObject({ erased: { messages: 1 } });
});
