import { describe, expect, it, onTestFinished } from 'vitest';
import { collect } from '#contracts';
import { copyStore, openStore } from '#store';
import { turnlog } from '../cli/run.js';
import { user } from '../e2e/fixtures.js';
import { TestServer } from '../support/server.js';
import { sqlite } from '../support/stores.js';
import { EventStoreDouble } from '../support/stores/event-store-double.js';
import { forgetCopyMarks, forgetWitness } from '../support/stores/sql-backup.js';
import { open } from './fixtures.js';

/** A source with an erased prompt input, and an empty target whose appends of events can be made to fail. */
async function setUp() {
  const source = await TestServer.start();
  onTestFinished(() => source.close());
  const chat = source.client.conversation('chat');
  await chat.appendMessages({ messages: [user('Hello.')] });
  await chat.buildContext({ budget: 4_000, documents: [{ id: 'note', text: 'The gate code is 5521.' }] });
  await chat.redact({ text: '5521', reason: 'Asked for.' });
  const lines = await collect(chat.exportConversation());
  const verdict = await chat.verify({});
  await source.stop();

  const [fresh, double] = await Promise.all([sqlite.create(), EventStoreDouble.start()]);
  onTestFinished(() => fresh.cleanUp().finally(() => double.stop()));
  const options = { ...fresh.options, eventStore: double.url };
  const serve = async () => {
    const server = await TestServer.start({ store: { ...fresh, options } });
    onTestFinished(() => server.close());
    return server;
  };
  const failAfterReceipts = async (work: () => Promise<unknown>) => {
    double.beforeAppend = async (stream) => {
      if (!/^turnlog-.*(?<!-receipts)$/.test(stream)) return;
      double.stop();
      await new Promise(() => {});
    };
    await expect(work()).rejects.toMatchObject({ code: 'store_unavailable' });
    double.beforeAppend = undefined;
    await double.resume();
    expect(double.data.all.at(-1)!.stream).toMatch(/-receipts$/);
  };
  const acceptLoss = async () =>
    (await turnlog(['accept-loss', '--yes', '--database', options.database, '--event-store', double.url]))
      .stdout;
  return { source, lines, verdict, double, options, serve, failAfterReceipts, acceptLoss };
}

describe.each(['this', 'the first'])('on EventStoreDB, where %s release began it', (release) => {
  async function interruptedImport() {
    const parts = await setUp();
    const { double, options, lines, serve, failAfterReceipts } = parts;
    const server = await serve();
    await server.client.conversation('other').appendMessages({ messages: [user('Hello.')] });
    await failAfterReceipts(() => server.client.conversation('chat').importArchive({ lines }));
    await server.restart();
    const stop = async () => {
      await server.stop();
      if (release === 'this') return;
      await forgetWitness(options.database);
      forgetCopyMarks(double.data);
    };
    return { ...parts, server, stop };
  }

  it('takes an interrupted import for no loss, and finishes it', async () => {
    const { server, stop, lines, verdict, acceptLoss } = await interruptedImport();
    await stop();
    await server.restart();
    expect(await acceptLoss()).toContain('The log and the database agree');
    expect((await server.client.listConversations({})).conversations).toHaveLength(1);

    await server.client.conversation('chat').importArchive({ lines });
    await stop();
    await server.restart();
    expect(await server.client.conversation('chat').verify({})).toEqual(verdict);
  });

  it('starts after the id of an interrupted import has gone to a new conversation', async () => {
    const { server, stop } = await interruptedImport();
    await server.client.conversation('chat').appendMessages({ messages: [user('Anew.')] });
    await stop();
    await server.restart();
    expect((await server.client.listConversations({})).conversations).toHaveLength(2);
  });

  it('leaves an interrupted import to be finished when it accepts another loss', async () => {
    const { double, server, stop, lines, verdict, acceptLoss } = await interruptedImport();
    const backup = double.data.backUp();
    await server.client.conversation('lost').appendMessages({ messages: [user('Lost.')] });
    await server.client.listConversations({});
    await server.stop();
    double.data.restore(backup);
    await stop();

    expect(await acceptLoss()).toContain('Accepted');
    await server.restart();
    expect((await server.client.listConversations({})).conversations).toHaveLength(1);
    await server.client.conversation('chat').importArchive({ lines });
    expect(await server.client.conversation('chat').verify({})).toEqual(verdict);
  });

  it('takes an import that is under way for no loss', async () => {
    const { double, lines, verdict, serve } = await setUp();
    const [importer, other] = [await serve(), await serve()];
    const statuses: number[] = [];
    double.beforeAppend = async (stream) => {
      if (!/^turnlog-.*(?<!-receipts)$/.test(stream)) return;
      for (const path of ['/health/ready', '/v1/conversations'])
        statuses.push((await other.request('GET', path)).status);
    };
    if (release !== 'this') {
      const append = double.data.append.bind(double.data);
      double.data.append = (...args) => {
        const last = append(...args);
        forgetCopyMarks(double.data);
        return last;
      };
    }
    await importer.client.conversation('chat').importArchive({ lines });
    expect(statuses).toEqual([200, 200]);
    expect(await other.client.conversation('chat').verify({})).toEqual(verdict);
  });

  it('finishes an interrupted migration, whose target a server was tried on', async () => {
    const { source, verdict, double, options, serve, failAfterReceipts } = await setUp();
    const from = await open(source.store.options);
    await failAfterReceipts(() => copyStore(from, options));
    if (release !== 'this') forgetCopyMarks(double.data);
    await expect(openStore(options)).rejects.toThrow(/unfinished copy/);

    // A copy writes each page of events before their keys.
    const keys = from.keys.read.bind(from.keys);
    from.keys.read = (stream, revisions) =>
      stream.name.endsWith('-receipts') ? keys(stream, revisions) : Promise.reject(new Error('Killed.'));
    await expect(copyStore(from, options)).rejects.toThrow('Killed.');
    from.keys.read = keys;
    if (release !== 'this') forgetCopyMarks(double.data);
    await expect(openStore(options)).rejects.toThrow(/unfinished copy/);

    await copyStore(from, options);
    expect(await (await serve()).client.conversation('chat').verify({})).toEqual(verdict);
  });
});
