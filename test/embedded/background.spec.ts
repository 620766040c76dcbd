import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import type { Commit } from '../../apps/embedded/src/index.js';
import { startEmbedded } from '../../apps/embedded/src/start-embedded.js';
import { chatter, faultyChain, rule, user } from '../e2e/fixtures.js';
import { topicEmbedder } from '../recall/fixtures.js';
import { storeKinds } from '../support/stores.js';
import { freshStore, open, patiently, scriptedSummarizer } from './fixtures.js';

const settings = { leafTurns: 4, rollUpInputs: 2, keepTurns: 1 };

it('summarizes by itself, also while the app calls it without a pause', async () => {
  const chat = (await open()).conversation('chat');
  await chat.putConversation({ settings });
  await chat.appendMessages({ messages: chatter(17) });
  const deadline = performance.now() + patiently.timeout;
  while ((await chat.listSummaries()).summaries.length < 7 && performance.now() < deadline);
  expect((await chat.listSummaries()).summaries).toHaveLength(7);
});

it('works through a backlog while the app makes no call', async () => {
  const { model, summarizer } = await scriptedSummarizer();
  const chat = (await open({ summarizer })).conversation('chat');
  await chat.putConversation({ settings });
  model.next('held');
  await chat.appendMessages({ messages: chatter(17) });
  // Long enough for the workers to begin a rest.
  await Promise.all([model.called(), sleep(2500)]);
  model.release();
  await vi.waitFor(() => expect(model.calls).toHaveLength(7), patiently);
});

describe.each(storeKinds())('with background work off, on $name', (kind) => {
  it('a later run does all that is due, in every tenant', async () => {
    const { model, summarizer } = await scriptedSummarizer();
    const options = { ...(await freshStore(kind)), summarizer, background: false, workers: 2 };
    const first = await open(options);
    const ids = ['a', 'b', 'c', 'd', 'e'];
    for (const id of ids) {
      const chat = first.as({ tenant: id }).conversation(id);
      await chat.putConversation({ settings });
      await chat.appendMessages({ messages: chatter(17) });
      await chat.compact();
    }
    const chat = first.conversation('faulty');
    const [{ summaryId }] = await faultyChain(chat);
    const { repairId } = await chat.repairSummary({ summaryId, reason: 'Lost.', mustInclude: [rule] });
    await sleep(500);
    await first.close();
    expect(model.calls).toEqual([]);

    const second = await open(options);
    expect(await second.runBackgroundWork()).toEqual({ isDone: true });
    for (const id of ids)
      expect((await second.as({ tenant: id }).listSummaries({ conversationId: id })).summaries).toHaveLength(
        7,
      );
    expect(await second.getRepair({ conversationId: 'faulty', repairId })).toMatchObject({
      status: 'succeeded',
    });
    expect(await second.runBackgroundWork()).toEqual({ isDone: true });
    expect(model.calls).toHaveLength(7 * ids.length + 3);
  });
});

describe('a run', () => {
  it("finishes a user's erasure that an earlier process left", async () => {
    const options = { ...(await freshStore()), background: false };
    const first = await open(options);
    for (let index = 0; index < 20; index++)
      await first.appendMessages({ conversationId: `${index}`, userId: 'alice', messages: [user('Hi.')] });
    const [{ erasureId, status }] = await Promise.all([first.deleteUser({ userId: 'alice' }), first.close()]);
    expect(status).toBe('running');

    const second = await open(options);
    expect(await second.runBackgroundWork({ signal: AbortSignal.abort() })).toEqual({ isDone: false });
    await sleep(100);
    expect(await second.getErasure({ erasureId })).toMatchObject({ status: 'running' });
    expect(await second.runBackgroundWork()).toEqual({ isDone: true });
    expect(await second.getErasure({ erasureId })).toMatchObject({ status: 'succeeded', erased: 20 });
  });

  it.each([
    ['time limit', () => ({ timeoutMs: 1500 })],
    ['signal', () => ({ signal: AbortSignal.timeout(1500) })],
  ])('stops at its %s, and leaves the work to the next', async (_, limit) => {
    const { model, summarizer } = await scriptedSummarizer();
    const options = { ...(await freshStore()), summarizer, background: false };
    const turnlog = await open(options);
    await turnlog.putConversation({ conversationId: 'chat', settings });
    await turnlog.appendMessages({ conversationId: 'chat', messages: chatter(5) });
    model.always('times-out');
    expect(await turnlog.runBackgroundWork(limit())).toEqual({ isDone: false });

    model.always('works');
    expect(await (await open(options)).runBackgroundWork()).toEqual({ isDone: true });
    expect((await turnlog.listSummaries({ conversationId: 'chat' })).summaries).toHaveLength(1);
  });

  it('ends though the summarizer keeps failing, and reports that', async () => {
    const { model, summarizer } = await scriptedSummarizer();
    model.always({ status: 401 });
    const onError = vi.fn<(error: Error) => void>();
    const turnlog = await open({ summarizer, background: false, onError });
    await turnlog.appendMessages({ conversationId: 'chat', messages: chatter(100) });
    expect(await turnlog.runBackgroundWork()).toEqual({ isDone: true });
    expect(onError.mock.calls[0]?.[0].message).toMatch(/^Turnlog's summarizer failed: /);
    expect((await turnlog.getConversation({ conversationId: 'chat' })).failures).not.toEqual([]);
  });

  it('does not retry, though a retry falls due while it waits for other work', async () => {
    const { model, summarizer } = await scriptedSummarizer();
    model.next('held').always({ status: 500 });
    const turnlog = await open({ summarizer, background: false, onError() {} });
    for (const conversationId of ['a', 'b', 'c']) {
      await turnlog.putConversation({ conversationId, settings });
      await turnlog.appendMessages({ conversationId, messages: chatter(5) });
    }
    const run = turnlog.runBackgroundWork();
    const failed = async () =>
      (
        await Promise.all(
          ['a', 'b', 'c'].map((conversationId) => turnlog.getConversation({ conversationId })),
        )
      ).flatMap(({ failures }) => failures);
    await vi.waitFor(async () => expect(await failed()).toHaveLength(2), patiently);
    // Real time: a jump of the clock could land before the worker that recorded a failure has ended its run.
    await sleep(4500);
    model.release();
    expect(await run).toEqual({ isDone: true });
    expect(model.calls).toHaveLength(3);
  });

  it('stops only its own work', async () => {
    const { model, summarizer } = await scriptedSummarizer();
    model.next('held');
    const turnlog = await open({ summarizer, background: false });
    await turnlog.putConversation({ conversationId: 'chat', settings });
    await turnlog.appendMessages({ conversationId: 'chat', messages: chatter(5) });
    const patient = turnlog.runBackgroundWork();
    await model.called();
    expect(await turnlog.runBackgroundWork({ timeoutMs: 50 })).toEqual({ isDone: false });
    model.release();
    expect(await patient).toEqual({ isDone: true });
    expect(model.calls).toHaveLength(1);
  });

  it('expires old turns, and embeds the others', async () => {
    const embedder = topicEmbedder();
    const embed = vi.spyOn(embedder, 'embed');
    const turnlog = await startEmbedded({ database: ':memory:', background: false }, {}, { embedder });
    onTestFinished(() => turnlog.close());
    const chat = turnlog.conversation('chat');
    await chat.putConversation({ settings: { retention: { maxTurns: 2 } } });
    await chat.appendMessages({ messages: chatter(5) });
    expect(await turnlog.runBackgroundWork()).toEqual({ isDone: true });
    expect(JSON.stringify(embed.mock.calls).match(/Question \d/g)).toEqual(['Question 4', 'Question 5']);
    expect(JSON.stringify(await chat.listTurns())).not.toContain('Question 3');
  });

  it('leaves alone the work that another instance is doing', async () => {
    const options = { ...(await freshStore()), background: false };
    const { model, summarizer } = await scriptedSummarizer();
    model.next('held');
    const [holder, other] = [await open({ ...options, summarizer }), await open({ ...options, summarizer })];
    await holder.putConversation({ conversationId: 'chat', settings });
    await holder.appendMessages({ conversationId: 'chat', messages: chatter(5) });
    const held = holder.runBackgroundWork();
    await model.called();
    expect(await other.runBackgroundWork()).toEqual({ isDone: true });
    model.release();
    await held;
    expect(model.calls).toHaveLength(1);
  });
});

describe('onCommit', () => {
  it('hears of each commit once and in order, with its conversation and without its text', async () => {
    const store = await freshStore();
    await (await open(store)).appendMessages({ conversationId: 'old', messages: [user('A secret.')] });
    const commits: Commit[] = [];
    const turnlog = await open({ ...store, onCommit: (commit) => commits.push(commit) });
    const append = { conversationId: 'new', messages: [user('A secret.')], idempotencyKey: 'once' };
    await turnlog.as({ tenant: 'acme' }).appendMessages(append);
    await turnlog.as({ tenant: 'acme' }).appendMessages(append);
    await turnlog.addMemory({ userId: 'alice', text: 'A secret.' });
    await turnlog.deleteConversation({ conversationId: 'old' });

    expect(
      commits.map(({ tenant, conversationId, events }) => [
        tenant,
        conversationId,
        ...events.map(({ type }) => type),
      ]),
    ).toEqual([
      ['acme', 'new', 'ConversationStarted', 'MessageAppended'],
      ['default', 'old', 'ConversationDeleted'],
    ]);
    expect(JSON.stringify(commits)).not.toContain('secret');
    const { events } = await turnlog.as({ tenant: 'acme' }).listEvents({ conversationId: 'new' });
    expect(events).toMatchObject(commits[0]!.events);
  });

  it('cannot fail a write, and its own failure is warned of once', async () => {
    const warned = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    const turnlog = await open({ onCommit: () => Promise.reject(new RangeError('A secret.')) });
    for (const lastTurn of [1, 2])
      expect(await turnlog.appendMessages({ conversationId: 'chat', messages: [user('Hi.')] })).toMatchObject(
        { lastTurn },
      );
    await turnlog.close();
    expect(warned.mock.calls).toEqual([['The onCommit listener failed: RangeError', 'TurnlogWarning']]);
  });
});
