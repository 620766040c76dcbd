import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { TurnlogError } from '#contracts';
import { assistant, chatter, opening, rule, user } from '../e2e/fixtures.js';
import { soon, startInstance } from '../faults/fixtures.js';
import { ServerProcess } from '../support/server.js';
import { sqlite, storeKinds } from '../support/stores.js';
import { freshFiles, open, paidFor, scripted, totals, totalsOf, withOneDue } from './fixtures.js';

async function started(windowTokens?: number) {
  const { model, summarizer } = await scripted(windowTokens);
  const store = await open(await freshFiles(sqlite));
  return { model, store, summarizer, instance: await startInstance(store, { summarizer }) };
}

it('counts a refused answer with its tokens, and an outage without', async () => {
  const { model, instance } = await started();
  model.next('empty', { status: 503 });
  await (await withOneDue(instance, 'chat')).call('compact', { wait: true });
  expect(await totals(instance)).toEqual({
    writer: { ...paidFor(2), summarizerCalls: 3, summarizerFailures: 2 },
  });
});

it('counts an answer that is thrown away, because its source changed or was deleted', async () => {
  const { model, instance } = await started();
  model.next('held', 'held');
  const [edited, deleted] = [await withOneDue(instance, 'edited'), await withOneDue(instance, 'deleted')];
  await model.called(2);
  await edited.call('editTurn', { turn: 1, messages: [user('Another question.'), assistant('OK.')] });
  await deleted.call('deleteConversation');
  model.release();
  expect((await edited.call('compact', { wait: true })).summaries).toHaveLength(1);
  await expect.poll(() => totals(instance), soon).toEqual({ writer: paidFor(3) });
});

it('counts each call of a summary that is split, and those of a regression run', async () => {
  const { model, instance } = await started(2000);
  const chat = instance.chat('chat');
  await chat.append([user(opening), assistant('Understood.'), ...chatter(16, 2)]);
  const [{ summaryId }] = (await chat.call('compact', { wait: true })).summaries;
  const forOneSummary = model.calls.length;
  expect(forOneSummary).toBeGreaterThan(2);
  expect(await totals(instance)).toEqual({ writer: paidFor(forOneSummary) });

  await chat.call('repairSummary', { summaryId, reason: 'A test.', mustInclude: [rule], wait: true });
  const beforeRuns = model.calls.length;
  await chat.call('runCases');
  model.next('empty');
  expect((await chat.call('runCases')).ok).toBe(false);
  expect(model.calls).toHaveLength(beforeRuns + forOneSummary + 1);
  expect(await totals(instance)).toEqual({
    writer: { ...paidFor(model.calls.length), summarizerFailures: 1 },
  });
});

it('loses nothing to a write that fails, and counts nothing twice if it had committed', async () => {
  const { store, summarizer, instance } = await started();
  const put = store.usage.putSummarizerCounts.bind(store.usage);
  const down = new TurnlogError('store_unavailable', 'Down.');
  vi.spyOn(store.usage, 'putSummarizerCounts')
    .mockImplementationOnce((counts) => put(counts).then(() => Promise.reject(down)))
    .mockRejectedValueOnce(down);
  expect((await (await withOneDue(instance, 'chat')).call('compact', { wait: true })).done).toBe(true);
  await instance.stop();
  expect(await totals(await startInstance(store, { summarizer }))).toEqual({ writer: paidFor(1) });
});

it('keeps its counts through a kill, with the call that was under way', async () => {
  const { model, env } = await scripted();
  const server = await ServerProcess.start({ env });
  onTestFinished(() => server.close());
  await server.client.appendMessages({ conversationId: 'chat', messages: chatter(17) });
  await server.client.compact({ conversationId: 'chat', wait: true });
  model.next('held');
  await server.client.appendMessages({ conversationId: 'chat', messages: chatter(16, 18) });
  await model.called(2);
  const { tokens } = await server.client.buildContext({ conversationId: 'chat', budget: 9000 });
  await server.stop('SIGKILL');
  await server.restart({ env: { ...env, TURNLOG_WORKERS: '0' } });
  expect(totalsOf((await server.client.listUsage()).usage)).toMatchObject({
    writer: { ...paidFor(1), summarizerCalls: 2 },
    '': { prompts: 1, promptTokensSent: tokens },
  });
});

describe.each(storeKinds())('on $name', (kind) => {
  it('counts exactly with two instances, for each tenant apart', async () => {
    const { model, summarizer } = await scripted();
    const files = await freshFiles(kind);
    const one = await startInstance(await open(files), { summarizer });
    const other = await startInstance(await open(files), { summarizer });
    const sent = await Promise.all(
      Array.from({ length: 8 }, async (_, index) => {
        const instance = index % 2 === 0 ? one : other;
        const chat = await withOneDue(instance, `chat-${index}`);
        await chat.call('compact', { wait: true });
        const { tokens } = await chat.call('buildContext', { budget: 400, model: 'reader' });
        // Both instances' projectors race over these receipts.
        await Promise.all([one.call('listUsage'), other.call('listUsage')]);
        return tokens as number;
      }),
    );
    const calls = model.calls.length;
    await (await withOneDue(one.tenant('apart'), 'chat')).call('compact', { wait: true });

    expect(calls).toBeGreaterThanOrEqual(8);
    for (const instance of [one, other]) {
      expect(await totals(instance)).toMatchObject({
        writer: paidFor(calls),
        reader: { prompts: 8, promptTokensSent: sent.reduce((a, b) => a + b) },
      });
    }
    expect(await totals(other.tenant('apart'))).toEqual({ writer: paidFor(model.calls.length - calls) });
  });
});
