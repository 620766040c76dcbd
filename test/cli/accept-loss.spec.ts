import { describe, expect, it, onTestFinished } from 'vitest';
import { collect } from '#contracts';
import { assistant, chatter, faultyChain, rule, summarized, user } from '../e2e/fixtures.js';
import { open } from '../store/fixtures.js';
import { TestServer } from '../support/server.js';
import { forRules, sqlKinds, type StoreKind } from '../support/stores.js';
import { EventStoreDouble } from '../support/stores/event-store-double.js';
import { backUpDatabase } from '../support/stores/sql-backup.js';
import { turnlog } from './run.js';

const said = (content: string) => ({ messages: [user(content), assistant('Noted.')] });
const reason = 'Asked for.';

async function setUp(kind: StoreKind) {
  const [fresh, double] = await Promise.all([kind.create(), EventStoreDouble.start()]);
  const options = { ...fresh.options, eventStore: double.url };
  onTestFinished(() => fresh.cleanUp().finally(() => double.stop()));
  const server = await TestServer.start({ store: { ...fresh, options } });
  onTestFinished(() => server.close());
  const chat = (id: string) => server.client.conversation(id);
  const run = (...flags: string[]) =>
    turnlog(['accept-loss', '--database', options.database, '--event-store', double.url, ...flags]);
  const accept = async () => {
    const { code, stdout, stderr } = await run('--yes', '--json');
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  };
  const listed = async () =>
    (await server.client.listConversations({})).conversations
      .map(({ conversationId }) => conversationId)
      .sort();
  const textOf = async (id: string) => {
    expect(await chat(id).verify({})).toMatchObject({ ok: true });
    const prompt = await chat(id).buildContext({ budget: 50_000 });
    return JSON.stringify([prompt, await chat(id).listTurns({}), await chat(id).getConversation({})]);
  };
  const expectRefusal = async (cause: RegExp) => {
    await expect.poll(async () => (await server.request('GET', '/health/ready')).body.detail).toMatch(cause);
    const calls = [
      chat('any').appendMessages(said('Hello.')),
      chat('any').verify({}),
      server.client.deleteUser({ userId: 'ann' }),
    ];
    const refusal = { reason: { code: 'store_unavailable', message: expect.stringMatching(cause) } };
    expect(await Promise.allSettled(calls)).toMatchObject(calls.map(() => refusal));
  };
  return { double, options, server, chat, run, accept, listed, textOf, expectRefusal };
}

describe.each(sqlKinds())('accept-loss, on EventStoreDB with $name', (kind) => {
  it('names what an older log lost, erases again, and serves', async () => {
    const { double, server, chat, run, accept, listed, textOf, expectRefusal } = await setUp(kind);
    await summarized(chat('redacted'), 12, [user('The gate code is 5521.'), assistant('Noted.')]);
    await chat('redacted').addPin({ text: 'Gate 5521, door 7788.' });
    await chat('redacted').redact({ text: '7788', reason });
    await chat('redacted').buildContext({ budget: 5_000, instructions: 'Never say 5521.' });
    await chat('redacted').compact({ wait: true });
    for (const id of ['untouched', 'continued', 'deleted'])
      await chat(id).appendMessages(said(`This is ${id}.`));
    const backup = double.data.backUp();
    await chat('redacted').redact({ text: '5521', reason });
    await chat('continued').appendMessages({ messages: chatter(200) });
    await chat('deleted').deleteConversation({});
    await chat('begun').appendMessages(said('This is new.'));
    await listed();

    double.data.restore(backup);
    await expectRefusal(/log in EventStoreDB is behind/);
    const asked = await run();
    expect(asked).toMatchObject({ code: 2, stderr: expect.stringContaining('--yes') });
    expect(asked.stdout).toMatch(/continued +lost its events after revision 3\n/);
    await expectRefusal(/log in EventStoreDB is behind/);

    expect(await accept()).toMatchObject({
      behind: 'log',
      accepted: true,
      conversations: [
        { conversationId: 'redacted', lostEvents: 'yes', deleted: false },
        { conversationId: 'continued', lostEvents: 'yes', erased: 0 },
        { deleted: true },
        { revision: 0, lostEvents: 'yes' },
      ],
    });
    await expectRefusal(/Restart it/);
    await server.restart();
    expect(await listed()).toEqual(['continued', 'redacted', 'untouched']);
    expect(await textOf('redacted')).not.toMatch(/code is|Gate/);
    expect(await textOf('redacted')).toContain('Question 12');

    for (const id of ['continued', 'begun', 'deleted']) {
      await chat(id).putConversation({ userId: 'ann' });
      await chat(id).appendMessages(said('Afterwards.'));
      expect(await textOf(id)).toContain('Afterwards.');
    }
    expect(await server.client.deleteUser({ userId: 'ann' })).toMatchObject({
      status: 'succeeded',
      conversations: 3,
    });
    expect((await run()).stdout).toBe('The log and the database agree. Nothing was changed.\n');
    expect((await server.request('GET', '/health/ready')).status).toBe(200);
  });

  it('erases the text whose keys an older database lost, and serves', async () => {
    const { options, server, chat, accept, listed, textOf, expectRefusal } = await setUp(kind);
    for (const id of ['untouched', 'continued', 'deleted', 'redacted'])
      await chat(id).appendMessages(said(`This is ${id}.`));
    await chat('redacted').appendMessages(said('The gate code is 5521.'));
    await listed();
    const restore = await backUpDatabase(options.database);
    await chat('continued').putConversation({ userId: 'bob', metadata: { plan: 'gold' } });
    await chat('continued').addPin({ text: 'Lost with its key.' });
    await summarized(chat('continued'), 12);
    await chat('continued').buildContext({ budget: 5_000, instructions: 'Be brief.' });
    await chat('redacted').redact({ text: '5521', reason });
    await chat('deleted').deleteConversation({});
    await chat('begun').appendMessages(said('This is new.'));
    await chat('begun-and-deleted').appendMessages(said('This is brief.'));
    await chat('begun-and-deleted').deleteConversation({});
    await listed();

    await restore();
    await expectRefusal(/database is behind/);
    await expect(server.restart()).rejects.toThrow(/database is behind/);
    expect(await accept()).toMatchObject({
      behind: 'database',
      conversations: [
        { conversationId: 'continued', lostEvents: 'no', toSetAgain: { fields: ['userId', 'metadata'] } },
        { conversationId: 'redacted', lostEvents: 'no' },
      ],
      unknownStreams: [expect.any(String), expect.any(String)],
    });

    await server.restart();
    expect(await textOf('continued')).toContain('This is continued.');
    expect(await textOf('redacted')).not.toContain('gate code');
    // These take the ids of the streams that the database lost, which a rebuild must not mistake for theirs.
    for (const id of ['begun', 'next', 'continued']) await chat(id).appendMessages(said('Afterwards.'));
    await (await open(options)).projections.reset();
    expect(await listed()).toEqual(['begun', 'continued', 'next', 'redacted', 'untouched']);
    for (const id of ['begun', 'next', 'continued']) expect(await textOf(id)).toContain('Afterwards.');
  });

  it('says that it is unsure where only keys tell of lost events', async () => {
    const { double, server, chat, run } = await setUp(kind);
    await server.restart({ memory: { workers: 0 } });
    for (const id of ['earlier', 'last']) await chat(id).appendMessages(said('Kept.'));
    const backup = double.data.backUp();
    for (const id of ['earlier', 'last']) await chat(id).appendMessages(said('Lost.'));
    await server.stop();
    double.data.restore(backup);
    expect((await run('--dry-run')).stdout).toMatch(
      /earlier +may have lost its.*\n.*last +lost its.*\nNothing was changed/,
    );
    await expect(server.restart()).rejects.toThrow(/log in EventStoreDB is behind/);
  });

  it('keeps the store closed after an interruption, until it is run again', async () => {
    const { double, server, chat, run, accept, listed } = await setUp(kind);
    await chat('deleted').appendMessages(said('Forget me.'));
    const backup = double.data.backUp();
    await chat('deleted').deleteConversation({});
    await server.stop();
    double.data.restore(backup);
    double.beforeAppend = async (stream) => {
      if (stream.startsWith('turnlog-')) double.acknowledgementsToLose = 1;
    };
    expect((await run('--yes')).code).toBe(6);
    double.beforeAppend = undefined;
    await expect(server.restart()).rejects.toThrow(/has not finished.*run it again/);
    expect(await accept()).toMatchObject({ behind: 'log', accepted: true });
    await server.restart();
    expect(await listed()).toEqual([]);
  });
});

describe.each(forRules(sqlKinds()))('what a loss costs, on EventStoreDB with $name', (kind) => {
  it('leaves every route working where repairs, edits and masked copies lost their keys', async () => {
    const { options, server, chat, accept, textOf } = await setUp(kind);
    const [first, , last] = await faultyChain(chat('busy'));
    await chat('busy').addPin({ text: 'Gate 5521.' });
    await server.stop();
    const restore = await backUpDatabase(options.database);
    await server.restart();
    const { receipt } = await chat('busy').buildContext({ budget: 900, instructions: 'Be brief.' });
    const repair = { summaryId: first!.summaryId, reason, mustInclude: [rule], wait: true };
    const { repairId } = await chat('busy').repairSummary(repair);
    await chat('busy').invalidateSummary({ summaryId: last!.summaryId, reason });
    await chat('busy').editTurn({ turn: 40, messages: [user('Changed.')] });
    await chat('busy').redact({ text: '5521', reason });
    await server.stop();

    await restore();
    await accept();
    await server.restart();
    const busy = chat('busy');
    expect(await textOf('busy')).toContain('Question 39');
    expect((await busy.listPins()).pins).toEqual([]);
    expect(await busy.getRepair({ repairId })).toMatchObject({ status: 'succeeded' });
    const reads = [
      busy.getReceipt({ receiptId: receipt.receiptId! }),
      busy.listSummaries(),
      busy.listCases(),
      busy.runCases(),
      busy.drift(),
      busy.listEvents(),
      busy.compact({ wait: true }),
      collect(busy.exportConversation()),
    ];
    expect((await Promise.allSettled(reads)).filter(({ status }) => status === 'rejected')).toEqual([]);
  });

  it.each(['log', 'database'])(
    'names the pins, instructions and metadata that an older %s costs',
    async (half) => {
      const { double, options, server, chat, run, accept, listed } = await setUp(kind);
      const profile = (code: string) => ({ instructions: `Never say ${code}.`, metadata: { code } });
      await chat('ruled').putConversation(profile('5521'));
      const { pinId } = await chat('ruled').addPin({ text: 'Gate 5521, door 7788.' });
      const kept = await chat('ruled').addPin({ text: 'Be brief.' });
      const removed = await chat('ruled').addPin({ text: 'Gate 5521 is shut.' });
      await chat('ruled').removePin({ pinId: removed.pinId });
      await chat('ruled').redact({ text: '7788', reason });
      await chat('spared').putConversation({ metadata: { code: '5521' } });
      await chat('spared').putConversation(profile('1234'));
      await chat('spared').appendMessages(said('The gate code is 5521.'));
      await listed();
      await server.stop();
      const [log, restoreDatabase] = [double.data.backUp(), await backUpDatabase(options.database)];
      await server.restart();
      for (const id of ['ruled', 'spared']) await chat(id).redact({ text: '5521', reason });
      await server.stop();
      if (half === 'log') double.data.restore(log);
      else await restoreDatabase();

      expect((await run('--dry-run')).stdout).toMatch(
        new RegExp(`Set them again.*\\n.*\\ndefault +ruled +instructions, metadata, pin ${pinId}\\nNothing`),
      );
      expect((await accept()).conversations).toMatchObject([
        { conversationId: 'ruled', toSetAgain: { fields: ['instructions', 'metadata'], pinIds: [pinId] } },
        { conversationId: 'spared', toSetAgain: { fields: [], pinIds: [] } },
      ]);
      await server.restart();
      expect((await chat('ruled').listPins()).pins).toMatchObject([{ pinId: kept.pinId }]);
      expect(JSON.stringify(await chat('ruled').getConversation({}))).not.toMatch(/Never say|code/);
      expect(await chat('spared').getConversation({})).toMatchObject(profile('1234'));
    },
  );
});
