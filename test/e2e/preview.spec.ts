import { expect, it, onTestFinished } from 'vitest';
import { TestServer } from '../support/server.js';
import {
  assistant,
  chatter,
  faultyChain,
  idsOf,
  onOneStore,
  promptText,
  rule,
  summarized,
  user,
} from './fixtures.js';

const instructions = `You are a travel agent. ${'Answer politely and at length. '.repeat(60)}`;
const tools = [{ type: 'function', function: { name: 'look_up', parameters: { type: 'object' } } }];
const documents = [{ id: 'fares', text: 'The night train costs 40.' }];
const reason = 'Wrong.';

onOneStore('the preview of the next prompt', (suite) => {
  it.each([
    { budget: 900, instructions, tools, documents },
    { budget: 900, strategy: 'window', keepTurns: 3 },
    { budget: 900, format: 'anthropic', model: 'claude-sonnet-4-5', cacheBreakpoints: true, instructions },
  ] as const)('is what the last request would get now: %#', async (request) => {
    const chat = suite.chat();
    await summarized(chat);
    const { receiptId } = (await chat.buildContext(request)).receipt;
    await chat.appendMessages({ messages: chatter(1, 34) });
    const { messages, system } = await chat.buildContext({ ...request, record: false });
    const { basis, prompt } = await chat.previewPrompt();
    expect(basis).toMatchObject({ receiptId, budget: 900, notReproduced: [] });
    expect([prompt?.messages, prompt?.system]).toEqual([messages, system]);
    expect((await chat.listReceipts()).receipts).toHaveLength(1);
  });

  it("explains that a request's own instructions have replaced the stored ones", async () => {
    const chat = suite.chat();
    await chat.putConversation({ instructions: rule });
    await chat.buildContext({ budget: 900, instructions: 'Be brief.', append: { messages: chatter(2) } });
    expect(await chat.explain({ text: rule })).toMatchObject({
      cause: 'superseded',
      sourceTurns: [0],
      detail: expect.stringContaining('stored instructions'),
    });
  });

  it('follows the settings where the request did', async () => {
    const chat = suite.chat();
    await chat.putConversation({ settings: { budget: 500 } });
    await chat.buildContext({ strategy: 'trim', append: { messages: chatter(2) } });
    await chat.putConversation({ settings: { budget: 700, strategy: 'window' } });
    expect((await chat.previewPrompt()).basis).toMatchObject({ budget: 700, strategy: 'trim' });
  });

  it('says that it lacks the query, and inputs that were erased', async () => {
    const chat = suite.chat();
    await chat.buildContext({ budget: 900, documents, query: 'bees', append: { messages: chatter(2) } });
    await chat.redact({ text: 'night train costs', reason });
    const preview = await chat.previewPrompt();
    expect(preview.basis.notReproduced).toEqual(['documents', 'query']);
    expect(JSON.stringify(preview)).not.toContain('night train costs');
  });

  it('tells exactly whether a pin would fit', async () => {
    const chat = suite.chat();
    const request = { budget: 600, instructions };
    await chat.buildContext({ ...request, append: { messages: chatter(2) } });
    expect(JSON.stringify((await chat.previewPrompt({ pin: rule })).prompt?.messages)).toContain(rule);
    const pin = 'Never book a hotel without asking. '.repeat(40);
    const { basis, prompt } = await chat.previewPrompt({ pin });
    expect([prompt, (await chat.listPins()).pins]).toEqual([undefined, []]);

    await chat.addPin({ text: pin });
    await expect(chat.buildContext(request)).rejects.toMatchObject({
      facts: { requiredTokens: basis.requiredTokens },
    });
    expect((await chat.explain({ text: 'a hotel' })).basis.requiredTokens).toBe(basis.requiredTokens);
  });
});

it('keeps the last request from a key that may not audit, and says so', async () => {
  const server = await TestServer.start();
  onTestFinished(() => server.close());
  const request = { conversationId: 'chat', budget: 900, instructions, append: { messages: chatter(1) } };
  await server.client.buildContext(request);
  const { key } = await server.client.createKey({ name: 'reader', scopes: ['read'] });
  const preview = await server.clientWith(key).previewPrompt({ conversationId: 'chat' });
  expect(preview.basis).toEqual({ budget: 4000, strategy: 'hybrid', notReproduced: ['request'] });
  expect(JSON.stringify(preview)).not.toContain('travel agent');
});

onOneStore('explain', (suite) => {
  it("counts the room that the last request's instructions take", async () => {
    const chat = suite.chat();
    await chat.appendMessages({ messages: [user(rule), assistant('OK.'), ...chatter(8)] });
    await chat.buildContext({ budget: 600, strategy: 'trim' });
    expect((await chat.explain({ text: rule })).cause).toBe('in_prompt');
    await chat.buildContext({ budget: 600, strategy: 'trim', instructions });
    expect((await chat.explain({ text: rule })).cause).toBe('over_budget');
  });

  it.each(['trim', 'window'] as const)('blames no summary under %s', async (strategy) => {
    const chat = suite.chat();
    await faultyChain(chat);
    await chat.buildContext({ budget: 300, strategy });
    const explanation = await chat.explain({ text: rule });
    expect([explanation.cause, explanation.summaryId]).toEqual(['over_budget', undefined]);
  });

  it.each([
    'My dentist is Dr. Okafor on Elm Road.',
    `My dentist, ${'whom I would not change for the world, '.repeat(10)}is in Leeds.`,
    'My dentist is at:\n12 Elm St.\nApt. 4\r\nLeeds LS1 4AB',
  ])('gives a sentence that a repair brings into the prompt whole: %j', async (sentence) => {
    const chat = suite.chat();
    await chat.putConversation({ settings: { autoSummarize: false, keepTurns: 2, budget: 300 } });
    const { historyRevision: sourceHistoryRevision } = await chat.appendMessages({
      messages: [user(`Hello. ${sentence}`), ...chatter(20), user('Who is my dentist?')],
    });
    const half = { text: 'My dentist is Dr.', summarizerVersion: 'app-v1' };
    const { summaryId } = await chat.publishSummary({
      ...half,
      firstTurn: 1,
      lastTurn: 20,
      sourceHistoryRevision,
    });
    const asked = { text: 'my dentist' };
    expect(await chat.explain(asked)).toMatchObject({
      summaryId,
      sentence,
      sentenceTurn: 1,
      sentenceInPrompt: false,
    });
    await chat.repairSummary({ summaryId, reason, mustInclude: [sentence], wait: true });
    expect(await promptText(chat, { budget: 300 })).toContain(JSON.stringify(sentence).slice(1, -1));
    expect(await chat.explain(asked)).toMatchObject({ cause: 'in_prompt', sentenceInPrompt: true });
  });
});

onOneStore('a command on what the caller has seen', (suite) => {
  const conflict = { code: 'revision_conflict' };

  it('names the invalid leaf that blocks a repair, until that is repaired', async () => {
    const chat = suite.chat();
    const { over } = await summarized(chat);
    const [first, other] = [over(1)[0]!.summaryId, over(10)[0]!.summaryId];
    await chat.invalidateSummary({ summaryId: other, reason });
    const { repairId, ...repair } = await chat.repairSummary({ summaryId: first, reason, wait: true });
    expect([repair.blockedBy, idsOf(repair.rebuilt)]).toEqual([[other], idsOf(over(1)).slice(0, 2)]);
    await chat.repairSummary({ summaryId: other, reason, wait: true });
    expect((await chat.getRepair({ repairId })).blockedBy).toEqual([]);
  });

  it('invalidates a revision once, and never a later one', async () => {
    const chat = suite.chat();
    const [{ summaryId }] = await faultyChain(chat);
    const request = { summaryId, reason, expectedSummaryRevision: 1 };
    const answer = await chat.invalidateSummary({ ...request, idempotencyKey: 'once' });
    expect(await chat.invalidateSummary({ ...request, idempotencyKey: 'once' })).toEqual(answer);
    await expect(chat.invalidateSummary(request)).rejects.toMatchObject(conflict);
    await chat.repairSummary({ summaryId, reason, wait: true });
    await expect(chat.invalidateSummary(request)).rejects.toMatchObject(conflict);
    expect((await chat.getSummary({ summaryId })).status).toBe('valid');
  });

  it('pins in spite of new turns, but not after another pin, a redaction or an erasure', async () => {
    const chat = suite.chat();
    const seen = async () => ({ text: rule, expectedRevision: (await chat.getConversation()).revision });
    await chat.appendMessages({ messages: [user(rule)] });
    const first = await seen();
    await chat.appendMessages({ messages: chatter(1) });
    await chat.addPin(first);
    await expect(chat.addPin(first)).rejects.toMatchObject(conflict);

    const second = await seen();
    await chat.redact({ text: rule, reason });
    await expect(chat.addPin(second)).rejects.toMatchObject(conflict);
    const third = await seen();
    await chat.deleteConversation();
    await expect(chat.addPin(third)).rejects.toMatchObject(conflict);
  });
});
