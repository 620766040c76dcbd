import { expect, it } from 'vitest';
import {
  assistant,
  chatter,
  idsOf,
  onEveryStore,
  onOneStore,
  promptText,
  storedMessages,
  summarized,
  user,
} from './fixtures.js';

onEveryStore('editing', (suite) => {
  it('F18: invalidates the summaries over an edited turn at once, and rebuilds them unasked', async () => {
    const chat = suite.chat();
    const { summaries, over } = await summarized(chat, 33, [
      user('Always take the ferry.'),
      assistant('Take the ferry.'),
    ]);
    expect(await promptText(chat)).toContain('ferry');
    const { revision } = await chat.getConversation();

    const { invalidated } = await chat.editTurn({
      turn: 1,
      messages: [user('Always take the train.'), assistant('Take the train.')],
    });
    expect(await promptText(chat, { budget: 5000 })).not.toContain('ferry');
    expect(invalidated).toEqual(idsOf(over(1)));

    await expect
      .poll(async () => (await chat.listSummaries({ status: 'invalid' })).summaries, { timeout: 60_000 })
      .toEqual([]);
    const revisions = (await chat.listSummaries()).summaries.map(({ summaryRevision }) => summaryRevision);
    expect(revisions).toEqual(summaries.map(({ summaryId }) => (invalidated.includes(summaryId) ? 2 : 1)));
    expect(await promptText(chat)).toContain('Always take the train.');
    expect((await storedMessages(chat, { atRevision: revision }))[1]).toEqual(assistant('Take the ferry.'));
    expect((await chat.listSummaries({ atRevision: revision })).summaries).toEqual(summaries);
    expect((await chat.explain({ text: 'ferry' })).cause).toBe('superseded');
  });

  it('shows turns and pins as they were at a time', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: chatter(1) });
    const pin = await chat.addPin({ text: 'Ann.' });
    await expect.poll(() => Date.now()).toBeGreaterThan(Date.parse(pin.createdAt));
    await chat.removePin({ pinId: pin.pinId });
    await chat.rewind({ toTurn: 0 });
    expect(await storedMessages(chat, { at: pin.createdAt })).toEqual(chatter(1));
    expect((await chat.listPins({ at: pin.createdAt })).pins).toEqual([pin]);
    expect([await storedMessages(chat), (await chat.listPins()).pins]).toEqual([[], []]);
  });
});

onOneStore('the rules of editing', (suite) => {
  it('F19: rewinds into a summary, and never gives a turn number out twice', async () => {
    const chat = suite.chat();
    await chat.putConversation({ settings: { autoSummarize: false } });
    const { historyRevision } = await chat.appendMessages({ messages: chatter(30) });
    const { summaryId } = await chat.publishSummary({
      firstTurn: 1,
      lastTurn: 20,
      sourceHistoryRevision: historyRevision,
      text: 'Up to Question 20.',
      summarizerVersion: 'app-v1',
    });
    expect((await chat.rewind({ toTurn: 12 })).invalidated).toEqual([summaryId]);
    expect((await chat.appendMessages({ messages: [user('Again.')] })).lastTurn).toBe(31);
    expect(await storedMessages(chat)).toEqual([...chatter(12), user('Again.')]);
    await chat.compact({ wait: true });
    expect(await promptText(chat, { budget: 5000 })).not.toMatch(/(Question|Answer) (1[3-9]|[23]\d)/);
  });

  it('takes a resent history as an edit, a regenerate or a mere part', async () => {
    const chat = suite.chat();
    const history = chatter(3);
    await chat.resendMessages({ messages: history });
    const edited = history.with(2, user('Reworded.'));
    await chat.resendMessages({ messages: edited });
    await chat.resendMessages({ messages: edited.slice(0, 2) });
    expect(await storedMessages(chat)).toEqual(edited);
    await chat.resendMessages({ messages: edited.slice(0, -1) });
    expect(await storedMessages(chat)).toEqual(edited.slice(0, -1));
  });

  it('keeps the mark on a stopped reply that is resent shorter, and not on one that is rewritten', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: [user('A poem?'), assistant('Roses are')], finish: 'stopped' });
    const finishAfter = async (reply: string) => {
      await chat.resendMessages({ messages: [user('A poem?'), assistant(reply), user('Go on.')] });
      return (await chat.listTurns()).turns[0].messages[1].finish;
    };
    expect(await finishAfter('Roses')).toBe('stopped');
    expect(await finishAfter('Roses are red.')).toBeUndefined();
  });

  it('keeps a stopped reply, and marks it', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: [user('A poem?'), assistant('Roses are')], finish: 'stopped' });
    expect((await chat.listTurns()).turns[0].messages[1]).toMatchObject({
      message: assistant('Roses are'),
      finish: 'stopped',
    });
  });

  it('refuses an unknown turn, a blank text and a stale revision, and changes nothing', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: chatter(2) });
    const { revision } = await chat.getConversation();
    const [messages, reason, expectedHistoryRevision] = [[user('New.')], 'Asked.', 0];
    const refusals = [
      chat.editTurn({ turn: 9, messages }),
      chat.rewind({ toTurn: 9 }),
      chat.redact({ reason, turns: [1, 9] }),
      chat.redact({ reason, text: '' }),
      chat.redact({ reason }),
      chat.editTurn({ turn: 1, messages, expectedHistoryRevision }),
      chat.rewind({ toTurn: 1, expectedHistoryRevision }),
      chat.redact({ reason, turns: [1], expectedHistoryRevision }),
    ];
    expect(await Promise.all(refusals.map((refused) => refused.catch(({ code }) => code)))).toEqual([
      ...Array(3).fill('not_found'),
      ...Array(2).fill('invalid_request'),
      ...Array(3).fill('revision_conflict'),
    ]);
    expect((await chat.getConversation()).revision).toBe(revision);
  });
});
