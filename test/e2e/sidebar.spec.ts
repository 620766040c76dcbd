import { expect, it } from 'vitest';
import { collect } from '#contracts';
import { TestServer } from '../support/server.js';
import { assistant, onEveryStore, onOneStore, user } from './fixtures.js';

/** Two appends in one millisecond would tie. */
async function nextMillisecond() {
  const now = Date.now();
  while (Date.now() <= now) await new Promise((resolve) => setTimeout(resolve, 1));
}

onEveryStore('a sidebar', (suite) => {
  async function say(conversationId: string, userId: string) {
    await nextMillisecond();
    await suite.server.client.appendMessages({ conversationId, userId, messages: [user('Hello.')] });
  }
  async function listed(userId: string | undefined, limit?: number) {
    const all = suite.server.client.all('listConversations', { userId, orderBy: 'last_message', limit });
    return (await collect(all)).map(({ conversationId }) => conversationId);
  }

  it("lists a user's conversations by their last message, which no other change moves", async () => {
    const { client } = suite.server;
    for (const id of ['a', 'b', 'c', 'a']) await say(id, 'ann');
    await say('other', 'bo');
    await client.putConversation({ conversationId: 'empty', userId: 'ann', instructions: 'Be brief.' });
    await client.updateMetadata({ conversationId: 'b', metadata: { title: 'Renamed' } });
    await client.addPin({ conversationId: 'b', text: 'A note.' });
    for (const limit of [undefined, 1, 3])
      expect(await listed('ann', limit)).toEqual(['a', 'c', 'b', 'empty']);
    expect(await listed(undefined, 2)).toEqual(['other', 'a', 'c', 'b', 'empty']);

    await client.forkConversation({ conversationId: 'b', forkId: 'fork' });
    await client.deleteConversation({ conversationId: 'c' });
    expect(await listed('ann')).toEqual(['fork', 'a', 'b', 'empty']);
  });

  it('puts an imported chat where its own times do, and pages through ties', async () => {
    const { client } = suite.server;
    await say('in use', 'cy');
    const times = { new: '2025-01-01', old: '2020-01-01', 'tie 1': '2022-01-01', 'tie 2': '2022-01-01' };
    for (const [conversationId, sentAt] of Object.entries(times)) {
      const lines = [{ conversationId, userId: 'cy', sentAt, messages: [user('Hello.')] }];
      await collect(client.importConversations({ lines }));
    }
    expect(await listed('cy', 1)).toEqual(['in use', 'new', 'tie 2', 'tie 1', 'old']);
    expect((await client.getConversation({ conversationId: 'old' })).lastMessageAt).toBe(
      '2020-01-01T00:00:00.000Z',
    );
    await expect(client.listConversations({ orderBy: 'last_message', cursor: '12' })).rejects.toThrow(
      'cursor: is not the nextCursor',
    );
  });

  it('loses none of the fields of metadata that are changed at once', async () => {
    const chat = suite.chat();
    await chat.putConversation({ metadata: { kept: 1, gone: 2 } });
    const fields = Array.from({ length: 8 }, (_, index) => ({ [`field${index}`]: index }));
    await Promise.all([...fields, { gone: null }].map((metadata) => chat.updateMetadata({ metadata })));
    expect((await chat.getConversation()).metadata).toEqual(Object.assign({ kept: 1 }, ...fields));
  });
});

onOneStore('a change of metadata', (suite) => {
  it('keeps the exact text of other fields, and records nothing where nothing changes', async () => {
    const chat = suite.chat();
    const path = `/v1/conversations/${chat.conversationId}`;
    const headers = { 'content-type': 'application/json' };
    await suite.server.request('PUT', path, {
      body: Buffer.from('{"metadata":{"id":12345678901234567891}}'),
      headers,
    });
    const { revision } = await chat.updateMetadata({ metadata: { tags: ['a'] } });
    const [raw] = await collect(
      suite.server.client.raw('getConversation', { conversationId: chat.conversationId }),
    );
    expect(raw).toContain('{"id":12345678901234567891,"tags":["a"]}');
    expect((await chat.updateMetadata({ metadata: { tags: ['a'], absent: null } })).revision).toBe(revision);
  });

  it('is refused where the fields would add up to more than a request may hold', async ({
    onTestFinished,
  }) => {
    const server = await TestServer.start({ env: { TURNLOG_MAX_REQUEST_BYTES: '4096' } });
    onTestFinished(() => server.close());
    const chat = server.client.conversation('chat');
    await chat.putConversation({ metadata: { a: 'a'.repeat(3000) } });
    await expect(chat.updateMetadata({ metadata: { b: 'b'.repeat(3000) } })).rejects.toMatchObject({
      code: 'too_large',
    });
  });

  it('does not create a conversation', async () => {
    await expect(suite.chat().updateMetadata({ metadata: { title: 'Late' } })).rejects.toMatchObject({
      code: 'not_found',
    });
  });
});

onOneStore('a title', (suite) => {
  it.each([
    ['  Plan a\n trip. ', 'Plan a trip.'],
    ['word '.repeat(40), `${'word '.repeat(11)}word…`],
    ['👩‍👩‍👧'.repeat(70), `${'👩‍👩‍👧'.repeat(59)}…`],
  ])('is the start of the first question: %#', async (question, title) => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: [assistant('Welcome!'), user(question), user('Later.')] });
    expect((await chat.getConversation()).title).toBe(title);
  });

  it("is the app's own while it has one, and follows a redaction", async () => {
    const chat = suite.chat();
    const title = async () => (await chat.getConversation()).title;
    await chat.appendMessages({ messages: [user('Call Zora.'), assistant('Done.'), user('Thanks.')] });
    await chat.updateMetadata({ metadata: { title: 'About Zora' } });
    await chat.redact({ text: 'Zora', reason: 'Asked.' });
    expect(await title()).toBe('About [redacted]');
    await chat.updateMetadata({ metadata: { title: null } });
    expect(await title()).toBe('Call [redacted].');
    await chat.redact({ turns: [1], reason: 'Asked.' });
    expect(await title()).toBe('Thanks.');
  });
});
