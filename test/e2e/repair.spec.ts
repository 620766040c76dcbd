import { isDeepStrictEqual } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { collect } from '#contracts';
import { TestServer } from '../support/server.js';
import {
  chatter,
  faultyChain,
  idsOf,
  onEveryStore,
  onOneStore,
  opening,
  promptText,
  rule,
  summarized,
  user,
} from './fixtures.js';

const asked = { reason: 'It lost the rule.', mustInclude: [rule], wait: true };

onEveryStore('repair', (suite) => {
  it('brings a lost rule back into the prompt, through every dependent', async () => {
    const chat = suite.chat();
    const chain = await faultyChain(chat);
    const faulty = await chat.buildContext({ budget: 600 });
    expect(JSON.stringify(faulty.messages)).not.toContain(rule);
    await chat.buildContext({ budget: 600, instructions: 'Be brief.' });
    await chat.buildContext({ budget: 600, strategy: 'window' });

    const repair = await chat.repairSummary({ summaryId: chain[0].summaryId, ...asked });
    expect(repair).toMatchObject({
      status: 'succeeded',
      attempts: 1,
      affectedPrompts: 2,
      invalidated: idsOf(chain),
    });
    expect(repair.rebuilt).toEqual(chain.map(({ summaryId }) => ({ summaryId, summaryRevision: 2 })));
    expect(await promptText(chat)).toContain(rule);

    const { revisions } = await chat.getSummary({ summaryId: chain[0].summaryId });
    expect(revisions).toMatchObject([
      { status: 'invalid', reason: asked.reason, text: chain[0].text },
      { status: 'valid' },
    ]);
    const carriers = (summaryRevision: number) =>
      chat.listReceipts({ summaryId: chain[2].summaryId, summaryRevision });
    expect((await carriers(1)).receipts).toMatchObject([faulty.receipt, {}]);
    expect((await carriers(2)).receipts).toHaveLength(1);
  });

  it('rebuilds only the ancestors of a leaf, while appends go on', async () => {
    const chat = suite.chat();
    const { over } = await summarized(chat, 130);
    const appending = Promise.all(
      Array.from({ length: 10 }, (_, index) => chat.appendMessages({ messages: chatter(1, index) })),
    );
    const repair = await chat.repairSummary({
      summaryId: over(50)[0].summaryId,
      reason: 'Check.',
      wait: true,
    });
    await appending;
    expect(over(50)).toHaveLength(6);
    expect([repair.status, idsOf(repair.rebuilt)]).toEqual(['succeeded', idsOf(over(50))]);
  });

  it('lets one of two racing repairs publish', async () => {
    const chat = suite.chat();
    const [{ summaryId }] = await faultyChain(chat);
    const racing = [1, 2].map(() => chat.repairSummary({ summaryId, ...asked, expectedSummaryRevision: 1 }));
    const outcomes = await Promise.all(
      racing.map((repair) =>
        repair.then(
          ({ status }) => status,
          ({ code }) => code,
        ),
      ),
    );
    expect(outcomes.toSorted((a, b) => a.localeCompare(b))).toEqual(['revision_conflict', 'succeeded']);
    expect((await chat.getSummary({ summaryId })).summaryRevision).toBe(2);
  });
});

onOneStore('the rules of repair', (suite) => {
  it('finds the faulty summary from a phrase, and by comparing summaries with their sources', async () => {
    const chat = suite.chat();
    const [{ summaryId }] = await faultyChain(chat);
    const { receipt } = await chat.buildContext({ budget: 600 });
    expect((await chat.drift()).lost).toContainEqual({
      summaryId,
      quote: expect.stringContaining(rule),
      turn: 1,
    });
    expect(await chat.explain({ text: 'production  NEEDS approval' })).toMatchObject({
      sourceTurns: [1],
      cause: 'summary_dropped',
      summaryId,
      quote: 'Production needs approval',
      receiptIds: [receipt.receiptId],
    });
    expect(await chat.explain({ text: 'a (phrase) never said' })).toMatchObject({
      cause: 'never_said',
      sourceTurns: [],
    });

    await chat.repairSummary({
      summaryId,
      ...asked,
      mustInclude: (await chat.drift()).lost.map(({ quote }) => quote),
    });
    expect((await chat.drift()).lost).toEqual([]);
    expect((await chat.explain({ text: rule })).cause).toBe('in_prompt');
  });

  it('explains a phrase of the greatest length, in any script', async () => {
    const chat = suite.chat();
    const said = Array.from({ length: 2000 }, (_, index) => `я${index}`).join(' ');
    await chat.appendMessages({ messages: [user(said)] });
    const quote = said.slice(0, 10_000).trim();
    expect(await chat.explain({ text: quote.toUpperCase() })).toMatchObject({ sourceTurns: [1], quote });
  });

  it('starts from the leaf where a roll-up is named and the loss began below it', async () => {
    const chat = suite.chat();
    const chain = await faultyChain(chat);
    expect(idsOf((await chat.repairSummary({ summaryId: chain[2].summaryId, ...asked })).rebuilt)).toEqual(
      idsOf(chain),
    );
  });

  it('keeps an invalidated summary and its dependents out of prompts until a command rebuilds them', async () => {
    const chat = suite.chat();
    const { over } = await summarized(chat);
    const [leaf, ...ancestors] = over(1);
    expect(
      (await chat.invalidateSummary({ summaryId: leaf.summaryId, reason: 'Wrong.' })).invalidated,
    ).toEqual(idsOf(over(1)));
    await chat.compact({ wait: true });
    const carried = (await chat.buildContext({ budget: 600 })).receipt.parts.map(
      ({ summaryId }) => summaryId,
    );
    expect(carried.filter((id) => idsOf(over(1)).includes(id!))).toEqual([]);
    expect(await promptText(chat)).toContain(opening);
    expect((await chat.explain({ text: rule, budget: 40 })).cause).toBe('summary_invalid');

    expect(idsOf((await chat.rebuildSummary({ summaryId: leaf.summaryId, ...asked })).rebuilt)).toEqual([
      leaf.summaryId,
    ]);
    expect(idsOf((await chat.listSummaries({ status: 'invalid' })).summaries)).toEqual(idsOf(ancestors));
  });

  it('answers a retry as it did the first time, though the quote has been edited away since', async () => {
    const chat = suite.chat();
    const { over } = await summarized(chat, 9);
    const request = { ...asked, summaryId: over(1)[0].summaryId, idempotencyKey: 'once' };
    const { repairId } = await chat.repairSummary(request);
    await chat.editTurn({ turn: 1, messages: [user('Deploy to staging.')] });
    expect(await chat.repairSummary(request)).toMatchObject({ repairId, status: 'succeeded' });
  });

  it("publishes an operator's text, and rebuilds the dependents on it", async () => {
    const chat = suite.chat();
    const [{ summaryId }] = await faultyChain(chat);
    const text = `A staging deployment. ${rule}`;
    expect((await chat.repairSummary({ summaryId, ...asked, text })).rebuilt).toHaveLength(3);
    expect(await chat.getSummary({ summaryId })).toMatchObject({ text, summarizerVersion: 'operator' });
    expect(await promptText(chat)).toContain(rule);
  });

  it.each([
    ['a quote that was never said', { mustInclude: ['Production is free.'] }, 'mustInclude[0]'],
    ['checks that contradict each other', { mustNotInclude: ['APPROVAL'] }, 'mustNotInclude'],
    ["an operator's text that fails the checks", { text: 'A deployment.' }, 'text'],
    [
      'quotes that cannot fit',
      { mustInclude: chatter(10, 2).map(({ content }) => content as string) },
      'mustInclude',
    ],
  ])('refuses %s, and changes nothing', async (_, request, path) => {
    const chat = suite.chat();
    const [{ summaryId }] = await faultyChain(chat);
    const { revision } = await chat.putConversation({ settings: { summaryTokens: 100 } });
    await expect(chat.repairSummary({ summaryId, ...asked, ...request })).rejects.toMatchObject({
      code: 'invalid_request',
      message: expect.stringContaining(`${path}:`),
    });
    expect((await chat.getConversation()).revision).toBe(revision);
  });

  it('keeps the checks as a case that later rebuilds obey, until its source is edited', async () => {
    const chat = suite.chat();
    const { over } = await summarized(chat);
    const quote = 'the records from year 1702';
    const { repairId } = await chat.repairSummary({
      summaryId: over(2)[0].summaryId,
      reason: 'Needed.',
      mustInclude: [quote],
      wait: true,
    });
    await chat.editTurn({ turn: 3, messages: [user('Something else.')] });
    await chat.appendMessages({ messages: chatter(40, 34) });
    await chat.compact({ wait: true });
    expect(await promptText(chat)).toContain(quote);
    expect((await chat.listCases()).cases).toMatchObject([{ repairId, mustInclude: [quote] }]);

    await chat.editTurn({ turn: 2, messages: [user('Another question.')] });
    expect((await chat.listCases()).cases).toEqual([]);
  });

  it('runs the cases against the summarizer, unaided', async () => {
    const chat = suite.chat();
    const { over } = await summarized(chat);
    const { summaryId, text } = over(1)[0];
    await chat.repairSummary({ summaryId, ...asked });
    expect(await chat.runCases()).toMatchObject({ ok: true, results: [{ passed: true }] });

    const [forbidden] = /drawings|records|region|Understood/.exec(text)!;
    const { repairId } = await chat.repairSummary({
      summaryId,
      reason: 'Noise.',
      mustNotInclude: [forbidden],
      wait: true,
    });
    expect((await chat.getSummary({ summaryId })).text).not.toContain(forbidden);
    expect(await chat.runCases()).toMatchObject({
      ok: false,
      results: [{ passed: true }, { problems: [expect.stringContaining(forbidden)] }],
    });
    await chat.retireCase({ repairId });
    expect((await chat.runCases()).ok).toBe(true);
  });

  it("refuses a client's summary of turns that have changed since it read them", async () => {
    const chat = suite.chat();
    const { historyRevision: sourceHistoryRevision } = await chat.appendMessages({ messages: chatter(6) });
    await chat.editTurn({ turn: 2, messages: [user('Changed.')] });
    const summary = { sourceHistoryRevision, text: 'Questions.', summarizerVersion: 'app-v1' };
    await expect(chat.publishSummary({ ...summary, firstTurn: 1, lastTurn: 3 })).rejects.toMatchObject({
      code: 'source_changed',
    });
    expect((await chat.publishSummary({ ...summary, firstTurn: 3, lastTurn: 5 })).status).toBe('valid');
  });
});

it('rebuilds only the five summaries over one leaf of a tree of 10,000 turns', async () => {
  const server = await TestServer.start();
  onTestFinished(() => server.close());
  const chat = server.client.conversation('long');
  for (const first of [1, 5001]) await chat.appendMessages({ messages: chatter(5000, first) });
  expect((await chat.compact({ wait: true })).done).toBe(true);
  const before = await collect(chat.all('listSummaries', {}));
  const ancestors = before.filter(({ firstTurn, lastTurn }) => firstTurn <= 5000 && 5000 <= lastTurn);
  expect([before.length > 800, ancestors.length]).toEqual([true, 5]);

  const repair = await chat.repairSummary({
    summaryId: ancestors[0].summaryId,
    reason: 'Check.',
    wait: true,
  });
  expect([repair.status, idsOf(repair.rebuilt)]).toEqual(['succeeded', idsOf(ancestors)]);
  const after = await collect(chat.all('listSummaries', {}));
  expect(idsOf(after.filter((summary, place) => !isDeepStrictEqual(summary, before[place])))).toEqual(
    idsOf(ancestors),
  );
});
