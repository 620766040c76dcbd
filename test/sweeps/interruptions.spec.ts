import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { openStore } from '#store';
import { type Summarizer, SummarizerFailure } from '#summarizer';
import { call, chatter, handle, promptText, result, summarized, user } from '../e2e/fixtures.js';
import { hang, SettableClock, soon, summarizerThat } from '../faults/fixtures.js';
import { ScriptedModel } from '../support/scripted-model.js';
import { ServerProcess, TestServer, type TestServerOptions } from '../support/server.js';
import { sqlite, storeKinds } from '../support/stores.js';
import { eventsOf, findingsOf, fleet, idsIn, promptOf, reason, refund, withSummary } from './fixtures.js';

const bad = { summarizerVersion: 'bad', reason };

async function start(options?: TestServerOptions) {
  const server = await TestServer.start(options);
  onTestFinished(() => server.close());
  return server;
}

/** A server whose store the test can watch and break. */
async function withOwnStore(summarizer?: Summarizer, clock = new SettableClock()) {
  const files = await sqlite.create();
  const store = await openStore(files.options);
  onTestFinished(() => store.close().then(() => files.cleanUp()));
  return {
    store,
    server: await start({ store: files, memory: { store, clock, ...(summarizer && { summarizer }) } }),
  };
}

/** After each failure the clock jumps past the backoff, so that the test need not wait for it. */
function failingModel() {
  const clock = new SettableClock();
  const summarizer = summarizerThat(() => {
    if (!model.isDown) return;
    setTimeout(() => (clock.aheadMs += 2000), 50);
    throw new SummarizerFailure('unavailable', 'The model is down.');
  });
  const model = { isDown: true, memory: { summarizer, clock } };
  return model;
}

const untilEnded = ({ client }: { client: TestServer['client'] }, sweepId: string) =>
  vi.waitFor(async () => {
    const sweep = await client.getSweep({ sweepId });
    expect(sweep.status).not.toBe('running');
    return sweep;
  }, soon);

describe.each(storeKinds())('two instances on $name', (kind) => {
  it('hold no bad summary once an invalidation ends, while every call of the model hangs', async () => {
    const files = await kind.create();
    onTestFinished(() => files.cleanUp());
    let hanging = 0;
    const summarizer = summarizerThat((_sources, signal) => (hanging++, hang(signal)));
    const options = { store: files, env: { TURNLOG_WORKERS: '1' }, memory: { summarizer } };
    const servers = [await start(options), await start(options)];
    const { client } = servers[0]!;
    const ids = await fleet(client, 6);
    for (const conversationId of ['live-1', 'live-2'])
      await client.appendMessages({ conversationId, messages: chatter(60) });
    await expect.poll(() => hanging, soon).toBe(2);
    const prompts = () =>
      Promise.all(servers.flatMap((server) => ids.map((id) => promptOf(server.client.conversation(id)))));
    expect((await prompts()).every(({ text }) => text.includes(refund))).toBe(true);

    const { sweepId } = await client.startSweep({ ...bad, action: 'invalidate' });
    expect(await untilEnded(servers[1]!, sweepId)).toMatchObject({ status: 'succeeded', conversations: 6 });
    expect((await prompts()).filter(({ text }) => text.includes(refund))).toEqual([]);
  });
});

it('finishes a rebuild that was killed half way, and repairs and counts each conversation once', async () => {
  const model = await ScriptedModel.start();
  onTestFinished(() => model.close());
  const server = await ServerProcess.start({
    env: {
      TURNLOG_SUMMARIZER: 'openai',
      TURNLOG_SUMMARIZER_MODEL: 'one',
      TURNLOG_SUMMARIZER_BASE_URL: model.baseUrl,
    },
  });
  onTestFinished(() => server.close());
  const ids = await fleet(server.client, 44);
  // It dies after one step is recorded, with some of the next one's repairs done and some begun.
  model.always(() => (model.calls.length > 36 ? 'held' : 'works'));
  const { sweepId } = await server.client.startSweep({ ...bad, action: 'rebuild' });
  await expect.poll(() => model.calls.length, soon).toBe(40);
  const halfWay = await server.client.getSweep({ sweepId });
  expect(halfWay).toMatchObject({ status: 'running', candidates: 44 });
  expect(halfWay.examined).toBeGreaterThan(0);
  await server.stop('SIGKILL');

  model.always('works');
  await server.restart();
  const sweep = await untilEnded(server, sweepId);
  expect(sweep).toMatchObject({ status: 'succeeded', conversations: 44, summaries: 44 });
  expect(idsIn(await findingsOf(server.client, sweep))).toEqual(ids.toSorted());
  for (const conversationId of ids)
    expect((await server.client.listRepairs({ conversationId })).repairs).toMatchObject([
      { status: 'succeeded' },
    ]);
});

it('invalidates and counts each conversation once, though the store fails before a step is recorded', async () => {
  const clock = new SettableClock();
  const { store, server } = await withOwnStore(undefined, clock);
  const ids = await fleet(server.client, 3);
  const append = store.log.append.bind(store.log);
  const appends = vi.spyOn(store.log, 'append').mockImplementation((stream, expected, events) => {
    if (events[0]!.type !== 'SweepAdvanced') return append(stream, expected, events);
    appends.mockRestore();
    clock.aheadMs = 5000;
    return Promise.reject(new Error('The disk is full.'));
  });
  const { sweepId } = await server.client.startSweep({ ...bad, action: 'invalidate' });
  expect(await untilEnded(server, sweepId)).toMatchObject({
    status: 'succeeded',
    conversations: 3,
    summaries: 3,
  });
  expect(clock.aheadMs).toBe(5000);
  for (const id of ids)
    expect(await eventsOf(server.client.conversation(id), 'SummariesInvalidated')).toHaveLength(1);
});

it('stops when it is cancelled, and lists exactly what it had changed', async () => {
  let calls = 0;
  const summarizer = summarizerThat((_sources, signal) => ++calls > 2 && hang(signal));
  const { client } = await start({ memory: { summarizer } });
  const ids = await fleet(client, 10);
  const { sweepId } = await client.startSweep({ ...bad, action: 'rebuild' });
  // Half of the eight slots are left to live conversations.
  await expect.poll(() => calls, soon).toBe(2 + 4);

  const cancelled = await client.cancelSweep({ sweepId });
  expect(cancelled).toMatchObject({ status: 'cancelled', conversations: 6, examined: 6, candidates: 10 });
  const repaired = [];
  for (const conversationId of ids)
    if ((await client.listRepairs({ conversationId })).repairs.length > 0) repaired.push(conversationId);
  expect(idsIn(await findingsOf(client, cancelled))).toEqual(repaired);
});

it('sweeps a fork that is made while it runs', async () => {
  let letModelAnswer = () => {};
  const forked = new Promise<void>((resolve) => (letModelAnswer = resolve));
  const { client } = await start({
    env: { TURNLOG_WORKERS: '2' },
    memory: { summarizer: summarizerThat(() => forked) },
  });
  for (const id of ['first', 'second']) await withSummary(client.conversation(id), 'bad');
  const request = { ...bad, action: 'rebuild', idempotencyKey: 'key' } as const;
  await client.startSweep(request);
  await expect
    .poll(async () => (await client.listRepairs({ conversationId: 'first' })).repairs, soon)
    .toHaveLength(1);
  await client.forkConversation({ conversationId: 'second', forkId: 'fork' });
  letModelAnswer();
  const sweep = await client.startSweep({ ...request, wait: true });
  expect(idsIn(await findingsOf(client, sweep))).toEqual(['first', 'fork', 'second']);
});

it('fails where a repair does, keeps that summary out of prompts, and succeeds when it is run again', async () => {
  const model = failingModel();
  const { client } = await start({ memory: model.memory });
  const chat = client.conversation('chat');
  await withSummary(chat, 'bad');

  const sweep = await client.startSweep({ ...bad, action: 'rebuild', wait: true });
  expect(sweep).toMatchObject({ status: 'failed', conversations: 1, failed: 1 });
  const [{ repairId }] = (await chat.listRepairs()).repairs as [{ repairId: string }];
  expect(await findingsOf(client, sweep)).toMatchObject([{ problem: 'failed', repairId }]);
  expect((await promptOf(chat)).text).not.toContain(refund);

  model.isDown = false;
  expect(await client.startSweep({ ...bad, action: 'rebuild', wait: true })).toMatchObject({
    status: 'succeeded',
    conversations: 1,
  });
  expect(await chat.getRepair({ repairId })).toMatchObject({ followedBy: expect.any(String) });
});

it('rebuilds with the checks of a repair that had failed', async () => {
  const model = failingModel();
  const { client } = await start({ memory: model.memory });
  const chat = client.conversation('chat');
  const { summaryId } = await withSummary(chat, 'bad');
  const quote = 'the records from year 1703 describe it at length';
  const failed = await chat.repairSummary({ summaryId, reason, mustInclude: [quote], wait: true });
  expect(failed.status).toBe('failed');

  model.isDown = false;
  expect(await client.startSweep({ ...bad, action: 'rebuild', wait: true })).toMatchObject({
    status: 'succeeded',
  });
  expect((await chat.getSummary({ summaryId })).text).toContain(quote);
  expect((await chat.listCases()).cases).toMatchObject([{ mustInclude: [quote] }]);
});

it('invalidates no more while the provider asks it to wait, and goes on afterwards', async () => {
  const clock = new SettableClock();
  const summarizer = summarizerThat(() => {
    if (clock.aheadMs === 0)
      throw new SummarizerFailure('rate_limited', 'Slow down.', { retryAfterMs: 600_000 });
  });
  const server = await start({ env: { TURNLOG_WORKERS: '2' }, memory: { summarizer, clock } });
  const { client } = server;
  for (const id of ['first', 'second']) await withSummary(client.conversation(id), 'bad');
  const { sweepId } = await client.startSweep({ ...bad, action: 'rebuild' });
  const store = await openStore(server.store.options);
  onTestFinished(() => store.close());
  await expect.poll(() => eventsOf(client.conversation('first'), 'SummarizingFailed'), soon).toHaveLength(1);
  await expect.poll(() => store.dueWork.leasesBeyond(0), soon).toEqual([]);
  expect((await client.listRepairs({ conversationId: 'second' })).repairs).toEqual([]);

  clock.aheadMs = 600_000;
  expect(await untilEnded(server, sweepId)).toMatchObject({ status: 'succeeded', conversations: 2 });
});

it('goes past damaged events and receipts, and names their streams', async () => {
  const { store, server } = await withOwnStore();
  for (const id of ['events', 'receipts', 'whole']) await withSummary(server.client.conversation(id), 'bad');
  await promptOf(server.client.conversation('receipts'), true);
  await Promise.all([server.client.listSummarizers({ countUse: true }), server.client.listConversations()]);
  const { events } = (await store.directory.find('default', 'events'))!;
  const { receipts } = (await store.directory.find('default', 'receipts'))!;
  const sql = `update events set header = x'00' where stream_id in (?, ?) and revision = 1`;
  await store.transfer.database.commit([{ sql, parameters: [events.id, receipts.id] }]);
  await server.restart();

  const sweep = await server.client.startSweep({ ...bad, action: 'invalidate', wait: true });
  expect(sweep).toMatchObject({ status: 'failed', conversations: 2, failed: 2 });
  expect(await findingsOf(server.client, sweep)).toMatchObject([
    { stream: events.name, problem: 'damaged' },
    { conversationId: 'receipts', problem: 'damaged', summaries: [{ status: 'invalid' }] },
    { conversationId: 'whole' },
  ]);
});

it('leaves a damaged conversation out of the list of failing ones', async () => {
  const { store, server } = await withOwnStore(
    summarizerThat(() => Promise.reject(new SummarizerFailure('unavailable', 'Down.'))),
  );
  for (const conversationId of ['damaged', 'whole'])
    await server.client.appendMessages({ conversationId, messages: chatter(30) });
  const failing = async () => idsIn((await server.client.listFailingConversations()).conversations);
  await expect.poll(failing, soon).toEqual(['damaged', 'whole']);
  const { events } = (await store.directory.find('default', 'damaged'))!;
  const sql = `update events set header = x'00' where stream_id = ? and revision = 5`;
  await store.transfer.database.commit([{ sql, parameters: [events.id] }]);
  await server.restart();
  expect(await failing()).toEqual(['whole']);
});

it('takes its summaries out of a fork that was being made as it ended', async () => {
  const { store, server } = await withOwnStore();
  const { client } = server;
  await withSummary(client.conversation('source'), 'bad');
  const append = store.log.append.bind(store.log);
  vi.spyOn(store.log, 'append').mockImplementation(async (stream, expected, events) => {
    if (events.at(-1)!.type === 'ConversationForked')
      await client.startSweep({ ...bad, action: 'invalidate', wait: true });
    return append(stream, expected, events);
  });
  await client.forkConversation({ conversationId: 'source', forkId: 'fork' });
  expect((await client.listSummaries({ conversationId: 'fork' })).summaries).toMatchObject([
    { status: 'invalid' },
  ]);
});

it('lists what it had invalidated before a crash, when it is cancelled ahead of resuming', async () => {
  const { store, server } = await withOwnStore();
  await server.restart({ env: { TURNLOG_WORKERS: '0' } });
  const { client } = server;
  const ids = await fleet(client, 3);
  const { sweepId } = await client.startSweep({ ...bad, action: 'invalidate' });
  const append = store.log.append.bind(store.log);
  const appends = vi
    .spyOn(store.log, 'append')
    .mockImplementation((stream, expected, events) =>
      events[0]!.type === 'SweepAdvanced'
        ? Promise.reject(new Error('It crashed.'))
        : append(stream, expected, events),
    );
  await expect(client.getSweep({ sweepId, wait: true })).rejects.toMatchObject({ code: 'internal' });
  appends.mockRestore();
  await withSummary(client.conversation('later'), 'bad');
  expect(idsIn(await findingsOf(client, await client.cancelSweep({ sweepId })))).toEqual(ids);
});

it('leaves a slot to live conversations, however many rebuilds hang', async () => {
  let hanging = 0;
  const summarizer = summarizerThat(
    (sources, signal) => sources.includes('Question 1:') && (hanging++, hang(signal)),
  );
  const { client } = await start({ env: { TURNLOG_WORKERS: '2' }, memory: { summarizer } });
  for (const summarizerVersion of ['one', 'two', 'three']) {
    await withSummary(client.conversation(summarizerVersion), summarizerVersion);
    await client.startSweep({ summarizerVersion, reason, action: 'rebuild' });
  }
  await expect.poll(() => hanging, soon).toBe(1);
  const live = client.conversation('live');
  await live.appendMessages({ messages: chatter(30, 100) });
  await expect.poll(async () => (await live.listSummaries()).summaries.length, soon).toBeGreaterThan(0);
  expect(hanging).toBe(1);
});

it('ends the freeze of a tool loop whose prompts still hold a revision that an upgrade replaced', async () => {
  const extractive = summarizerThat(() => {});
  const writesRefund: Summarizer = {
    ...extractive,
    version: 'bad',
    async summarize(task, signal) {
      const { content } = await extractive.summarize(task, signal);
      return { content: { ...content, text: refund, isFreeText: true } };
    },
  };
  const server = await start({ memory: { summarizer: writesRefund } });
  const chat = handle(() => server, 'chat');
  await summarized(chat, 20);
  await server.restart({ memory: {} });
  await chat.appendMessages({ messages: [user('Look it up.'), call('c1'), result('c1', 'Found.')] });
  await chat.upgradeSummaries({ wait: true });
  const prompt = () => promptText(chat, { model: 'claude-opus-5-5', budget: 900 });
  expect(await prompt()).toContain(refund);

  await server.client.startSweep({ ...bad, action: 'invalidate', wait: true });
  expect(await prompt()).not.toContain(refund);
});

it('starts one repair and leaves one case, however often a rebuild by text has failed', async () => {
  const model = failingModel();
  const { client } = await start({ memory: model.memory });
  const chat = client.conversation('chat');
  await withSummary(chat, 'bad');
  for (const status of ['failed', 'failed', 'succeeded']) {
    model.isDown = status === 'failed';
    expect(await client.startSweep({ text: refund, action: 'rebuild', reason, wait: true })).toMatchObject({
      status,
    });
  }
  expect((await chat.listRepairs()).repairs).toHaveLength(3);
  expect((await chat.listCases()).cases).toHaveLength(1);
});
