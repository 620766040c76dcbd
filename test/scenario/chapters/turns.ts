import { expect, it, vi } from 'vitest';
import { assistant, patiently, type Story, user } from '../story.js';

export function turnsAndSettings({ call, chatWith, expectRefused }: Story) {
  it('merges settings and a profile, and takes null to clear', async () => {
    const chat = chatWith('profile/é 🙂');
    const retention = { maxAgeSeconds: 10_000_000_000, keepSummaries: false };
    expect(await call('putSettings', { keepTurns: 3, tokenizer: 'cl100k' })).toMatchObject({
      keepTurns: 3,
      tokenizer: 'cl100k',
    });
    const profile = { userId: 'ann', metadata: { plan: 'pro' }, instructions: 'Be brief.' };
    const settings = { budget: 900, strategy: 'window', autoSummarize: false, retention };
    expect(await chat('putConversation', { ...profile, settings })).toMatchObject({
      ...profile,
      settings: { ...settings, keepTurns: 3 },
    });

    await chat('putConversation', { metadata: null, settings: { strategy: null, retention: null } });
    const patched = await chat('getConversation');
    expect(patched).toMatchObject({
      userId: 'ann',
      settings: { budget: 900, strategy: 'hybrid', autoSummarize: false },
    });
    expect([patched.metadata, patched.settings.retention]).toEqual([undefined, undefined]);
    expect((await chat('putConversation', { settings: null })).settings.budget).toBeUndefined();

    await call('putSettings', { keepTurns: null, tokenizer: null });
    expect(await call('getSettings')).toMatchObject({ keepTurns: 8 });
    await vi.waitFor(async () => {
      const { conversations } = await call('listConversations', {
        userId: 'ann',
        since: '2020-01-01T00:00:00Z',
      });
      expect(conversations).toMatchObject([{ conversationId: 'profile/é 🙂' }]);
    }, patiently);
  });

  it('serves a sidebar', async () => {
    const [first, second] = [chatWith('sidebar 1'), chatWith('sidebar 2')];
    await first('putConversation', { userId: 'sid', metadata: { plan: 'pro', starred: true } });
    await second('putConversation', { userId: 'sid' });
    await first('appendMessages', { messages: [user('Book a table.')] });
    const renamed = await second('updateMetadata', { metadata: { title: 'Dinner' } });
    expect(renamed).toMatchObject({ title: 'Dinner' });
    expect((await first('updateMetadata', { metadata: { starred: null } })).metadata).toEqual({
      plan: 'pro',
    });
    const { conversations } = await call('listConversations', { userId: 'sid', orderBy: 'last_message' });
    expect(conversations).toMatchObject([{ title: 'Book a table.' }, { title: 'Dinner' }]);
    const conversationIds = ['sidebar 2', 'no such sidebar', 'sidebar 1', 'sidebar 2'];
    expect(await call('getConversations', { conversationIds })).toEqual({
      conversations: conversations.toReversed(),
    });
  });

  it('saves and loads UI messages', async () => {
    const chat = chatWith('ui');
    const question = { id: 'q', role: 'user', parts: [{ type: 'text', text: 'Hello.' }] };
    const message = {
      id: 'a',
      role: 'assistant',
      metadata: { liked: true },
      parts: [{ type: 'text', text: 'Hi.' }],
    };
    await chat('resendMessages', { format: 'ai-sdk', messages: [question] });
    const { receiptId } = (await chat('buildContext', { budget: 500 })).receipt;
    await chat('appendMessages', { messages: [assistant('Hi.')], receiptId });
    expect(await chat('saveUiReply', { receiptId, message })).toEqual({ saved: true });
    expect(await chat('saveUiReply', { receiptId, message })).toEqual({ saved: false });
    const { messages } = await chat('listUiMessages', { newestFirst: true });
    expect(messages).toMatchObject([
      { turn: 1, message },
      { turn: 1, message: question },
    ]);
    expect((await chat('listTurns', { uiCopies: true })).turns).toMatchObject([
      { uiCopies: { messages: [message] } },
    ]);
  });

  it('appends once, resends, edits, rewinds and pages', async () => {
    const [conversationId, chat] = ['turns', chatWith('turns')];
    const history = [user('Book a table.'), assistant('For when?')];
    const first = {
      messages: history,
      idempotencyKey: 'k',
      expectedHistoryRevision: 0,
      sentAt: '2026-03-01T09:30:00.250Z',
      sourceIds: ['a', 'b'],
      reasoningTokens: 40,
    };
    const appended = await chat('appendMessages', first);
    expect(await chat('appendMessages', first)).toEqual(appended);
    await expectRefused(
      'appendMessages',
      { ...first, conversationId, messages: [user('No.'), assistant('Fine.')] },
      { code: 'idempotency_conflict' },
    );
    // A zero that is given is a condition, and must not be taken for none.
    await expectRefused(
      'appendMessages',
      { conversationId, messages: history, expectedHistoryRevision: 0 },
      { code: 'revision_conflict' },
    );

    history.push(user('Tonight.'), assistant('Done.'));
    expect(await chat('resendMessages', { messages: history })).toMatchObject({ lastTurn: 2 });
    const sentAt = ['1969-12-31T23:59:59.500Z', '2026-03-02T00:00:00.000Z'];
    await chat('editTurn', {
      turn: 2,
      messages: [user('Friday.'), assistant('Do')],
      finish: 'stopped',
      sentAt,
      sourceIds: ['c', 'd'],
    });
    const page = await chat('listTurns', { limit: 1 });
    expect(page.turns).toMatchObject([
      { turn: 1, messages: [{ sentAt: first.sentAt }, { sentAt: first.sentAt, sourceId: 'b' }] },
    ]);
    expect((await chat('listTurns', { cursor: page.nextCursor })).turns).toMatchObject([
      {
        messages: [
          { message: user('Friday.'), sentAt: sentAt[0] },
          { finish: 'stopped', sentAt: sentAt[1], sourceId: 'd' },
        ],
      },
    ]);

    await chat('rewind', { toTurn: 1 });
    expect((await chat('listTurns', { from: 2 })).turns).toEqual([]);
    expect((await chat('listTurns', { from: 2, to: 2, atRevision: page.revision })).turns).toHaveLength(1);
  });

  it('reads and searches an earlier revision', async () => {
    const chat = chatWith('earlier');
    await chat('appendMessages', { messages: [user('Who booked it?'), assistant('Ann.')] });
    const { revision: atRevision, tokens } = await chat('getConversation');
    await chat('editTurn', { turn: 1, messages: [user('Hello.')] });
    expect(await chat('getConversation', { atRevision })).toMatchObject({ revision: atRevision, tokens });
    const search = { query: 'Who booked it?', atRevision, highlight: true, includeCopies: true };
    expect((await chat('searchConversation', search)).hits).toMatchObject([{ matchedWords: ['booked'] }]);
    expect(await chat('listTurns', { edits: true })).toMatchObject({
      highestTurn: 1,
      turns: [{ editedAtRevision: atRevision + 1 }],
    });
  });

  it('reads back a NUL and a lone surrogate as they were sent', async () => {
    const chat = chatWith('odd');
    const messages = [user('\ufeffa\u0000b \ud83d c 🙂')];
    await chat('appendMessages', { messages });
    expect((await chat('listTurns')).turns[0].messages[0].message).toEqual(messages[0]);
    await chat('addPin', { text: '\ufeffx\u0000y 🙂' });
    expect((await chat('listPins')).pins[0].text).toBe('\ufeffx\u0000y 🙂');
  });
}
