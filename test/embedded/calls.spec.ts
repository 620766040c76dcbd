import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { inspect } from 'node:util';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { ConnectionError, Turnlog } from '#client';
import { collect, TurnlogError } from '#contracts';
import { openStore } from '#store';
import { startEmbedded } from '../../apps/embedded/src/start-embedded.js';
import { assistant, chatter, storedMessages, summarized, user } from '../e2e/fixtures.js';
import { TestServer } from '../support/server.js';
import { freshStore, open, patiently, scriptedSummarizer } from './fixtures.js';

const hello = { messages: [user('Hello.')] };

/** Overwrites every text and number, and adds to every list and object. */
function spoil(value: any) {
  for (const [key, inner] of Object.entries(value)) {
    if (typeof inner === 'object' && inner !== null) spoil(inner);
    else value[key] = typeof inner === 'number' ? -1 : 'spoilt';
  }
  if (Array.isArray(value)) value.push('spoilt');
  else value.spoilt = true;
}

describe('a caller who changes', () => {
  it('an answer or a commit changes nothing in Turnlog', async () => {
    const turnlog = await open({
      background: false,
      onCommit: spoil,
      onError: (error) => expect.soft(error).toBeUndefined(),
    });
    const chat = turnlog.conversation('chat');
    spoil(
      await chat.putConversation({
        userId: 'alice',
        metadata: { tags: ['a'] },
        settings: { userMemory: true },
      }),
    );
    await summarized(chat);
    spoil(await chat.addPin({ text: 'Never on Fridays.' }));
    spoil(await turnlog.addMemory({ userId: 'alice', text: 'I live in Oslo.' }));
    const { receiptId } = (await chat.buildContext({ budget: 600 })).receipt;
    await turnlog.runBackgroundWork();
    const readAll = () =>
      Promise.all([
        chat.getConversation(),
        chat.buildContext({ budget: 600, query: 'bees', record: false }),
        chat.buildContext({ budget: 600, format: 'anthropic', record: false }),
        chat.listTurns(),
        chat.listSummaries(),
        chat.listPins(),
        chat.listEvents(),
        chat.getReceipt({ receiptId }),
        chat.searchConversation({ query: 'bees' }),
        chat.verify(),
        collect(chat.followEvents({ live: false })),
        turnlog.getSettings(),
        turnlog.listMemories({ userId: 'alice' }),
      ]);
    vi.spyOn(Date, 'now').mockReturnValue(Date.now());
    const first = await readAll();
    const expected = structuredClone(first);
    spoil(first);
    expect(await readAll()).toEqual(expected);
    expect(JSON.stringify(expected)).not.toContain('spoilt');
  });

  it('a request after the call has begun does not change what is stored', async () => {
    const chat = (await open()).conversation('chat');
    const request = { messages: [user([{ type: 'text', text: 'Hello.' }])] };
    const appending = chat.appendMessages(request);
    spoil(request);
    await appending;
    expect(await storedMessages(chat)).toEqual([user([{ type: 'text', text: 'Hello.' }])]);
  });
});

it('takes and refuses loosely typed input just as a server does', async () => {
  const limits = { TURNLOG_MAX_REQUEST_BYTES: '2000' };
  const server = await TestServer.start({ env: limits });
  onTestFinished(() => server.close());
  const nested = JSON.parse(`${'['.repeat(70)}${']'.repeat(70)}`);
  const line = JSON.stringify({ conversationId: 'imported', ...hello });
  const calls: [string, object][] = [
    ['appendMessages', { conversationId: 42, ...hello, sentAt: new Date(0) }],
    ['listTurns', { conversationId: '42', from: '1', limit: 1 }],
    ['listTurns', { conversationId: '42', from: null }],
    ['listTurns', { conversationId: '42', form: 1 }],
    ['appendMessages', { conversationId: '..', ...hello }],
    ['appendMessages', { conversationId: 'a', ...hello, idempotencyKey: 'ключ' }],
    ['appendMessages', { conversationId: 'a', messages: [{ ...user('Hi.'), nested }] }],
    ['appendMessages', { conversationId: 'a', messages: [user('é'.repeat(1000))] }],
    ['importConversations', { lines: [`\uFEFF${line}\r`, '', '{', line.replace('Hello', '\uD800')] }],
    ['importConversations', { lines: ['x'.repeat(2001)] }],
    ['listTurns', { conversationId: 'imported' }],
  ];
  const outcomesOf = async (turnlog: any) => {
    const outcomes = [];
    for (const [name, request] of calls) {
      const answer = turnlog[name](request);
      const outcome = await (answer instanceof Promise ? answer : collect(answer)).catch(
        ({ name, code, message, facts }: TurnlogError) => ({ name, code, message, facts }),
      );
      outcomes.push(JSON.stringify(outcome).replaceAll(/_\d{12}_|20\d\d-[^"]*Z/g, ''));
    }
    return outcomes;
  };
  const embedded = await outcomesOf(await open({}, limits));
  expect(embedded).toEqual(await outcomesOf(server.client));
  expect(embedded[1]).toContain('1970-01-01');
});

it('names a misspelt field, and not the one that is then missing', async () => {
  const request = { conversationId: 'chat', message: hello.messages };
  await expect((await open()).appendMessages(request as never)).rejects.toThrow('message: is not a field');
});

it('imports every line that readline gives, though that starts reading by itself', async () => {
  const turnlog = await open();
  const text = ['a', 'b'].map((conversationId) => JSON.stringify({ conversationId, ...hello })).join('\r\n');
  const input = new PassThrough();
  input.write(`${text}\r\n`);
  setTimeout(() => input.end(), 100);
  const results = await collect(turnlog.importConversations({ lines: createInterface({ input }) }));
  expect(results).toMatchObject([{ conversationId: 'a' }, { conversationId: 'b' }]);
});

it('moves an archive whole, long numbers too', async () => {
  const [from, to] = [await open(), await open()];
  const message = '{"role":"user","content":"Hi.",\n"id":12345678901234567890}';
  await collect(from.importConversations({ lines: [`{"conversationId":"chat","messages":[${message}]}`] }));
  const conversationId = 'chat';
  await to.importArchive({ conversationId, lines: from.raw('exportConversation', { conversationId }) });
  expect(await collect(to.raw('listTurns', { conversationId }))).toEqual([
    expect.stringContaining('12345678901234567890'),
  ]);
  expect(await to.verify({ conversationId })).toEqual(await from.verify({ conversationId }));
});

it('gives the caller the error of its own lines, and keeps those before it', async () => {
  const turnlog = await open();
  const broken = new Error('The file is gone.');
  async function* lines() {
    yield { conversationId: 'first', ...hello };
    await vi.waitFor(() => turnlog.getConversation({ conversationId: 'first' }), patiently);
    throw broken;
  }
  await expect(collect(turnlog.importConversations({ lines: lines() }))).rejects.toBe(broken);
  expect((await turnlog.listConversations()).conversations).toHaveLength(1);
});

describe('over a store that fails, a call', () => {
  async function onOwnStore() {
    const store = await openStore({ database: ':memory:' });
    const turnlog = await startEmbedded({ background: false }, {}, { store });
    onTestFinished(() => turnlog.close().then(() => store.close()));
    return { log: store.log, chat: turnlog.conversation('chat') };
  }

  it('retries an append whose commit went unconfirmed, and stores it once', async () => {
    const { log, chat } = await onOwnStore();
    const append = log.append.bind(log);
    vi.spyOn(log, 'append').mockImplementationOnce(async (...args) => {
      await append(...args);
      throw new TurnlogError('store_unavailable', 'The connection broke.');
    });
    expect(await chat.appendMessages(hello)).toMatchObject({ lastTurn: 1 });
    expect(await storedMessages(chat)).toEqual(hello.messages);
  });

  it('gives the cause of an internal error', async () => {
    const { log, chat } = await onOwnStore();
    const cause = new Error('A bug.');
    vi.spyOn(log, 'append').mockRejectedValue(cause);
    await expect(chat.appendMessages(hello)).rejects.toMatchObject({ code: 'internal', cause });
  });

  it('that hangs ends at its timeout or its signal', async () => {
    const { log, chat } = await onOwnStore();
    const release = new AbortController();
    const hung = new Promise<never>((_, reject) => (release.signal.onabort = reject));
    vi.spyOn(log, 'append').mockReturnValue(hung);
    await expect(chat.appendMessages(hello, { timeoutMs: 20, maxRetries: 0 })).rejects.toMatchObject({
      code: 'timeout',
    });
    const signal = AbortSignal.timeout(20);
    await expect(chat.appendMessages(hello, { signal })).rejects.toMatchObject({ name: 'TimeoutError' });
    release.abort();
  });
});

describe('closing', () => {
  it('finishes the calls under way, and refuses later ones', async () => {
    const store = await freshStore();
    const turnlog = await open(store);
    const other = turnlog.as({ tenant: 'acme' });
    const appends = chatter(20).map((message) =>
      turnlog.appendMessages({ conversationId: 'chat', messages: [message] }),
    );
    await Promise.all([turnlog.close(), turnlog.close()]);
    expect(await Promise.all(appends)).toHaveLength(40);
    for (const late of [turnlog.getSettings, other.getSettings, turnlog.runBackgroundWork])
      await expect(late()).rejects.toMatchObject({ name: 'ConnectionError', code: 'closed' });
    await expect(collect(turnlog.followEvents({ conversationId: 'chat' }))).rejects.toBeInstanceOf(
      ConnectionError,
    );
    expect(await storedMessages((await open(store)).conversation('chat'))).toHaveLength(40);
  });

  it('ends a follower quietly, but never lets a cut export or import look whole', async () => {
    const turnlog = await open();
    const chat = turnlog.conversation('chat');
    await chat.appendMessages(hello);
    const [follower, exported] = [chat.followEvents(), chat.exportConversation()];
    await Promise.all([follower.next(), exported.next()]);
    const following = collect(follower);
    async function* endless() {
      yield { conversationId: 'other', ...hello };
      await new Promise(() => {});
    }
    const importing = collect(turnlog.importConversations({ lines: endless() })).catch((error) => error);
    await chat.appendMessages({ messages: [assistant('Hi.')] });
    await turnlog.close();
    expect((await following)[0]).toMatchObject({ revision: 2 });
    await expect(collect(exported)).rejects.toMatchObject({ code: 'closed' });
    expect(await importing).toMatchObject({ code: 'closed' });
  });

  it('does not wait for a summarizer that hangs', async () => {
    const { model, summarizer } = await scriptedSummarizer();
    model.always('times-out');
    const turnlog = await open({ summarizer: { ...summarizer, timeoutMs: 3_600_000 } });
    const chat = turnlog.conversation('chat');
    await chat.appendMessages({ messages: chatter(100) });
    const waiting = chat.compact({ wait: true });
    await model.called();
    await turnlog.close();
    expect(await waiting).toMatchObject({ done: false });
  });
});

it('follows events live, and lets go of the store when the loop is left', async () => {
  const store = await openStore({ database: ':memory:' });
  const turnlog = await startEmbedded({}, {}, { store });
  onTestFinished(() => turnlog.close().then(() => store.close()));
  const unsubscribe = vi.fn<() => void>();
  vi.spyOn(store.log, 'onAppend').mockReturnValue(unsubscribe);
  const chat = turnlog.conversation('chat');
  await chat.appendMessages(hello);
  for await (const { revision } of chat.followEvents({ fromRevision: 2 })) {
    if (revision === 3) break;
    await chat.appendMessages(hello);
  }
  await vi.waitFor(() => expect(unsubscribe).toHaveBeenCalledOnce(), patiently);
});

it('keeps tenants apart, records the actor, and shows no key when it is logged', async () => {
  const turnlog = await open({ tenant: 'acme', actor: 'web' });
  expect(turnlog).toBeInstanceOf(Turnlog);
  await turnlog.appendMessages({ conversationId: 'chat', ...hello });
  expect((await turnlog.listEvents({ conversationId: 'chat' })).events[0]).toMatchObject({ actor: 'web' });
  const read = (client: Turnlog) => client.getConversation({ conversationId: 'chat' });
  await expect(read(turnlog.as({ tenant: 'other' }))).rejects.toMatchObject({ code: 'not_found' });
  // A caller that names no tenant stays in the one that Turnlog was opened for.
  expect(await read(turnlog.as({ actor: 'worker' }))).toMatchObject({ lastTurn: 1 });

  const { key } = await turnlog.createKey({ scopes: ['read'] });
  const reader = turnlog.as({ apiKey: key });
  expect(await read(reader)).toMatchObject({ lastTurn: 1 });
  await expect(reader.appendMessages({ conversationId: 'chat', ...hello })).rejects.toMatchObject({
    code: 'forbidden',
  });
  expect(inspect(reader, { depth: 9, showHidden: true })).not.toContain(key);
});

it.each([{ apiKey: undefined }, { tenant: undefined, actor: 'web' }, {}, { key: 'tl_' }])(
  'does not take %o for a caller with every right',
  async (caller) => {
    const turnlog = await open();
    expect(() => turnlog.as(caller)).toThrow(expect.objectContaining({ code: 'invalid_request' }));
    await expect(turnlog.as({ apiKey: '' }).getSettings()).rejects.toMatchObject({ code: 'unauthenticated' });
  },
);
