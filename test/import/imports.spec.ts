import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { TestServer } from '../support/server.js';
import { webUiMessages } from './app-exports.js';
import { assistant, chat, jsonLines, user } from './exports.js';

let server: TestServer;
beforeAll(async () => {
  server = await TestServer.start({
    env: { TURNLOG_MAX_MESSAGES: '1000', TURNLOG_MAX_REQUEST_BYTES: '200000' },
  });
});
afterAll(() => server.close());

async function post(body: string) {
  const { text } = await server.request('POST', '/v1/imports', { body });
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

async function put(conversationId: string, messages: unknown[], fields = {}) {
  const [result] = await post(jsonLines([{ conversationId, messages, ...fields }]));
  return result;
}

const on = (conversationId: string) => server.client.conversation(conversationId);

async function messagesOf(conversationId: string) {
  const { turns } = await on(conversationId).listTurns();
  return turns.flatMap(({ messages }) => messages.map(({ message }) => message));
}

describe('a first import', () => {
  it.each(['gpt-5', 'mistral-large-latest', undefined])(
    "stores Open WebUI's own fields, and sends none to %s",
    async (model) => {
      const saved = webUiMessages(['Which ferry?', 'The red one.']);
      const last = { role: 'user', content: 'Is "parentId" a field?', prefix: false };
      await put(`web-ui-${model}`, [...saved, last]);
      expect(await messagesOf(`web-ui-${model}`)).toEqual([...saved, last]);
      const { messages } = await on(`web-ui-${model}`).buildContext({ budget: 2000, model });
      expect(messages).toEqual([user('Which ferry?'), assistant('The red one.'), last]);
    },
  );

  it('keeps times, ids, the owner and the metadata', async () => {
    const sentAt = ['2020-01-01T00:00:00.000Z', '2019-01-01T00:00:00.000Z'];
    const fields = { sentAt, sourceIds: ['a', null], userId: 'u1', metadata: { title: 'T' } };
    expect(await put('kept', chat(1), fields)).toEqual({
      line: 1,
      conversationId: 'kept',
      turns: 1,
      messages: 2,
      added: 2,
    });
    expect((await on('kept').listTurns()).turns[0]?.messages).toMatchObject([
      { sentAt: sentAt[0], sourceId: 'a' },
      { sentAt: sentAt[1] },
    ]);
    expect(await on('kept').getConversation()).toMatchObject({ userId: 'u1', metadata: { title: 'T' } });
  });

  it('reports each bad line by its number, and takes the rest', async () => {
    const lines = [
      `\uFEFF${JSON.stringify({ conversationId: 'first', messages: chat(1) })}`,
      '',
      '{"conversationId":',
      '[]',
      ...[
        { conversationId: 'role', messages: [user('a'), { role: 'robot', content: 'b' }] },
        { conversationId: 'times', messages: chat(1), sentAt: ['2020-01-01'] },
        { conversationId: 'many', messages: chat(501) },
        { conversationId: 'x'.repeat(201), messages: chat(1) },
        { conversationId: 'meta', messages: chat(1), metadata: [1] },
        { conversationId: 'last', messages: chat(1) },
      ].map((line) => JSON.stringify(line)),
    ];
    const results = await post(lines.join('\r\n'));
    expect(results.map(({ line, added, error }) => [line, added ?? error.path])).toEqual([
      [1, 2],
      [3, 'line'],
      [4, 'line'],
      [5, 'messages[1].role'],
      [6, 'sentAt'],
      [7, 'messages'],
      [8, 'conversationId'],
      [9, 'metadata'],
      [10, 2],
    ]);
  });

  it('applies the limit on size to a line, not to the body', async () => {
    const line = (conversationId: string, words: number) => ({
      conversationId,
      messages: [user('word '.repeat(words))],
    });
    const results = await post(
      jsonLines([line('big-1', 30_000), line('big-2', 30_000), line('big-3', 50_000)]),
    );
    expect(results).toMatchObject([{ added: 1 }, { added: 1 }, { line: 3, error: { code: 'too_large' } }]);
  });

  it('records nothing of a line whose last message is bad', async () => {
    const { error } = await put('orphan', [
      ...chat(100),
      { role: 'tool', tool_call_id: 'none', content: '' },
    ]);
    expect(error.path).toBe('messages[200]');
    await expect(on('orphan').getConversation()).rejects.toMatchObject({ code: 'not_found' });
  });

  it('commits a long history in steps, with a call and its result in different ones', async () => {
    const call = {
      role: 'assistant',
      tool_calls: [{ id: 'c', type: 'function', function: { name: 'f', arguments: '{}' } }],
    };
    const messages = [
      ...chat(31),
      user('Go.'),
      call,
      { role: 'tool', tool_call_id: 'c', content: 'ok' },
      ...chat(70),
    ];
    expect(await put('steps', messages)).toMatchObject({ turns: 102, added: 205 });
    expect(await messagesOf('steps')).toEqual(messages);
    expect((await on('steps').getConversation()).historyRevision).toBe(4);
  });
});

describe('importing again', () => {
  const changes: Record<string, (conversation: ReturnType<typeof on>) => Promise<unknown>> = {
    nothing: async () => {},
    'an edit': (c) => c.editTurn({ turn: 2, messages: [user('Other?'), assistant('Other.')] }),
    'a rewind': (c) => c.rewind({ toTurn: 1 }),
    'a later append': (c) => c.appendMessages({ messages: [user('More.')] }),
    'new instructions and metadata': (c) =>
      c.putConversation({ instructions: 'Be brief.', metadata: null, userId: null }),
    'a redacted turn': (c) => c.redact({ turns: [2, 3], reason: 'Asked.' }),
    'a redacted text': (c) => c.redact({ text: 'Answer 2', reason: 'Asked.' }),
  };

  it.each(Object.keys(changes))('adds nothing after %s, and a longer export adds the rest', async (id) => {
    const fields = { userId: 'u1', metadata: { title: 'Answer 2' } };
    await put(id, chat(3), fields);
    await changes[id]!(on(id));
    const [before, messages] = [await on(id).getConversation(), await messagesOf(id)];

    expect(await put(id, chat(3), fields)).toMatchObject({ added: 0 });
    expect(await put(id, chat(2), fields)).toMatchObject({ added: 0 });
    expect(await on(id).getConversation()).toEqual(before);
    expect(await put(id, chat(5), fields)).toMatchObject({ added: 4 });
    expect(await put(id, chat(5), fields)).toMatchObject({ added: 0 });
    expect(await messagesOf(id)).toEqual([...messages, ...chat(5).slice(6)]);
  });

  it('does not repeat what the app has appended itself, even once that is erased', async () => {
    await put('both', chat(1));
    await on('both').appendMessages({ messages: chat(3).slice(2) });
    await on('both').redact({ turns: [2], reason: 'Asked.' });
    expect(await put('both', chat(4))).toMatchObject({ added: 2 });
    expect(await put('both', chat(4))).toMatchObject({ added: 0 });
    expect(await messagesOf('both')).toEqual(chat(4).toSpliced(2, 2));
  });

  it('refuses another chat under the same id, whether the first was imported or appended', async () => {
    await put('imported', chat(2));
    await on('appended').appendMessages({ messages: chat(2) });
    for (const id of ['imported', 'appended']) {
      const { error } = await put(id, [...chat(1), user('Else?'), ...chat(2)]);
      expect(error).toMatchObject({ code: 'revision_conflict', path: 'messages[2]' });
      expect(await messagesOf(id)).toEqual(chat(2));
    }
  });

  it("refuses another user's conversation", async () => {
    await put('owned', chat(1), { userId: 'u1' });
    expect(await put('owned', chat(1), { userId: 'u2' })).toMatchObject({ error: { path: 'userId' } });
  });

  it('fills a conversation that has only instructions', async () => {
    await on('prepared').putConversation({ instructions: 'Be brief.' });
    expect(await put('prepared', chat(2))).toMatchObject({ added: 4 });
    expect(await put('prepared', chat(2))).toMatchObject({ added: 0 });
  });

  it('joins lines by their offset, and refuses a gap', async () => {
    await put('parts', chat(1));
    expect(await put('parts', chat(3).slice(4), { offset: 4 })).toMatchObject({ error: { path: 'offset' } });
    expect(await put('parts', chat(3).slice(1), { offset: 1 })).toMatchObject({ added: 4 });
    expect(await messagesOf('parts')).toEqual(chat(3));
  });

  it('stores each message once when imports race', async () => {
    const results = await Promise.all([1, 2, 3].map(() => put('race', chat(150))));
    expect(results.reduce((sum, { added }) => sum + added, 0)).toBe(300);
    expect(await messagesOf('race')).toEqual(chat(150));
  });
});

describe('summarizing', () => {
  const summaryCount = async (id: string) => (await on(id).listSummaries()).summaries.length;
  const uses: Record<string, (conversation: ReturnType<typeof on>) => Promise<unknown>> = {
    prompt: (c) => c.buildContext({ budget: 500 }),
    append: (c) => c.appendMessages({ messages: [user('More.')] }),
    compact: (c) => c.compact(),
  };

  it.each(Object.keys(uses))('waits for the first %s', async (id) => {
    await put(id, chat(40));
    // A conversation that was written later and is summarized shows that the workers have passed this one.
    await on(`${id}-live`).appendMessages({ messages: chat(40) });
    await expect.poll(() => summaryCount(`${id}-live`), { timeout: 30_000 }).toBe(2);
    expect(await summaryCount(id)).toBe(0);

    await uses[id]!(on(id));
    await expect.poll(() => summaryCount(id), { timeout: 30_000 }).toBe(2);
  });
});
