import { randomUUID } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { type App, assistant, formats, proxySuite, user } from './fixtures.js';

const suite = proxySuite();
const allergy = 'I am allergic to peanuts.';

describe.each(formats)('user memory, over %s', (format) => {
  /** A user who has told an earlier chat of an allergy. */
  async function returningUser() {
    const headers = { 'Turnlog-User': randomUUID(), 'Turnlog-User-Memory': 'true' };
    const earlier = suite.app(format, headers);
    suite.upstream.next({ text: 'The Larkspur bistro has safe dishes.' });
    await earlier.ask([user(allergy)]);
    await earlier.chat.compact({ wait: true });
    return headers;
  }

  it('is in the very first prompt, and is never stored as a message', async () => {
    const app = suite.app(format, await returningUser());
    const reply = await app.ask([user('Dinner?')], { system: 'Be brief.' });
    expect(suite.prompt().join()).toContain(allergy);
    await app.ask([user('Dinner?'), reply, user('And dessert?')]);
    expect(suite.prompt().join()).toContain(allergy);
    expect((await app.stored()).map(([question, ...rest]) => [question, rest.length])).toEqual([
      ['Dinner?', 1],
      ['And dessert?', 1],
    ]);
  });

  it('takes an edit of the resent history, and keeps the prefix while the user goes on elsewhere', async () => {
    const headers = await returningUser();
    const app = suite.app(format, headers);
    const reply = await app.ask([user('Dinner?')]);
    await app.ask([user('Dinner?'), reply, user('Dessert?')]);
    const before = suite.prompt();
    const elsewhere = suite.app(format, headers);
    await elsewhere.ask([user('I live in Lisbon.')]);
    await elsewhere.chat.compact({ wait: true });
    await app.ask([user('Dinner?'), reply, user('Coffee?')]);
    expect(suite.prompt()).toEqual([...before.slice(0, -1), 'Coffee?']);
    expect((await app.stored()).map(([question]) => question)).toEqual(['Dinner?', 'Coffee?']);
    const { events } = await app.chat.listEvents();
    expect(events.filter(({ type }) => type === 'SettingsChanged')).toHaveLength(1);
  });

  it('recalls from the other conversations when asked to', async () => {
    const headers = await returningUser();
    const question = [user('Which bistro has safe dishes?')];
    await suite.app(format, headers).ask(question);
    expect(suite.prompt().join()).not.toContain('Larkspur');
    await suite.app(format, { ...headers, 'Turnlog-Recall': 'true' }).ask(question);
    expect(suite.prompt().join()).toContain('Larkspur');
  });

  it('is off without the header, and can be turned off again', async () => {
    const headers = await returningUser();
    await suite.app(format, { 'Turnlog-User': headers['Turnlog-User'] }).ask([user('Dinner?')]);
    expect(suite.prompt()).toEqual(['Dinner?']);
    const app = suite.app(format, headers);
    await app.ask([user('Dinner?')]);
    await app.ask([user('Lunch?')], {}, { headers: { 'Turnlog-User-Memory': 'false' } });
    expect(suite.prompt().join()).not.toContain(allergy);
  });

  it("needs a user, and does not take over another user's conversation", async () => {
    const refusal = { status: 400, message: expect.stringContaining('Turnlog-User') };
    const app = suite.app(format, { 'Turnlog-User-Memory': 'true' });
    await expect(app.ask([user('Hi.')])).rejects.toMatchObject(refusal);
    await app.chat.putConversation({ userId: 'owner' });
    const asOther = { headers: { 'Turnlog-User': 'other' } };
    await expect(app.ask([user('Hi.')], { system: 'Be brief.' }, asOther)).rejects.toMatchObject(refusal);
    expect(await app.chat.getConversation()).toMatchObject({
      userId: 'owner',
      settings: { userMemory: false },
    });
  });
});

describe.each(formats)('a fork, over %s', (format) => {
  const history = [user('One?'), assistant('1.'), user('Two?'), assistant('2.'), user('Three?')];
  const trunk = [
    ['One?', '1.'],
    ['Two?', '2.'],
    ['Three?', '3.'],
  ];

  async function source(headers = {}): Promise<App> {
    const app = suite.app(format, headers);
    suite.upstream.next({ text: '3.' });
    await app.ask(history);
    return app;
  }

  async function expectBranch(from: App, fork: App, messages: object[]) {
    suite.upstream.next({ text: 'Other.' }, { text: 'More.' });
    await fork.ask(messages);
    expect(suite.prompt()).toEqual(['One?', '1.', 'Other?']);
    await fork.ask([user('More?')]);
    expect(await fork.stored()).toEqual([trunk[0], ['Other?', 'Other.'], ['More?', 'More.']]);
    expect((await fork.chat.getConversation()).forkedFrom?.conversationId).toBe(from.conversationId);
    expect(await from.stored()).toEqual(trunk);
  }

  it('made by the API takes a resent history without storing it again', async () => {
    const [from, fork] = [await source(), suite.app(format)];
    await from.chat.forkConversation({ forkId: fork.conversationId, toTurn: 1 });
    const { turns } = await fork.chat.listTurns();
    await expectBranch(from, fork, [...history.slice(0, 2), user('Other?')]);
    expect((await fork.chat.listTurns()).turns[0]).toEqual(turns[0]);
  });

  it('is made by a header, and ends where the resent history does', async () => {
    const from = await source();
    const fork = suite.app(format, { 'Turnlog-Fork-Of': from.conversationId });
    await expectBranch(from, fork, [...history.slice(0, 2), user('Other?')]);
  });

  it('is made at a turn, for an app that sends only what is new', async () => {
    const from = await source();
    const fork = suite.app(format, { 'Turnlog-Fork-Of': from.conversationId, 'Turnlog-Fork-Turn': '1' });
    await expectBranch(from, fork, [user('Other?')]);
  });

  it('is not made from a bad request', async () => {
    const of = { 'Turnlog-Fork-Of': (await source({ 'Turnlog-User': 'owner' })).conversationId };
    for (const [headers, status, cause] of [
      [{ 'Turnlog-Fork-Of': 'none' }, 404, 'Turnlog-Fork-Of'],
      [{ 'Turnlog-Fork-Turn': '1' }, 400, 'Turnlog-Fork-Of'],
      [{ ...of, 'Turnlog-Fork-Turn': '4' }, 400, 'Turnlog-Fork-Turn'],
      [{ ...of, 'Turnlog-User': 'other' }, 400, 'Turnlog-User'],
    ] as const) {
      const fork = suite.app(format, headers);
      await expect(fork.ask([user('Hi.')])).rejects.toMatchObject({
        status,
        message: expect.stringContaining(cause),
      });
      await expect(fork.chat.getConversation()).rejects.toMatchObject({ code: 'not_found' });
    }
  });
});
