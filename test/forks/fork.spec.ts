import { expect, it } from 'vitest';
import type { ConversationHandle } from '#client';
import { collect } from '#contracts';
import {
  assistant,
  chatter,
  faultyChain,
  onEveryStore,
  onOneStore,
  rule,
  storedMessages,
  summarized,
  toolCalls,
  user,
} from '../e2e/fixtures.js';
import { forkOf, holds, messageIdsOf, nextPrompt, reason, secret, withSecret } from './fixtures.js';

const budgets = [300, 600, 900, 1500, 4000];

const promptsOf = (chat: ConversationHandle, request: object = {}) =>
  Promise.all(budgets.map((budget) => nextPrompt(chat, { budget, ...request })));

const rangesOf = async (chat: ConversationHandle) =>
  (await collect(chat.all('listSummaries'))).map(({ firstTurn, lastTurn }) => `${firstTurn}-${lastTurn}`);

onEveryStore('a fork', (suite) => {
  it('has the history, profile, pins and summaries of its range, and leaves its source as it was', async () => {
    const source = suite.chat();
    await summarized(source, 20);
    await source.putConversation({ userId: 'ana', metadata: { topic: 'maps' }, instructions: 'Be brief.' });
    await source.addPin({ text: 'From turn 3.', sourceTurn: 3 });
    await source.addPin({ text: 'From turn 15.', sourceTurn: 15 });
    const before = await source.getConversation();

    const fork = suite.chat();
    const answer = await source.forkConversation({ forkId: fork.conversationId, toTurn: 10 });
    const { userId, metadata, instructions, settings, conversationId } = before;
    const messageId = (await messageIdsOf(source, 10)).at(-1);
    expect(answer).toMatchObject({ userId, metadata, instructions, settings, lastTurn: 10 });
    expect(answer.forkedFrom).toEqual({ conversationId, turn: 10, messageId });
    expect(await storedMessages(fork)).toEqual((await storedMessages(source)).slice(0, 20));
    expect((await fork.listPins()).pins.map(({ text }) => text)).toEqual(['From turn 3.']);
    expect((await rangesOf(fork)).sort()).toEqual(['1-4', '1-8', '5-8']);
    expect(await fork.verify()).toMatchObject({ ok: true });
    expect(await source.getConversation()).toEqual(before);

    await suite.server.restart();
    expect(await fork.getConversation()).toEqual(answer);
  });

  it('stays whole when its source is edited, rewound and deleted', async () => {
    const source = await withSecret(suite.chat());
    const fork = await forkOf(suite, source);
    const [messages, prompts] = [await storedMessages(fork), await promptsOf(fork)];
    await source.editTurn({ turn: 1, messages: [user('Another start.')] });
    await source.rewind({ toTurn: 3 });
    await source.deleteConversation();
    expect([await storedMessages(fork), await promptsOf(fork)]).toEqual([messages, prompts]);
    expect((await fork.getConversation()).forkedFrom).not.toHaveProperty('conversationId');
    expect(await fork.verify()).toMatchObject({ ok: true });

    await source.appendMessages({ messages: chatter(1) });
    expect((await fork.getConversation()).forkedFrom).not.toHaveProperty('conversationId');
  });

  it('leaves its source whole when it is edited, rewound and deleted', async () => {
    const source = await withSecret(suite.chat());
    const before = [await source.getConversation(), await promptsOf(source)];
    const fork = await forkOf(suite, source);
    expect((await fork.editTurn({ turn: 1, messages: [user('Another start.')] })).invalidated).toHaveLength(
      2,
    );
    await fork.rewind({ toTurn: 3 });
    await fork.deleteConversation();
    expect([await source.getConversation(), await promptsOf(source)]).toEqual(before);
  });

  it('is made once by requests that race or come again', async () => {
    const source = await withSecret(suite.chat());
    const request = { forkId: suite.chat().conversationId };
    const [first, ...rest] = await Promise.all([1, 2, 3].map(() => source.forkConversation(request)));
    await source.appendMessages({ messages: chatter(1, 11) });
    expect([...rest, await source.forkConversation(request)]).toEqual([first, first, first]);
    expect(first.lastTurn).toBe(10);
  });
});

onOneStore('a fork', (suite) => {
  it('gives the prompts that its source gave at that point', async () => {
    const source = suite.chat();
    await source.putConversation({ settings: { leafTurns: 4, rollUpInputs: 2, keepTurns: 2 } });
    const then = [];
    for (let turn = 1; turn <= 34; turn++) {
      await source.appendMessages({ messages: chatter(1, turn) });
      if (turn % 11 === 0) await source.addPin({ text: `Pinned at turn ${turn}.` });
      await source.compact({ wait: true });
      then.push([await promptsOf(source), await promptsOf(source, { query: 'glaciers' })]);
    }
    for (const [index, prompts] of then.entries()) {
      const fork = await forkOf(suite, source, { toTurn: index + 1 });
      await fork.compact({ wait: true });
      const now = [await promptsOf(fork), await promptsOf(fork, { query: 'glaciers' })];
      expect({ turn: index + 1, prompts: now }).toEqual({ turn: index + 1, prompts });
    }
  });

  it("tries another reply from the user's message", async () => {
    const source = await withSecret(suite.chat());
    const [toMessageId] = await messageIdsOf(source, 8);
    const fork = await forkOf(suite, source, { toMessageId });
    expect(await rangesOf(fork)).toEqual(['1-4']);
    expect(await fork.appendMessages({ messages: [assistant('Another reply.')] })).toMatchObject({
      lastTurn: 8,
      invalidated: [],
    });
    expect((await storedMessages(fork)).slice(-2)).toEqual([chatter(1, 8)[0], assistant('Another reply.')]);
  });

  it('names its own messages in the work log of a long turn', async () => {
    const source = suite.chat();
    await source.putConversation({ settings: { leafTokens: 100, rollUpInputs: 2 } });
    await source.appendMessages({ messages: [user('Check every part.'), ...toolCalls(1, 20)] });
    await source.compact({ wait: true });
    const then = await promptsOf(source);
    const toMessageId = (await messageIdsOf(source, 1)).at(-1);
    await source.appendMessages({ messages: toolCalls(21, 30) });
    await source.compact({ wait: true });

    const fork = await forkOf(suite, source, { toMessageId });
    const own = await messageIdsOf(fork, 1);
    const named = JSON.stringify(await collect(fork.all('listSummaries'))).match(/msg_\d+_\d+/g);
    expect(own).toEqual(expect.arrayContaining(named!));
    expect(await promptsOf(fork)).toEqual(then);
  });

  it('takes the history as it stands, after edits, rewinds and redactions', async () => {
    const source = await withSecret(suite.chat(), { turns: 30 });
    await source.editTurn({ turn: 3, messages: [user('Asked again.'), assistant('Answered again.')] });
    await source.redact({ text: secret, reason });
    await source.redact({ turns: [5, 6, 7, 8, 10], reason });
    await source.rewind({ toTurn: 26 });
    await source.compact({ wait: true });

    const fork = await forkOf(suite, source);
    const turnsOf = async (chat: ConversationHandle) =>
      JSON.stringify(await collect(chat.all('listTurns'))).replaceAll(/_\d{12}_/g, '_');
    expect(await turnsOf(fork)).toEqual(await turnsOf(source));
    expect(await promptsOf(fork)).toEqual(await promptsOf(source));
    for (const gone of [secret, 'Question 3:', 'Question 5:', 'Question 27:'])
      expect(await holds(fork, gone)).toBe(false);
    expect(await fork.verify()).toMatchObject({ ok: true });
    // The summary of turns 25 to 28 was rebuilt after the rewind, and came along.
    expect(await fork.appendMessages({ messages: chatter(1, 31) })).toMatchObject({
      lastTurn: 29,
      invalidated: [],
    });
  });

  it('does not store redacted text that a client resends', async () => {
    const source = await withSecret(suite.chat(), { turns: 5 });
    const history = await storedMessages(source);
    await source.redact({ text: secret, reason });
    await source.redact({ turns: [3], reason });
    const fork = await forkOf(suite, source);
    await fork.resendMessages({ messages: [...history, user('And now?')] });
    expect([await holds(fork), await holds(fork, 'Question 3:'), await holds(fork, 'And now?')]).toEqual([
      false,
      false,
      true,
    ]);
  });

  it('keeps what a repair requires, through later rebuilds', async () => {
    const source = suite.chat();
    const [{ summaryId }] = await faultyChain(source);
    await source.repairSummary({ summaryId, reason: 'It lost the rule.', mustInclude: [rule], wait: true });
    const fork = await forkOf(suite, source);
    expect(await promptsOf(fork)).toEqual(await promptsOf(source));
    expect((await fork.listCases()).cases).toMatchObject([{ mustInclude: [rule] }]);

    await fork.editTurn({ turn: 2, messages: [user('Asked again.')] });
    await fork.compact({ wait: true });
    expect((await nextPrompt(fork)).text).toContain(rule);
    await source.redact({ turns: [1], reason });
    expect(await holds(fork, rule)).toBe(false);
  });

  it('refuses an id in use, and a point that is not there', async () => {
    const [source, other] = [await withSecret(suite.chat()), await withSecret(suite.chat())];
    const { conversationId: forkId } = await forkOf(suite, source, { toTurn: 4 });
    const conflict = { code: 'revision_conflict', message: expect.stringContaining('forkId') };
    for (const request of [
      { forkId },
      { forkId, toTurn: 5 },
      { forkId: other.conversationId },
      { forkId: source.conversationId },
    ])
      await expect(source.forkConversation(request)).rejects.toMatchObject(conflict);
    await expect(other.forkConversation({ forkId, toTurn: 4 })).rejects.toMatchObject(conflict);

    const unused = suite.chat();
    const [toMessageId] = await messageIdsOf(other, 1);
    for (const [point, code] of [
      [{ toTurn: 11 }, 'not_found'],
      [{ toMessageId }, 'not_found'],
      [{ toTurn: 1, toMessageId }, 'invalid_request'],
    ] as const)
      await expect(
        source.forkConversation({ forkId: unused.conversationId, ...point }),
      ).rejects.toMatchObject({ code });
    await expect(unused.forkConversation({ forkId })).rejects.toMatchObject({ code: 'not_found' });
    await expect(unused.getConversation()).rejects.toMatchObject({ code: 'not_found' });
  });
});
