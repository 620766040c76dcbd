import { describe, expect, it, onTestFinished } from 'vitest';
import { collect } from '#contracts';
import { backupStore, copyStore } from '#store';
import { chatter, toolCalls, user } from '../e2e/fixtures.js';
import { dayMs, SettableClock, startInstance } from '../faults/fixtures.js';
import { TestServer } from '../support/server.js';
import { sqlite, sqlKinds, storeKinds } from '../support/stores.js';
import { freshFiles, open, totals, totalsOf, withOneDue } from './fixtures.js';

const copyKind = sqlKinds().at(-1)!;
const started = async (clock?: SettableClock) =>
  startInstance(await open(await freshFiles(sqlite)), { clock });

it('saves nothing while the whole history is sent, however a model counts it and whatever comes with it', async () => {
  const instance = await started();
  const chat = instance.chat('chat');
  await chat.append(chatter(3));
  const extras = { instructions: 'Be brief. '.repeat(50), documents: [{ id: 'a', text: 'A box costs 4.' }] };
  for (const model of ['gpt-4o', 'claude-opus-4-7']) {
    const { tokens } = await chat.call('buildContext', { budget: 9000, model, ...extras });
    expect((await totals(instance))[model]).toEqual({ prompts: 1, promptTokensSent: tokens });
  }
});

it('saves what the whole history would have added, also with long instructions and inside one turn', async () => {
  const instance = await started();
  const chat = await withOneDue(instance, 'chat');
  await chat.call('compact', { wait: true });
  const agent = instance.chat('agent');
  await agent.append([user('Check every part.'), ...toolCalls(1, 30)]);
  const instructions = 'Be brief. '.repeat(400);

  for (const [model, each] of Object.entries({ chat, agent })) {
    const whole = await each.call('buildContext', {
      budget: 99_000,
      strategy: 'trim',
      model,
      instructions,
      record: false,
    });
    const { tokens } = await each.call('buildContext', { budget: 2200, model, instructions });
    const { prompts, promptTokensSaved } = (await totals(instance))[model]!;
    expect(prompts).toBe(1);
    expect(promptTokensSaved! / (whole.tokens - tokens)).toBeCloseTo(1, 1);
  }
});

it('lists by UTC day and model, in pages, for any name of a model', async () => {
  const clock = new SettableClock();
  const instance = await started(clock);
  const chat = instance.chat('chat');
  const models = [undefined, '\0', 'B', 'a.b', '语'.repeat(200)];
  clock.aheadMs = Date.parse('2031-02-28T23:00:00Z') - Date.now();
  await chat.append(chatter(1));
  for (let days = 0; days < 3; days++, clock.aheadMs += dayMs)
    for (const model of models) await chat.call('buildContext', { budget: 500, model });

  const listed: unknown[] = [];
  const request = { since: '2031-03-01T23:59:00Z', until: '2031-03-02', limit: 2 };
  let cursor: string | undefined;
  do {
    const page = await instance.call('listUsage', { ...request, cursor });
    listed.push(...page.usage.map(({ day, model, prompts }: any) => [day, model, prompts]));
    cursor = page.nextCursor;
  } while (cursor);
  expect(listed).toEqual(
    ['2031-03-01', '2031-03-02'].flatMap((day) => models.map((model) => [day, model, 1])),
  );
  await expect(instance.call('listUsage', { cursor: 'x' })).rejects.toThrow('cursor');
  await expect(instance.call('listUsage', { since: '2031-03-02', until: '2031-03-01' })).rejects.toThrow(
    'until',
  );
});

it('counts neither what a fork nor what an archive copies', async () => {
  const [server, other] = await Promise.all([TestServer.start(), TestServer.start()]);
  onTestFinished(() => server.close().finally(() => other.close()));
  const totalsOn = async ({ client }: TestServer) => totalsOf((await client.listUsage()).usage);
  const chat = server.client.conversation('chat');
  await chat.appendMessages({ messages: chatter(17) });
  await chat.compact({ wait: true });
  await chat.buildContext({ budget: 400 });
  const before = await totalsOn(server);
  expect(before).toMatchObject({ '': { prompts: 1 }, extractive: { summarizerCalls: 1 } });

  const lines = await collect(server.client.raw('exportConversation', { conversationId: 'chat' }));
  await chat.forkConversation({ forkId: 'fork' });
  await chat.deleteConversation();
  for (const { client } of [server, other]) await client.importArchive({ conversationId: 'chat', lines });
  expect([await totalsOn(server), await totalsOn(other)]).toEqual([before, {}]);

  await other.client.buildContext({ conversationId: 'chat', budget: 400 });
  expect(await totalsOn(other)).toEqual({ '': before[''] });
});

describe.each(storeKinds())('on $name', (kind) => {
  it('keeps its counts through a deletion, a rebuild of the projections, a backup and a copy', async () => {
    const store = await open(await freshFiles(kind));
    const instance = await startInstance(store);
    for (const id of ['kept', 'deleted']) {
      const chat = await withOneDue(instance, id);
      await chat.call('compact', { wait: true });
      await chat.call('buildContext', { budget: 400, model: 'reader', instructions: 'Be brief.' });
    }
    const before = await instance.call('listUsage');
    expect(totalsOf(before.usage)).toMatchObject({
      reader: { prompts: 2 },
      extractive: { summarizerCalls: 2 },
    });
    await instance.chat('deleted').call('deleteConversation');
    expect(await instance.call('listUsage')).toEqual(before);
    await store.projections.reset();
    expect(await instance.call('listUsage')).toEqual(before);

    const [backup, copy] = [await freshFiles(sqlite), await freshFiles(copyKind)];
    await backupStore(store, backup.options.database);
    await copyStore(store, copy.options);
    for (const files of [backup, copy])
      expect(await (await startInstance(await open(files))).call('listUsage')).toEqual(before);
  });
});
