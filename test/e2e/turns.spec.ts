import { expect, it } from 'vitest';
import {
  assistant,
  call,
  chatter,
  onEveryStore,
  onOneStore,
  promptText,
  result,
  storedMessages,
  user,
} from './fixtures.js';

onEveryStore('appending', (suite) => {
  it('reads a message back as the very text that was sent', async () => {
    const { conversationId } = suite.chat();
    const message =
      '{"role":"user", "content":"\\u00e9\\/","9":1,"2":12345678901234567890.50,"x-app":{"b":[],"a":null}}';
    const path = `/v1/conversations/${conversationId}`;
    await suite.server.request('POST', `${path}/messages`, { body: `{"messages":[${message}]}` });
    await suite.server.restart();
    expect((await suite.server.request('GET', `${path}/turns`)).text).toContain(message);
  });

  it('F8: stores a request once under its idempotency key, also across a restart', async () => {
    const chat = suite.chat();
    const request = { messages: [user('Book a table.')], idempotencyKey: 'k' };
    const answers = [await chat.appendMessages(request), await chat.appendMessages(request)];
    await suite.server.restart();
    expect([await chat.appendMessages(request), answers[1]]).toEqual([answers[0], answers[0]]);
    await expect(chat.appendMessages({ ...request, messages: [user('Other.')] })).rejects.toMatchObject({
      code: 'idempotency_conflict',
    });
    expect(await storedMessages(chat)).toEqual(request.messages);
  });

  it('F10: stores the pairs of twenty writers unbroken, and lets one of two conditional writers win', async () => {
    const chat = suite.chat();
    const pairs = Array.from({ length: 20 }, (_, index) => chatter(1, index));
    const answers = await Promise.all(pairs.map((messages) => chat.appendMessages({ messages })));
    const { turns, historyRevision } = await chat.listTurns();
    expect(
      answers.map(({ firstTurn }) => turns[firstTurn - 1].messages.map(({ message }) => message)),
    ).toEqual(pairs);
    expect(turns).toHaveLength(20);

    const racing = ['a', 'b'].map((text) =>
      chat.appendMessages({ messages: [user(text)], expectedHistoryRevision: historyRevision }),
    );
    const outcomes = await Promise.all(
      racing.map((answer) =>
        answer.then(
          () => 'won',
          ({ code }) => code,
        ),
      ),
    );
    expect(outcomes.toSorted((a, b) => a.localeCompare(b))).toEqual(['revision_conflict', 'won']);
  });

  it.each([
    ['F24: a special token', 'What does <|endoftext|> mean?'],
    ['F25: Japanese with no break', '吾輩は猫である名前はまだ無い'.repeat(2200)],
    ['F26: NUL and a lone surrogate', 'a\u0000b\ud83d'],
    ['100,000 characters without a space', 'x'.repeat(100_000)],
  ])('stores, summarizes and prompts with %s', async (_, text) => {
    const chat = suite.chat();
    const messages = [user(text), call('a'), result('a', text), assistant('Noted.'), ...chatter(20)];
    await chat.appendMessages({ messages });
    expect(await storedMessages(chat)).toEqual(messages);
    expect(await chat.compact({ wait: true })).toMatchObject({ done: true, failures: [] });
    expect((await chat.buildContext({ budget: 10_000 })).tokens).toBeLessThanOrEqual(10_000);
    expect(await promptText(chat, { budget: 100_000, strategy: 'trim' })).not.toContain('\\ud83d');
  });

  it("lists a user's conversations, newest first, as soon as they are written", async () => {
    const chats = [suite.chat(), suite.chat(), suite.chat()];
    for (const [index, chat] of chats.entries())
      await chat.appendMessages({ messages: [user('Hi.')], userId: index === 1 ? 'bo' : 'ann' });
    const first = await suite.server.client.listConversations({ userId: 'ann', limit: 1 });
    const second = await suite.server.client.listConversations({ userId: 'ann', cursor: first.nextCursor });
    expect(
      [...first.conversations, ...second.conversations].map(({ conversationId }) => conversationId),
    ).toEqual([chats[2].conversationId, chats[0].conversationId]);
    expect(second.nextCursor).toBeUndefined();
  });
});

onOneStore('the rules of appending', (suite) => {
  it('groups messages into turns, and keeps the opening system message as the instructions', async () => {
    const chat = suite.chat();
    const messages = [
      assistant('Hello.'),
      user('Weather?'),
      call('a'),
      result('a', 'Rain.'),
      assistant('Rain.'),
      user('Thanks.'),
    ];
    const appended = await chat.appendMessages({
      messages: [{ role: 'system', content: 'Be brief.' }, ...messages],
    });
    expect(appended).toMatchObject({ firstTurn: 1, lastTurn: 3 });
    expect((await chat.listTurns()).turns.map((turn) => turn.messages.length)).toEqual([1, 4, 1]);
    expect(await storedMessages(chat, { limit: 1 })).toEqual(messages);
    expect(await chat.getConversation()).toMatchObject({ instructions: 'Be brief.', lastTurn: 3 });
  });

  it('F7: records only the difference of a resent history', async () => {
    const chat = suite.chat();
    const messages = [
      user('Ready?'),
      assistant('Are you?'),
      user('yes'),
      assistant('Sure?'),
      user('yes'),
      assistant('Good.'),
    ];
    const revisions = [];
    for (const length of [2, 4, 6, 6])
      revisions.push((await chat.resendMessages({ messages: messages.slice(0, length) })).historyRevision);
    expect(await storedMessages(chat)).toEqual(messages);
    expect(revisions[3]).toBe(revisions[2]);
  });

  it('F9: keeps the order of appending, whatever sentAt says', async () => {
    const chat = suite.chat();
    const [first, second] = [
      [user('When?'), call('a'), result('a', 'Noon.')],
      [assistant('At noon.'), user('Thanks.')],
    ];
    await chat.appendMessages({ messages: first, sentAt: '2026-03-01T12:00:00Z' });
    await chat.appendMessages({ messages: second, sentAt: '2026-03-01T11:00:00Z' });
    expect(await storedMessages(chat)).toEqual([...first, ...second]);
    expect((await chat.buildContext({ budget: 1000 })).messages).toEqual([...first, ...second]);
  });

  it.each([
    ['an unknown role', [user('Hi.'), { role: 'wizard', content: 'Hi.' }], 'messages[1].role'],
    ['a result with no call', [user('Hi.'), result('nowhere', 'Rain.')], 'messages[1]'],
  ])('refuses %s, names the field and stores nothing', async (_, messages, path) => {
    const chat = suite.chat();
    await expect(chat.appendMessages({ messages })).rejects.toMatchObject({
      code: 'invalid_request',
      message: expect.stringContaining(path),
    });
    await expect(chat.getConversation()).rejects.toMatchObject({ code: 'not_found' });
  });
});
