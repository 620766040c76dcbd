import { EventBus } from '@nestjs/cqrs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { BackgroundFailed, defaultTenant } from '#memory';
import { turnlog } from '../cli/run.js';
import { chatter } from '../e2e/fixtures.js';
import { soon, startInstance } from '../faults/fixtures.js';
import { ServerProcess } from '../support/server.js';
import { sqlite, type StoreKind, storeKinds } from '../support/stores.js';
import { freshFiles, type Instance, open, scripted, withOneDue } from './fixtures.js';

async function failingIds(instance: Pick<Instance, 'call'>, request = {}) {
  const { conversations } = await instance.call('listFailingConversations', request);
  return conversations.map(({ conversationId }: any) => conversationId);
}

/** The model is down, and each of these conversations has failed. */
async function failing(kind: StoreKind, ids: string[]) {
  const { model, summarizer } = await scripted();
  model.always({ status: 503 });
  const store = await open(await freshFiles(kind));
  const instance = await startInstance(store, { summarizer });
  for (const id of ids) await withOneDue(instance, id);
  await expect.poll(() => failingIds(instance), soon).toEqual(ids.toReversed());
  const indexed = () =>
    store.reports.withFailedSummaries({ tenant: defaultTenant, lastStreamId: 1e9, limit: 99 });
  return { model, store, instance, indexed };
}

describe.each(storeKinds())('on $name', (kind) => {
  it('lists a conversation until it recovers, its work is no longer due, or it is deleted', async () => {
    const ids = ['recovers', 'rewound', 'off', 'deleted'];
    const { model, store, instance, indexed } = await failing(kind, ids);
    await instance.chat('healthy').append(chatter(2));
    expect(await failingIds(instance.tenant('apart'))).toEqual([]);
    const first = await instance.call('listFailingConversations', { limit: 3 });
    expect(first.conversations[0].failures).toMatchObject([
      { firstTurn: 1, lastTurn: 16, code: 'unavailable' },
    ]);
    expect(await failingIds(instance, { cursor: first.nextCursor })).toEqual(['recovers']);
    await store.projections.reset();
    expect(await failingIds(instance)).toEqual(ids.toReversed());

    await instance.chat('deleted').call('deleteConversation');
    await instance.chat('off').configure({ autoSummarize: false });
    await instance.chat('rewound').call('rewind', { toTurn: 3 });
    expect(await failingIds(instance)).toEqual(['recovers']);
    expect(await indexed()).toHaveLength(1);

    model.always('works');
    await expect.poll(() => instance.chat('recovers').summaries(), soon).toHaveLength(1);
    await instance.call('listUsage');
    // It has left the index before any list could read it.
    expect(await indexed()).toEqual([]);
    expect(await failingIds(instance)).toEqual([]);
  });
});

it("follows the tenant's settings, and reads no conversation that is not failing", async () => {
  const { store, instance } = await failing(sqlite, ['chat']);
  await instance.call('putSettings', { autoSummarize: false });
  expect(await failingIds(instance)).toEqual([]);
  await instance.call('putSettings', { autoSummarize: true });
  await expect.poll(() => failingIds(instance), soon).toEqual(['chat']);

  for (const id of ['a', 'b', 'c']) await instance.chat(id).append(chatter(1));
  await instance.call('listUsage');
  await instance.stop();
  const cold = await startInstance(store, { workers: 0 });
  await cold.call('listUsage');
  const loads = vi.spyOn(store.snapshots, 'load');
  expect(await failingIds(cold)).toEqual(['chat']);
  expect(loads).toHaveBeenCalledTimes(1);
});

it('names the stream when a worker or a projection fails on one conversation', async () => {
  const store = await open(await freshFiles(sqlite));
  const published = vi.spyOn(EventBus.prototype, 'publish');
  onTestFinished(() => published.mockRestore());
  const failures = () =>
    published.mock.calls.flatMap(([event]) =>
      event instanceof BackgroundFailed ? `${event.during} ${event.streams?.events.name}` : [],
    );
  const writer = await startInstance(store, { workers: 0 });
  await writer.chat('chat').append(chatter(17), { userId: 'maya' });
  const { name } = (await store.directory.find(defaultTenant, 'chat'))!.events;

  vi.spyOn(store.keys, 'read').mockRejectedValueOnce(new TypeError('A fault.'));
  vi.spyOn(store.dueWork, 'schedule').mockRejectedValueOnce(new TypeError('Another.'));
  await startInstance(store);
  await expect.poll(failures, soon).toEqual([`projecting ${name}`, `working ${name}`]);
});

it('names the stream in the log, never the id, and the command line leads from it to the conversation', async () => {
  const { model, env } = await scripted();
  model.always({ status: 503, message: 'Overloaded.' });
  const server = await ServerProcess.start({ env: { ...env, TURNLOG_LOG_LEVEL: 'warn' } });
  onTestFinished(() => server.close());
  await server.client.appendMessages({ conversationId: 'maya@example.com', messages: chatter(17) });
  await expect.poll(() => server.stderr, soon).toMatch(/the summarizer failed.*\n/);
  const line = JSON.parse(server.stderr.split('\n').find((text) => text.includes('summarizer failed'))!);
  expect(line).toMatchObject({ reason: 'unavailable', tenant: defaultTenant });
  expect(server.stderr).not.toContain('maya');

  await expect
    .poll(async () => (await server.client.listFailingConversations()).conversations, soon)
    .toHaveLength(1);
  const run = async (...args: string[]) => (await turnlog([...args, '--url', server.url])).stdout;
  expect(await run('stream', line.stream)).toBe('maya@example.com\n');
  expect(await run('failing')).toMatch(
    new RegExp(`maya@example.com +${line.stream} .*unavailable.*Overloaded`),
  );
  expect(await run('usage')).toMatch(/^DAY +MODEL +CALLS.*\n\d{4}-\d\d-\d\d +writer +[1-9]/);

  await server.client.deleteConversation({ conversationId: 'maya@example.com' });
  await expect(server.client.resolveStream({ stream: line.stream })).rejects.toMatchObject({
    code: 'not_found',
  });
});
