import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { collect } from '#contracts';
import { openStore } from '#store';
import { assistant, faultyChain, onEveryStore, onOneStore, summarized, user } from '../e2e/fixtures.js';
import { ScriptedModel } from '../support/scripted-model.js';
import { TestServer, type TestServerOptions } from '../support/server.js';
import { sqlite } from '../support/stores.js';
import { eventsOf, findingsOf, fleet, idsIn, promptOf, reason, refund, withSummary } from './fixtures.js';

const report = { action: 'report', reason, wait: true } as const;
const invalidate = { ...report, action: 'invalidate' } as const;
const rebuild = { ...report, action: 'rebuild' } as const;

async function ownServer(options?: TestServerOptions) {
  const server = await TestServer.start(options);
  onTestFinished(() => server.close());
  return server;
}

onEveryStore('a sweep by version', (suite) => {
  it('reports, invalidates and then rebuilds exactly the summaries of that version', async () => {
    const { client } = suite.server;
    const ids = await fleet(client, 35);
    const chats = ids.map((id) => client.conversation(id));
    const reached = [await promptOf(chats[7]!, true), await promptOf(chats[7]!, true)];
    expect(reached[0]!.text).toContain(refund);
    await promptOf(client.conversation('not-bad-7'), true);
    const heads = () => Promise.all(chats.map(async (chat) => (await chat.verify()).headHash));
    const before = await heads();

    const reported = await client.startSweep({ summarizerVersion: 'bad', ...report });
    const counts = { status: 'succeeded', conversations: 35, summaries: 35, affectedPrompts: 2 };
    expect(reported).toMatchObject({ ...counts, examined: 35, candidates: 35, failed: 0 });
    const findings = await findingsOf(client, reported, 10);
    expect(idsIn(findings)).toEqual(ids.toSorted());
    expect(findings.filter(({ receiptIds }) => receiptIds.length > 0)).toMatchObject([
      { conversationId: 'bad-7', receiptIds: reached.map(({ receiptId }) => receiptId).reverse() },
    ]);
    expect(await heads()).toEqual(before);

    // A later prompt is among a later sweep's, and not among this one's.
    await promptOf(chats[7]!, true);
    expect(await findingsOf(client, reported)).toEqual(findings);

    const invalidated = await client.startSweep({ summarizerVersion: 'bad', ...invalidate });
    expect(invalidated).toMatchObject({ ...counts, affectedPrompts: 3 });
    for (const chat of chats) expect((await promptOf(chat)).text).not.toContain(refund);
    expect((await chats[0]!.listSummaries()).summaries).toMatchObject([{ status: 'invalid', reason }]);
    expect((await promptOf(client.conversation('not-bad-0'))).text).toContain('They talked about maps.');

    const rebuilt = await client.startSweep({ summarizerVersion: 'bad', ...rebuild });
    expect(rebuilt).toMatchObject({ ...counts, affectedPrompts: 3 });
    const { current, inUse } = await client.listSummarizers({ countUse: true });
    expect(inUse).toEqual(
      [current, 'good'].map((summarizerVersion) => ({ summarizerVersion, summaries: 35, conversations: 35 })),
    );

    expect(await client.startSweep({ summarizerVersion: 'bad', ...report })).toMatchObject({ summaries: 0 });
    expect(
      await client.startSweep({ summarizerVersion: 'bad', ...report, includeReplaced: true }),
    ).toMatchObject({
      ...counts,
      affectedPrompts: 3,
    });
    const listed = await collect(client.all('listSweeps', { limit: 2 }));
    expect(listed.slice(2)).toEqual([rebuilt, invalidated, reported]);
    expect(await collect(client.all('listConversations'))).toHaveLength(70);
  });

  it('takes any text as a version', async () => {
    const summarizerVersion = "v'1\u0000 %";
    await withSummary(suite.chat(), summarizerVersion);
    await withSummary(suite.chat(), "V'1\u0000 %");
    expect(await suite.server.client.startSweep({ summarizerVersion, ...report })).toMatchObject({
      summaries: 1,
    });
  });
});

onOneStore('a sweep', (suite) => {
  it('takes what was built on a match, and counts the prompts that carried only that', async () => {
    const [{ client }, chat] = [suite.server, suite.chat()];
    const [first, second, third] = await faultyChain(chat);
    await chat.buildContext({ budget: 600 });

    const sweep = await client.startSweep({ text: 'ASKED  about\nmaps.', ...invalidate });
    expect(sweep).toMatchObject({ conversations: 1, summaries: 1, dependents: 1, affectedPrompts: 1 });
    expect(await findingsOf(client, sweep)).toMatchObject([
      {
        summaries: [{ summaryId: second!.summaryId, status: 'invalid', firstTurn: 1, lastTurn: 24 }],
        dependents: [{ summaryId: third!.summaryId, status: 'invalid' }],
      },
    ]);
    expect((await chat.listSummaries({ status: 'valid' })).summaries).toEqual([first]);
  });

  it('finds by time what a later fork copied, and nothing written outside that time', async () => {
    const { client } = suite.server;
    const [early, during, late] = [suite.chat(), suite.chat(), suite.chat()];
    await withSummary(early, 'timed');
    await sleep(2);
    const { publishedAt } = await withSummary(during, 'timed');
    await sleep(2);
    await withSummary(late, 'timed');
    for (const { conversationId } of [early, during]) {
      await client.forkConversation({ conversationId, forkId: `${conversationId}-fork` });
    }
    const sweep = await client.startSweep({ since: publishedAt, until: publishedAt, ...report });
    expect(idsIn(await findingsOf(client, sweep))).toEqual([
      during.conversationId,
      `${during.conversationId}-fork`,
    ]);
  });

  it('answers a retry with the first sweep, and refuses another request under its key', async () => {
    const { client } = suite.server;
    const request = { text: 'said nowhere', ...invalidate, idempotencyKey: 'once' };
    const [sweep, raced] = await Promise.all([client.startSweep(request), client.startSweep(request)]);
    expect(raced).toEqual(sweep);
    expect(await client.startSweep(request)).toEqual(sweep);

    await expect(client.startSweep({ ...request, action: 'rebuild' })).rejects.toMatchObject({
      code: 'idempotency_conflict',
    });
  });

  it.each<[object, string]>([
    [{}, 'summarizerVersion'],
    [{ since: '2026-03-02', until: '2026-03-01' }, 'until'],
    [{ since: 'last week' }, 'since'],
    [{ text: ' ' }, 'text'],
    [{ text: '港'.repeat(1001) }, 'text'],
    [{ text: 'refund', includeReplaced: true }, 'includeReplaced'],
  ])('refuses the filter %$, and records nothing', async (filter, path) => {
    const { client } = suite.server;
    const before = await client.listSweeps();
    await expect(client.startSweep({ ...invalidate, ...filter })).rejects.toMatchObject({ facts: { path } });
    expect(await client.listSweeps()).toEqual(before);
  });

  it('keeps the counts of a conversation that is deleted, and nothing that names it', async () => {
    const [{ client }, chat] = [suite.server, suite.chat()];
    await withSummary(chat, 'deleted');
    await promptOf(chat, true);
    const sweep = await client.startSweep({ summarizerVersion: 'deleted', ...report });
    await chat.deleteConversation();
    expect(await findingsOf(client, sweep)).toEqual([
      { stream: expect.any(String), affectedPrompts: 1, summaries: [], dependents: [], receiptIds: [] },
    ]);
    expect(await client.startSweep({ summarizerVersion: 'deleted', ...report })).toMatchObject({
      candidates: 0,
    });
  });

  it('ends as incomplete where the turns to rebuild from have expired', async () => {
    const [{ client }, chat] = [suite.server, suite.chat()];
    await withSummary(chat, 'outlived');
    await chat.putConversation({ settings: { retention: { maxTurns: 2, keepSummaries: true } } });
    await chat.compact({ wait: true });
    const sweep = await client.startSweep({ summarizerVersion: 'outlived', ...rebuild });
    expect(sweep).toMatchObject({ status: 'incomplete', conversations: 1, incomplete: 1, failed: 0 });
    expect((await promptOf(chat)).text).not.toContain(refund);
  });
});

describe('a sweep by text', () => {
  const writing = (fact: string) => ({
    text: { facts: [fact], decisions: [], openQuestions: [], constraints: [] },
  });

  async function withModel() {
    const model = await ScriptedModel.start();
    onTestFinished(() => model.close());
    const env = {
      TURNLOG_SUMMARIZER: 'openai',
      TURNLOG_SUMMARIZER_MODEL: 'one',
      TURNLOG_SUMMARIZER_BASE_URL: model.baseUrl,
    };
    return { model, client: (await ownServer({ env })).client };
  }

  it('does not let a rebuild write the invented line again, in any summary that had it', async () => {
    const { model, client } = await withModel();
    const chat = client.conversation('chat');
    model.always(writing(refund));
    const { summaries } = await summarized(chat, 11);
    expect(summaries.map(({ text }) => text.includes(refund))).toEqual([true, true, true]);

    model.always('works').next('works', writing(refund));
    const text = refund.toUpperCase().replace(' ', '\n ');
    const sweep = await client.startSweep({ text, ...rebuild });
    expect(sweep).toMatchObject({ status: 'succeeded', summaries: 3 });
    expect(JSON.stringify((await chat.listSummaries({ status: 'valid' })).summaries)).not.toContain(refund);
    expect((await chat.listSummaries({ status: 'invalid' })).summaries).toEqual([]);
    expect((await chat.listCases()).cases).toMatchObject([{ mustNotInclude: [text] }]);
  });

  it('lets a summary keep the words where a user really said them', async () => {
    const { client } = await ownServer();
    const chat = client.conversation('chat');
    const rule = 'Never give a full refund without a receipt.';
    const { over } = await summarized(chat, 11, [user(rule), assistant('Understood.')]);
    expect(await client.startSweep({ text: 'a full refund', ...rebuild })).toMatchObject({
      status: 'succeeded',
    });
    const { summaryId } = over(1)[0]!;
    expect(await chat.getSummary({ summaryId })).toMatchObject({
      summaryRevision: 2,
      text: expect.stringContaining(rule),
    });
  });

  it('stores its text sealed, and erases it when it ends', async () => {
    const server = await ownServer({ env: { TURNLOG_WORKERS: '0' } });
    const { client } = server;
    const text = 'card 4111 1111 1111 1111';
    const request = {
      text,
      ...report,
      reason: `${reason} It quotes ${text.toUpperCase()}.`,
      idempotencyKey: 'key',
    };
    const started = await client.startSweep({ ...request, wait: false });
    const ended = await client.startSweep(request);
    expect(started).toMatchObject({ status: 'running', text });
    expect(ended).toMatchObject({
      status: 'succeeded',
      hasText: true,
      reason: `${reason} It quotes [redacted].`,
    });
    expect(JSON.stringify([ended, await client.listSweeps(), await client.listTenantEvents()])).not.toContain(
      '4111',
    );

    const store = await openStore(server.store.options);
    onTestFinished(() => store.close());
    const { events } = (await store.directory.find('default', ended.sweepId, 'sweep'))!;
    expect([...(await store.keys.read(events, [1, 2, 3])).keys()]).toEqual([1, 2]);
    const folder = dirname(server.store.options.database);
    for (const file of readdirSync(folder)) {
      const bytes = readFileSync(join(folder, file), 'latin1');
      expect([text, reason].filter((words) => bytes.includes(words))).toEqual([]);
    }
  });
});

it('opens only the conversations that it finds, however many others the tenant has', async () => {
  const files = await sqlite.create();
  const store = await openStore(files.options);
  onTestFinished(() => store.close().then(() => files.cleanUp()));
  const { client } = await ownServer({ store: files, env: { TURNLOG_WORKERS: '0' }, memory: { store } });
  const ids = await fleet(client, 12);
  await client.listSummarizers({ countUse: true });
  await client.listConversations();

  const reads = vi.spyOn(store.log, 'read');
  const { sweepId } = await client.startSweep({ summarizerVersion: 'bad', ...invalidate });
  const wanted = [
    await store.directory.find('default', sweepId, 'sweep'),
    ...(await Promise.all(ids.map((id) => store.directory.find('default', id)))),
  ];
  expect(new Set(reads.mock.calls.map(([{ name }]) => name))).toEqual(
    new Set(wanted.map((streams) => streams!.events.name)),
  );
});

it("keeps to its key's tenant and scopes", async () => {
  const server = await ownServer();
  const { key: root } = await server.client.createKey({ name: 'root', scopes: ['admin'] });
  const clientFor = async (tenant: string, ...scopes: ('read' | 'write' | 'repair' | 'audit')[]) =>
    server.clientWith((await server.clientWith(root).createKey({ name: tenant, tenant, scopes })).key);
  const [ours, theirs] = [
    await clientFor('ours', 'read', 'write', 'repair', 'audit'),
    await clientFor('theirs', 'read', 'write', 'repair', 'audit'),
  ];
  for (const client of [ours, theirs]) await withSummary(client.conversation('chat'), 'bad');

  const sweep = await ours.startSweep({ summarizerVersion: 'bad', ...invalidate });
  const { sweepId, actor } = sweep;
  expect(sweep.conversations).toBe(1);
  expect(await eventsOf(ours.conversation('chat'), 'SummariesInvalidated')).toMatchObject([
    { actor, data: { sweepId } },
  ]);
  expect((await promptOf(theirs.conversation('chat'))).text).toContain(refund);
  expect([await theirs.listSweeps(), await theirs.listTenantEvents()]).toEqual([
    { sweeps: [] },
    { events: [] },
  ]);
  for (const name of ['getSweep', 'listFindings', 'cancelSweep'] as const)
    await expect(theirs[name]({ sweepId })).rejects.toMatchObject({ code: 'not_found' });

  const [reader, repairer] = [await clientFor('ours', 'read'), await clientFor('ours', 'repair')];
  await expect(reader.startSweep({ summarizerVersion: 'bad', ...report })).rejects.toMatchObject({
    code: 'forbidden',
  });
  await expect(repairer.startSweep({ text: refund, ...report })).rejects.toMatchObject({ code: 'forbidden' });
  expect(JSON.stringify(await repairer.cancelSweep({ sweepId }))).not.toContain(reason);
});
