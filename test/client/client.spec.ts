import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { ConnectionError, lastTurns, Turnlog, TurnlogError } from 'turnlog/client';
import { describe, expect, it, onTestFinished } from 'vitest';
import { collect } from '#contracts';
import { TestServer } from '../support/server.js';
import { exchanges, useTurnlog } from './fixtures.js';

const used = useTurnlog();
const newChat = (turnlog = used.turnlog) => turnlog.conversation(randomUUID());
const hello = { messages: [{ role: 'user', content: 'Hello.' }] };

/** Something else at Turnlog's address. */
async function standIn(listener: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close };
}

/** The server does each call, and the first `count` answers never arrive. */
function losingAnswers(count: number) {
  const lossy = {
    calls: 0,
    turnlog: new Turnlog({
      url: used.server.url,
      async fetch(...args) {
        const response = await fetch(...args);
        if (++lossy.calls > count) return response;
        await response.text();
        throw new TypeError('fetch failed', { cause: { code: 'ECONNRESET' } });
      },
    }),
  };
  return lossy;
}

describe('calls', () => {
  it.each(['a/b?c#d', 'Zoë 🙂', '100%', 'a+b=c&d', '%2e%2e'])(
    'carry the id %s in a path and a query',
    async (id) => {
      await used.turnlog.conversation(id).appendMessages({ ...hello, userId: id });
      const { conversations } = await used.turnlog.listConversations({ userId: id });
      expect(conversations).toMatchObject([{ conversationId: id, lastTurn: 1 }]);
    },
  );

  it('refuse an id that a URL would turn into another route', async () => {
    await expect(used.turnlog.conversation('..').deleteConversation()).rejects.toMatchObject({
      code: 'invalid_request',
      facts: { path: 'conversationId' },
    });
  });

  it('refuse options that would fall back on another server', () => {
    expect(() => new Turnlog('http://127.0.0.1:1' as never)).toThrow('must be an object');
    expect(() => new Turnlog({ baseUrl: 'http://127.0.0.1:1' } as never)).toThrow('baseUrl: is no option');
  });

  it('give the exact text of an answer through raw', async () => {
    const message = '{"role":"user","content":"x","n":12345678901234567890}';
    await collect(
      used.turnlog.importConversations({ lines: [`{"conversationId":"exact","messages":[${message}]}`] }),
    );
    expect(await collect(used.turnlog.raw('listTurns', { conversationId: 'exact' }))).toEqual([
      expect.stringContaining(message),
    ]);
  });
});

describe('errors', () => {
  it('carry their code and facts', async () => {
    const chat = newChat();
    await expect(chat.getConversation()).rejects.toSatisfy(
      (error) => error instanceof TurnlogError && error.code === 'not_found',
    );
    await expect(chat.appendMessages({ messages: [{ role: 'robot', content: '' }] })).rejects.toMatchObject({
      code: 'invalid_request',
      facts: { path: 'messages[0].role' },
    });
    await chat.appendMessages(hello);
    await expect(chat.appendMessages({ ...hello, expectedHistoryRevision: 0 })).rejects.toMatchObject({
      code: 'revision_conflict',
    });
    const error: TurnlogError = await chat.buildContext({ budget: 2 }).catch((thrown) => thrown);
    expect(error.code).toBe('budget_too_small');
    expect((await chat.buildContext({ budget: error.facts.requiredTokens })).messages).toEqual(
      hello.messages,
    );
  });

  it('tell a server that is down from one that is slow, or is not Turnlog', async () => {
    const [down, slow, other] = await Promise.all([
      standIn(() => {}),
      standIn(() => {}),
      standIn((_, response) => response.end('<html>')),
    ]);
    down.close();
    const failureAt = ({ url }: { url: string }, timeoutMs?: number) =>
      new Turnlog({ url, timeoutMs, maxRetries: 1 })
        .getSettings()
        .catch((error) => error instanceof ConnectionError && error.code);
    expect(await Promise.all([failureAt(down), failureAt(slow, 50), failureAt(other)])).toEqual([
      'unreachable',
      'timeout',
      'unexpected_answer',
    ]);
  });

  it("are the signal's own reason after an abort, with no retry", async () => {
    const controller = new AbortController();
    let calls = 0;
    const { url } = await standIn(() => controller.abort(new Error(`Enough after ${++calls}.`)));
    await expect(new Turnlog({ url }).getSettings({}, { signal: controller.signal })).rejects.toThrow(
      'Enough after 1.',
    );
    expect(calls).toBe(1);
  });
});

describe('retries', () => {
  it('add and forget a memory once, however many answers are lost', async () => {
    const userId = randomUUID();
    const { memoryId } = await losingAnswers(2).turnlog.addMemory({ userId, text: 'I keep bees.' });
    expect(await collect(used.turnlog.all('listMemories', { userId }))).toMatchObject([{ memoryId }]);
    expect(await losingAnswers(2).turnlog.forgetMemory({ userId, memoryId })).toEqual({ memoryId });
    const { memoryEvents = [] } = await used.turnlog.exportUser({ userId });
    const changes = memoryEvents.map(({ type }) => type).filter((type) => type.startsWith('Memory'));
    expect(changes).toEqual(['MemoryAsserted', 'MemoryForgotten']);
  });

  it("leave a fork, a user's redaction and an import of memories to the caller", async () => {
    const [conversationId, userId] = [randomUUID(), randomUUID()];
    await used.turnlog.appendMessages({ conversationId, userId, ...hello });
    const lossy = losingAnswers(Infinity);
    for (const call of [
      () => lossy.turnlog.forkConversation({ conversationId, forkId: randomUUID() }),
      () => lossy.turnlog.redactUser({ userId, text: 'Hello', reason: 'A test.' }),
      () => lossy.turnlog.importMemories({ userId, lines: ['{}'] }),
    ])
      await expect(call()).rejects.toMatchObject({ code: 'interrupted' });
    expect(lossy.calls).toBe(3);
  });

  it('store an append once, however many answers are lost', async () => {
    const lossy = losingAnswers(2);
    const chat = newChat(lossy.turnlog);
    expect(await chat.appendMessages(hello)).toMatchObject({ lastTurn: 1 });
    expect(lossy.calls).toBe(3);
    expect(await chat.appendMessages(hello)).toMatchObject({ lastTurn: 2 });
  });

  it('store the append of a prompt once', async () => {
    const { messages } = await newChat(losingAnswers(1).turnlog).buildContext({ budget: 100, append: hello });
    expect(messages).toEqual(hello.messages);
  });

  it('leave out a write with no key, which could undo what another did meanwhile', async () => {
    const lossy = losingAnswers(1);
    await expect(newChat(lossy.turnlog).resendMessages(hello)).rejects.toMatchObject({ code: 'interrupted' });
    expect(lossy.calls).toBe(1);
  });

  it.each([
    ['rate_limited', 1, 3],
    ['rate_limited', 3_600_000, 1],
    ['store_unavailable', undefined, 3],
    ['forbidden', undefined, 1],
  ])('meet %s with retryAfterMs %s in %i calls', async (code, retryAfterMs, expected) => {
    let calls = 0;
    const { url } = await standIn((_, response) => {
      response.writeHead(400, { 'content-type': 'application/problem+json' });
      response.end(JSON.stringify({ code, detail: `Call ${++calls}.`, retryAfterMs }));
    });
    await expect(new Turnlog({ url, maxRetries: 2 }).getSettings()).rejects.toMatchObject({
      code,
      message: `Call ${expected}.`,
    });
  });
});

describe('lists and streams', () => {
  it('fetch a page only when it is needed', async () => {
    const { conversationId, appendMessages } = newChat();
    await appendMessages({ messages: exchanges(25) });
    const counted = losingAnswers(0);
    const turns = counted.turnlog.all('listTurns', { conversationId, limit: 10 });
    await turns.next();
    expect(counted.calls).toBe(1);
    expect((await collect(turns)).map(({ turn }) => turn)).toEqual(
      Array.from({ length: 24 }, (_, index) => index + 2),
    );
    expect(counted.calls).toBe(3);
  });

  it('find the last turns across the gap that a rewind leaves', async () => {
    const chat = newChat();
    await chat.appendMessages({ messages: exchanges(20) });
    await chat.rewind({ toTurn: 3 });
    await chat.appendMessages(hello);
    expect((await lastTurns(chat, { count: 3 })).turns.map(({ turn }) => turn)).toEqual([2, 3, 21]);
  });

  it('upload lines as they are made, and pass on the failure of their source', async () => {
    async function* lines(fails: boolean) {
      for (const index of [1, 2]) yield { conversationId: `streamed-${index}`, ...hello };
      if (fails) throw new Error('The disk went away.');
    }
    expect(await collect(used.turnlog.importConversations({ lines: lines(false) }))).toMatchObject([
      { turns: 1 },
      { turns: 1 },
    ]);
    await expect(collect(used.turnlog.importConversations({ lines: lines(true) }))).rejects.toThrow(
      'The disk went away.',
    );
  });

  it('follow events once and in order across a restart, until an abort', async () => {
    const server = await TestServer.start();
    onTestFinished(() => server.close());
    const turnlog = new Turnlog({
      url: server.url,
      fetch: (url, init) => fetch((url as string).replace(turnlog.url, server.url), init),
    }) as Turnlog;
    const chat = newChat(turnlog);
    await chat.appendMessages(hello);
    const controller = new AbortController();
    const events = chat.followEvents({}, { signal: controller.signal });
    const next = async () => (await events.next()).value?.revision;
    expect([await next(), await next()]).toEqual([1, 2]);
    await server.restart();
    await chat.appendMessages(hello);
    expect(await next()).toBe(3);
    const waiting = next();
    controller.abort(new Error('Enough.'));
    await expect(waiting).rejects.toThrow('Enough.');
  });
});
