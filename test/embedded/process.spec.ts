import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { packagesLoadedBy, runNode, spawnNode } from '../cli/run.js';
import { chatter, storedMessages, user } from '../e2e/fixtures.js';
import { ServerProcess } from '../support/server.js';
import { sqlKinds, storeKinds } from '../support/stores.js';
import { freshStore, open, scriptedSummarizer } from './fixtures.js';

const module = (code: string) => ['--input-type=module', '--eval', code];

/** Opens the built Turnlog, appends, builds a prompt, and goes on with `rest`. */
const script = (options: object, rest = '') => `
  const { openTurnlog } = await import('turnlog/embedded');
  const turnlog = await openTurnlog(${JSON.stringify(options)});
  const chat = turnlog.conversation('chat');
  await chat.appendMessages({ messages: ${JSON.stringify(chatter(60))} });
  await chat.buildContext({ budget: 500, query: 'bees' });
  ${rest}`;

describe.each(storeKinds())('a script on $name', (kind) => {
  it.each([
    ['closes', 'await turnlog.close();'],
    ['never closes', 'for await (const event of chat.followEvents()) break;'],
  ])('exits by itself and prints nothing, when it %s', async (_, ending) => {
    const { summarizer } = await scriptedSummarizer();
    const store = await freshStore(kind);
    // Node would exit with 13 if nothing kept it alive during one of these waits.
    const waits = 'await chat.compact({ wait: true }); await turnlog.runBackgroundWork();';
    const ran = await runNode(module(script({ ...store, summarizer }, waits + ending)));
    expect(ran).toEqual({ code: 0, stdout: '', stderr: '' });
    expect((await (await open(store)).listSummaries({ conversationId: 'chat' })).summaries).not.toEqual([]);
  });

  it('loses nothing acknowledged, wherever it is killed', async () => {
    const store = await freshStore(kind);
    const steps = (run: number) => `
      import { writeSync } from 'node:fs';
      import { openTurnlog } from 'turnlog/embedded';
      const say = (line) => writeSync(1, line + '\\n');
      say('loaded');
      for (let opened = 0; ; opened++) {
        const turnlog = await openTurnlog(${JSON.stringify(store)});
        const chat = turnlog.conversation('chat');
        for (let step = 0; step < 3; step++) {
          const content = [${run}, opened, step].join(' ');
          await chat.appendMessages({ messages: [{ role: 'user', content }] });
          say(content);
          say((await chat.buildContext({ budget: 500 })).receipt.receiptId);
        }
        await turnlog.close();
      }`;
    const acknowledged: string[] = [];
    // While it makes the tables, between calls, within one, and as it closes and opens again.
    const moments = [
      [1, 5],
      [1, 25],
      [2, 0],
      [4, 1],
      [7, 0],
      [7, 8],
      [60, 3],
    ] as const;
    for (const [run, [afterLines, thenMs]] of moments.entries()) {
      const child = spawnNode(module(steps(run)));
      const closed = once(child, 'close');
      let lines = 0;
      for await (const line of createInterface({ input: child.stdout })) {
        if (line !== 'loaded') acknowledged.push(line);
        if (++lines === afterLines) void sleep(thenMs).then(() => child.kill('SIGKILL'));
      }
      expect(await closed).toEqual([null, 'SIGKILL']);
    }

    const chat = (await open(store)).conversation('chat');
    const stored = (await storedMessages(chat)).map(({ content }) => content);
    const [receipts, texts] = [true, false].map((is) =>
      acknowledged.filter((line) => line.startsWith('rcp_') === is),
    );
    expect(texts!.length).toBeGreaterThan(30);
    expect(stored.filter((text) => texts!.includes(text as string))).toEqual(texts);
    for (const receiptId of receipts!)
      expect(await chat.getReceipt({ receiptId })).toMatchObject({ exact: true });
    expect(await chat.verify()).toMatchObject({ ok: true });
  });
});

it('exits without working through a backlog that it finds', async () => {
  const { model, summarizer } = await scriptedSummarizer();
  const store = await freshStore();
  const other = await open({ ...store, background: false });
  await other.putSettings({ leafTurns: 2 });
  for (let index = 0; index < 20; index++)
    await other.appendMessages({ conversationId: `${index}`, messages: chatter(200) });
  model.always(() => (setTimeout(() => model.release(), 100), 'held'));
  const ran = await runNode(
    module(
      script({ ...store, summarizer, workers: 2 }, 'await new Promise((done) => setTimeout(done, 800));'),
    ),
  );
  expect(ran).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(model.calls.length).toBeLessThan(1000);
});

it.each(sqlKinds())('exits on $name though it left a stream of events unfinished', async (kind) => {
  const ran = await runNode(module(script(await freshStore(kind), 'await chat.followEvents().next();')));
  expect(ran).toMatchObject({ code: 0 });
});

it('stays alive while the script follows events', async () => {
  const later = `setTimeout(() => chat.addPin({ text: 'Late.' }), 700).unref();
    for await (const { type } of chat.followEvents()) if (type === 'PinAdded') break;`;
  expect(await runNode(module(script({ database: ':memory:' }, later)))).toMatchObject({ code: 0 });
});

it('loads nothing of the transports, and no driver of another store', async () => {
  const loaded = await packagesLoadedBy(module(script({ database: ':memory:' })));
  expect(loaded).toContain('better-sqlite3');
  const unwanted =
    /fastify|grpc|swagger|modelcontextprotocol|protobuf|pino|prom-client|opentelemetry|commander|^pg|eventstore|^ai$/;
  expect(loaded.filter((name) => unwanted.test(name))).toEqual([]);
});

it('opens no socket, and changes nothing of the process', async () => {
  const before = `
    import assert from 'node:assert/strict';
    import { createHook } from 'node:async_hooks';
    import v8 from 'node:v8';
    import { Logger } from '@nestjs/common';
    import { AggregateRoot, Publishable } from '@nestjs/cqrs';
    // zod keeps its settings on globalThis.
    import 'zod';
    class Order extends AggregateRoot {}
    Publishable()(Order);
    const look = () => ({
      globals: Reflect.ownKeys(globalThis).map(String),
      listeners: process.eventNames().map((name) => [name, process.listenerCount(name)]),
      v8Flags: v8.cachedDataVersionTag(),
      env: { ...process.env },
      stack: [Error.stackTraceLimit, Error.prepareStackTrace],
      nest: [Logger.staticInstanceRef, Logger.logLevels, Order.prototype.publish],
    });
    const expected = look();
    // Node connects a worker thread to the process's own output, which it opens at the first use.
    void [process.stdout, process.stderr];
    const made = new Set();
    createHook({ init: (id, type) => made.add(type) }).enable();`;
  const after = `await chat.compact({ wait: true });
    assert.deepEqual([...made].filter((type) => /TCP|UDP|PIPE|HTTP|PROCESS|SIGNAL/.test(type)), []);
    assert.deepEqual(look(), expected);`;
  const ran = await runNode(module(before + script(await freshStore(), after)));
  expect(ran).toEqual({ code: 0, stdout: '', stderr: '' });
});

it('shares its store with "turnlog serve", which gives the console', async () => {
  const options = await freshStore();
  const chat = (await open(options)).conversation('chat');
  await chat.appendMessages({ messages: [user('From the app.')] });
  const server = await ServerProcess.start({ store: { options, cleanUp: async () => {} } });
  onTestFinished(() => server.close());
  expect((await server.request('GET', '/')).text).toContain('<title>Turnlog');
  expect((await server.client.listConversations()).conversations).toMatchObject([{ conversationId: 'chat' }]);
  await server.client.addPin({ conversationId: 'chat', text: 'From the console.' });
  expect(JSON.stringify(await chat.buildContext({ budget: 500 }))).toContain('From the console.');
});
