import { expect, it } from 'vitest';
import { formats } from '#contracts';
import { assistant, chatter, onOneStore, user } from '../e2e/fixtures.js';
import { allergy, newUser, promptOf, textOf } from './fixtures.js';

const dog = 'My dog is called Rex.';

onOneStore('a prompt with user memory', (suite) => {
  const someone = () => newUser(() => suite.server);

  it.each([true, false])('keeps its block until the cut moves, where record is %s', async (record) => {
    const ana = someone();
    await ana.says(allergy);
    const going = await ana.opens(undefined, { leafTurns: 4, keepTurns: 2 });
    const first = await promptOf(going, { record, budget: 800 });
    await ana.says(dog);
    await ana.memories();
    await going.appendMessages({ messages: [assistant('Soup.'), user('Which one?')] });
    expect((await promptOf(going, { record, budget: 800 })).messages.slice(0, 2)).toEqual(first.messages);

    await going.appendMessages({ messages: chatter(40) });
    await going.compact({ wait: true });
    expect((await promptOf(going, { record, budget: 800 })).block).toContain(dog);
  });

  it('keeps its block across a restart, and a preview does not change it', async () => {
    const ana = someone();
    await ana.says(allergy);
    const going = await ana.opens();
    const { block } = await promptOf(going);
    await ana.says(dog);
    expect((await promptOf(going, { record: false, budget: 5000 })).block).toContain(dog);
    expect((await promptOf(going)).block).toBe(block);
    await suite.server.restart();
    expect((await promptOf(going)).block).toBe(block);
  });

  it('shows what has been asserted since before its latest turn', async () => {
    const ana = someone();
    await ana.says(allergy);
    const going = await ana.opens();
    const { block } = await promptOf(going);
    await ana.asserts('Has the gold plan');
    const next = await promptOf(going);
    expect(next.block).toBe(block);
    expect(next.messages.at(-2)).toMatchObject({ content: expect.stringContaining('Has the gold plan') });
  });

  it('recalls any message of any of many conversations, under its date and speaker', async () => {
    const ana = someone();
    const sources = [];
    for (let number = 0; number < 40; number++)
      sources.push(
        await ana.start([...chatter(2), user('Which part fits?'), assistant(`Order part QX${number}Z.`)]),
      );
    const going = await ana.opens();
    for (const number of [0, 17, 39]) {
      const { text, receipt, messages } = await promptOf(going, { query: `What was QX${number}Z?` });
      expect(text).toContain(`Assistant: Order part QX${number}Z.`);
      const { conversationId } = sources[number];
      expect(receipt.parts).toContainEqual(
        expect.objectContaining({ kind: 'recalled', conversationId, firstTurn: 3 }),
      );
      expect(await going.getReceipt({ receiptId: receipt.receiptId! })).toMatchObject({
        messages,
        exact: true,
      });
    }

    await sources[3].appendMessages({ messages: [user('And the gasket?'), assistant('It is GK77.')] });
    await sources[3].compact({ wait: true });
    expect(await textOf(going, { query: 'GK77' })).toContain('It is GK77.');
    expect(await textOf(going, { query: 'QX4Z' })).toContain('Order part QX4Z.');
  });

  it('recalls for a conversation that has no turn yet', async () => {
    const ana = someone();
    await ana.start([user('Where shall I eat?'), assistant('Try the Larkspur bistro.')]);
    const empty = suite.chat();
    const { updatedAt } = await empty.putConversation({ userId: ana.userId, settings: { userMemory: true } });
    const text = await textOf(empty, { query: 'Which bistro was it?' });
    expect(text).toContain('Larkspur');
    expect(text).toContain(`is from ${updatedAt.slice(0, 10)}`);
  });

  it('finds by its query an assertion that the block has no room for', async () => {
    const ana = someone();
    await ana.asserts('Frequent flyer number LH-99120');
    for (let number = 0; number < 12; number++) await ana.asserts(`Allergic to additive E${100 + number}`);
    const going = await ana.opens(undefined, { memoryTokens: 60 });
    expect(await textOf(going)).not.toContain('LH-99120');
    expect(await textOf(going, { query: 'What is my flyer number?' })).toContain('LH-99120');
  });

  it('fits every budget in every format, and puts an allergy first', async () => {
    const ana = someone();
    await ana.says(allergy);
    for (let number = 0; number < 30; number++)
      await ana.says(`I collect stamps from island number ${number}.`);
    const going = await ana.start([...chatter(12), user('Any stamps from an island?')]);
    for (const format of formats) {
      for (const budget of [40, 120, 300, 700, 3000]) {
        for (const query of [undefined, 'stamps']) {
          const { tokens, messages } = await going.buildContext({ budget, format, query, record: false });
          expect(tokens).toBeLessThanOrEqual(budget);
          expect(budget < 300 || JSON.stringify(messages).includes(allergy)).toBe(true);
        }
      }
    }
  });

  it('gives the block up, and says so, for a latest message that needs the room', async () => {
    const ana = someone();
    await ana.says(allergy);
    const going = await ana.opens('word '.repeat(380));
    const { receipt, block } = await promptOf(going, { budget: 400 });
    expect([block, receipt.adjustments]).toEqual(['', [{ kind: 'memory_withheld', count: 1 }]]);
    await going.appendMessages({ messages: [assistant('Yes.'), user('And now?')] });
    expect(await textOf(going, { budget: 400 })).toContain(allergy);
  });

  it('is explained', async () => {
    const ana = someone();
    const { conversationId } = await ana.says(`${allergy} Is the ferry late?`);
    await ana.says('I live in Lisbon.');
    await ana.says('I have moved to Porto.');
    await ana.says('I play the oboe.', { userMemory: false });
    await ana.forgets((await ana.asserts('Likes opera')).memoryId);
    const going = await ana.opens();
    const { receiptId } = (await promptOf(going)).receipt;
    await ana.says(dog);
    const causeOf = async (text: string, chat = going) => (await chat.explain({ text })).cause;

    expect(await going.explain({ text: 'ALLERGIC to peanuts' })).toMatchObject({
      cause: 'in_prompt',
      memoryId: (await ana.memories()).at(-1)!.memoryId,
      conversationId,
      receiptIds: [],
    });
    expect(await going.explain({ text: 'Rex' })).toMatchObject({
      cause: 'memory_too_new',
      receiptIds: [receiptId],
    });
    expect(await causeOf('Lisbon')).toBe('memory_superseded');
    expect(await causeOf('opera')).toBe('memory_forgotten');
    expect(await causeOf('ferry')).toBe('not_a_memory');
    expect(await causeOf('oboe')).toBe('memory_off');
    expect(await causeOf('zeppelin')).toBe('never_said');
    expect(await causeOf('Rex', await ana.opens(undefined, { memoryTokens: 0 }))).toBe('memory_over_budget');
    const off = await ana.opens(undefined, { userMemory: false });
    expect([await causeOf('Rex', off), await causeOf('oboe', off)]).toEqual(['memory_off', 'never_said']);
  });
});
