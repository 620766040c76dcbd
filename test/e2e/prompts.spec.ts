import { expect, it } from 'vitest';
import { strategies } from '#contracts';
import {
  assistant,
  chatter,
  onEveryStore,
  onOneStore,
  opening,
  promptText,
  rule,
  storedMessages,
  summarized,
  user,
} from './fixtures.js';

const tools = [
  {
    type: 'function',
    function: { name: 'look_up', description: 'Finds a record.', parameters: { type: 'object' } },
  },
];

onEveryStore('prompts', (suite) => {
  it('F5: builds the same prompt after a restart', async () => {
    const chat = suite.chat();
    await summarized(chat, 300);
    const before = await promptText(chat, { budget: 3000 });
    await suite.server.restart();
    expect(await promptText(chat, { budget: 3000 })).toBe(before);
  });

  it('appends and builds a prompt in one call, once for each idempotency key', async () => {
    const chat = suite.chat();
    const request = { budget: 200, append: { messages: [user('Hello.')] }, idempotencyKey: 'k' };
    await chat.buildContext(request);
    expect(await chat.buildContext(request)).toMatchObject({
      messages: [user('Hello.')],
      appended: { lastTurn: 1 },
    });
    expect(await storedMessages(chat)).toHaveLength(1);
  });

  it('replays each prompt byte for byte after appends, an edit, a repair, new settings and a restart', async () => {
    const chat = suite.chat();
    const { over } = await summarized(chat);
    const pin = await chat.addPin({ text: 'The customer is Ann.' });
    const extras = { tools, instructions: 'Be brief.', documents: [{ id: 'd', text: 'A leaflet.' }] };
    const prompts = [];
    for (const request of [{}, extras, extras, { format: 'anthropic' as const, instructions: 'Be kind.' }]) {
      prompts.push(await chat.buildContext({ budget: 700, ...request }));
    }
    await chat.appendMessages({ messages: [assistant('A reply.')], receiptId: prompts[1].receipt.receiptId });
    await chat.editTurn({ turn: 33, messages: [user('Changed.')] });
    await chat.repairSummary({ summaryId: over(1)[0].summaryId, reason: 'Check.', wait: true });
    await chat.removePin({ pinId: pin.pinId });
    await chat.putConversation({ settings: { strategy: 'trim', tokenizer: 'cl100k' } });
    await suite.server.restart();

    const replays = await Promise.all(
      prompts.map(({ receipt }) => chat.getReceipt({ receiptId: receipt.receiptId! })),
    );
    const sent = ({ messages, system, receipt }: any) => JSON.stringify([messages, system, receipt]);
    expect(replays.map(sent)).toEqual(prompts.map(sent));
    expect(replays.map(({ exact }) => exact)).toEqual([true, true, true, true]);
    expect(replays[1]).toMatchObject({ tools, replies: [{ message: assistant('A reply.') }] });
  });

  it('stores repeated tools once, and a receipt in under 1 KB', async () => {
    const chat = suite.chat();
    await summarized(chat, 200);
    for (let prompts = 0; prompts < 3; prompts++) {
      await chat.buildContext({ budget: 4000, tools });
      await suite.server.restart();
    }
    const lines = [];
    for await (const line of chat.exportConversation()) if (line.stream === 'receipts') lines.push(line);
    expect(lines.map(({ type }) => type)).toEqual([
      'InputRecorded',
      'PromptRecorded',
      'PromptRecorded',
      'PromptRecorded',
    ]);
    expect(Math.max(...lines.map(({ header }) => String(header).length))).toBeLessThan(1000);
  });

  it('finds receipts by time, and keeps none where record is false', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: chatter(1) });
    const { receipt: first } = await chat.buildContext({ budget: 100 });
    expect((await chat.buildContext({ budget: 100, record: false })).receipt.receiptId).toBeUndefined();
    await expect.poll(() => Date.now()).toBeGreaterThan(Date.parse(first.recordedAt));
    const { receipt: second } = await chat.buildContext({ budget: 100 });
    expect((await chat.listReceipts()).receipts).toEqual([first, second]);
    expect((await chat.listReceipts({ until: first.recordedAt })).receipts).toEqual([first]);
    expect((await chat.listReceipts({ since: second.recordedAt })).receipts).toEqual([second]);
  });
});

onOneStore('the rules of prompts', (suite) => {
  it('F3: sends the instructions and pins under every strategy, or says what budget they need', async () => {
    const chat = suite.chat();
    await chat.appendMessages({
      messages: [{ role: 'system', content: 'Quote prices in euros.' }, ...chatter(200), user('And now?')],
    });
    await chat.addPin({ text: 'The customer is Ann.' });
    for (const strategy of strategies) {
      const text = await promptText(chat, { budget: 500, strategy });
      for (const kept of ['Quote prices in euros.', 'The customer is Ann.', 'And now?'])
        expect(text).toContain(kept);
    }
    const { status, body } = await suite.server.request(
      'POST',
      `/v1/conversations/${chat.conversationId}/context`,
      { body: { budget: 5 } },
    );
    expect([status, body.code]).toEqual([422, 'budget_too_small']);
    expect((await chat.buildContext({ budget: body.requiredTokens })).tokens).toBeLessThanOrEqual(
      body.requiredTokens,
    );
  });

  it('holds a rule from turn 1 in 2,000 tokens at turn 1,000, with the default settings', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: [user(opening), assistant('Understood.'), ...chatter(999, 2)] });
    await chat.compact({ wait: true });
    const { messages, tokens, receipt } = await chat.buildContext({ budget: 2000 });
    expect(JSON.stringify(messages)).toContain(rule);
    expect(tokens).toBeLessThanOrEqual(2000);
    const accounted = receipt.parts.reduce(
      (turns, { firstTurn = 1, lastTurn = 0 }) => turns + lastTurn - firstTurn + 1,
      0,
    );
    expect(accounted).toBe(1000);
  });

  it('stores nothing of an append whose prompt cannot fit', async () => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: chatter(2) });
    const refused = chat.buildContext({ budget: 30, append: { messages: [user('word '.repeat(200))] } });
    await expect(refused).rejects.toMatchObject({ code: 'budget_too_small' });
    expect(await storedMessages(chat)).toEqual(chatter(2));
  });

  it("counts a request's tools, instructions and documents, and gives documents no system role", async () => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: [{ role: 'system', content: 'Stored.' }, user('Hi.')] });
    const plain = await chat.buildContext({ budget: 500 });
    expect((await chat.buildContext({ budget: 500, tools })).tokens).toBeGreaterThan(plain.tokens + 10);
    const { messages } = await chat.buildContext({
      budget: 500,
      instructions: 'Today only.',
      documents: [{ id: 'd', text: 'A leaflet.' }],
    });
    expect(messages.filter(({ role }) => role === 'system')).toEqual([
      { role: 'system', content: 'Today only.' },
    ]);
    expect(JSON.stringify(messages)).toContain('A leaflet.');
  });

  it("takes the budget from the conversation's settings, and names it where there is none", async () => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: chatter(30) });
    await expect(chat.buildContext({})).rejects.toMatchObject({
      code: 'invalid_request',
      message: expect.stringContaining('budget'),
    });
    await chat.putConversation({ settings: { budget: 300, strategy: 'window', keepTurns: 2 } });
    expect((await chat.buildContext({})).messages).toEqual(chatter(2, 29));
  });
});
