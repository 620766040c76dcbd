import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import {
  type ErrorCode,
  errorTable,
  formats,
  type Operation,
  operationList,
  type OperationName,
  operations,
  scopes,
  TurnlogError,
} from '#contracts';
import { openStore, type Store } from '#store';
import { TestServer } from '../support/server.js';
import { type FreshStore, sqlite } from '../support/stores.js';
import { type Transport, transports } from './transports.js';

const patiently = { timeout: 60_000, interval: 25 };
const rule = 'Production needs approval.';
const reason = 'A test.';
const user = (content: string) => ({ role: 'user', content });
const assistant = (content: string) => ({ role: 'assistant', content });
const filler = ' We went over the plan for the move, room by room, at some length.'.repeat(6);
const exchanges = (count: number) =>
  Array.from({ length: count }, (_, at) => [
    user(`Box ${at}.${filler}`),
    assistant(`Noted.${filler}`),
  ]).flat();

// The tests of one transport are one story on one server, and run in order.
describe.each(['REST', 'gRPC'] as const)('over %s', (transportName) => {
  let files: FreshStore;
  let store: Store;
  let server: TestServer;
  let transport: Transport;
  let other: Transport;
  const served = new Set<OperationName>();
  const met = new Set<ErrorCode>();

  beforeAll(async () => {
    files = await sqlite.create();
    store = await openStore(files.options);
    const env = { TURNLOG_MAX_REQUEST_BYTES: '200000', TURNLOG_MAX_MESSAGES: '100' };
    server = await TestServer.start({ store: files, env, memory: { store } });
    transport = transports[transportName](server);
    other = transports[transportName === 'REST' ? 'gRPC' : 'REST'](server);
  });
  afterAll(async () => {
    for (const each of [transport, other]) each.close();
    await server.close();
    await store.close();
    await files.cleanUp();
  });

  /** An answer must fit its schema, and a read must give the same over the other transport. */
  async function call(name: OperationName, fields: object = {}, key?: string) {
    const { answer, refusal } = await transport.send(name, fields, key);
    expect(refusal).toBeUndefined();
    const { method, response, streams }: Operation = operations[name];
    for (const item of streams ? answer : [answer]) expect(response.safeParse(item).error).toBeUndefined();
    if (method === 'GET' && name !== 'exportConversation') {
      // Background work may land between the two.
      await vi.waitFor(async () => {
        expect(await other.send(name, fields, key)).toEqual(await transport.send(name, fields, key));
      });
    }
    served.add(name);
    return answer;
  }

  async function expectRefused(
    name: OperationName,
    fields: object,
    expected: { code: ErrorCode; path?: string },
    key?: string,
  ) {
    const { refusal } = await transport.send(name, fields, key);
    expect(refusal).toMatchObject(expected);
    met.add(expected.code);
    return refusal!;
  }

  const chatWith =
    (conversationId: string) =>
    (name: OperationName, fields: object = {}) =>
      call(name, { conversationId, ...fields });

  it('merges settings and a profile, and takes null to clear', async () => {
    const chat = chatWith('profile/é 🙂');
    const retention = { maxAgeSeconds: 10_000_000_000, keepSummaries: false };
    expect(await call('putSettings', { keepTurns: 3, tokenizer: 'cl100k' })).toMatchObject({
      keepTurns: 3,
      tokenizer: 'cl100k',
    });
    const profile = { userId: 'ann', metadata: { plan: 'pro' }, instructions: 'Be brief.' };
    const settings = { budget: 900, strategy: 'window', autoSummarize: false, retention };
    expect(await chat('putConversation', { ...profile, settings })).toMatchObject({
      ...profile,
      settings: { ...settings, keepTurns: 3 },
    });

    await chat('putConversation', { metadata: null, settings: { strategy: null, retention: null } });
    const patched = await chat('getConversation');
    expect(patched).toMatchObject({
      userId: 'ann',
      settings: { budget: 900, strategy: 'hybrid', autoSummarize: false },
    });
    expect([patched.metadata, patched.settings.retention]).toEqual([undefined, undefined]);
    expect((await chat('putConversation', { settings: null })).settings.budget).toBeUndefined();

    await call('putSettings', { keepTurns: null, tokenizer: null });
    expect(await call('getSettings')).toMatchObject({ keepTurns: 8 });
    await vi.waitFor(async () => {
      const { conversations } = await call('listConversations', {
        userId: 'ann',
        since: '2020-01-01T00:00:00Z',
      });
      expect(conversations).toMatchObject([{ conversationId: 'profile/é 🙂' }]);
    }, patiently);
  });

  it('appends once, resends, edits, rewinds and pages', async () => {
    const [conversationId, chat] = ['turns', chatWith('turns')];
    const history = [user('Book a table.'), assistant('For when?')];
    const first = {
      messages: history,
      idempotencyKey: 'k',
      expectedHistoryRevision: 0,
      sentAt: '2026-03-01T09:30:00.250Z',
    };
    const appended = await chat('appendMessages', first);
    expect(await chat('appendMessages', first)).toEqual(appended);
    await expectRefused(
      'appendMessages',
      { ...first, conversationId, messages: [user('No.')] },
      { code: 'idempotency_conflict' },
    );
    // A zero that is given is a condition, and must not be taken for none.
    await expectRefused(
      'appendMessages',
      { conversationId, messages: history, expectedHistoryRevision: 0 },
      { code: 'revision_conflict' },
    );

    history.push(user('Tonight.'), assistant('Done.'));
    expect(await chat('resendMessages', { messages: history })).toMatchObject({ lastTurn: 2 });
    const sentAt = ['1969-12-31T23:59:59.500Z', '2026-03-02T00:00:00.000Z'];
    await chat('editTurn', {
      turn: 2,
      messages: [user('Friday.'), assistant('Do')],
      finish: 'stopped',
      sentAt,
    });
    const page = await chat('listTurns', { limit: 1 });
    expect(page.turns).toMatchObject([
      { turn: 1, messages: [{ sentAt: first.sentAt }, { sentAt: first.sentAt }] },
    ]);
    expect((await chat('listTurns', { cursor: page.nextCursor })).turns).toMatchObject([
      {
        messages: [
          { message: user('Friday.'), sentAt: sentAt[0] },
          { finish: 'stopped', sentAt: sentAt[1] },
        ],
      },
    ]);

    await chat('rewind', { toTurn: 1 });
    expect((await chat('listTurns', { from: 2 })).turns).toEqual([]);
    expect((await chat('listTurns', { from: 2, to: 2, atRevision: page.revision })).turns).toHaveLength(1);
  });

  it('reads back a NUL and a lone surrogate as they were sent', async () => {
    const chat = chatWith('odd');
    const messages = [user('\ufeffa\u0000b \ud83d c 🙂')];
    await chat('appendMessages', { messages });
    expect((await chat('listTurns')).turns[0].messages[0].message).toEqual(messages[0]);
    await chat('addPin', { text: '\ufeffx\u0000y 🙂' });
    expect((await chat('listPins')).pins[0].text).toBe('\ufeffx\u0000y 🙂');
  });

  it.each(formats)('builds a prompt in the format %s, and replays it', async (format) => {
    const chat = chatWith(format);
    const { pinId } = await chat('addPin', { text: 'Quote prices in euros.' });
    const append = { messages: [user('What does it cost?')] };
    const documents = [{ id: 'prices', text: 'A box costs 4.' }];
    const prompt = await chat('buildContext', {
      budget: 2000,
      format,
      append,
      documents,
      instructions: 'Be brief.',
    });
    expect(prompt).toMatchObject({ appended: { lastTurn: 1 }, receipt: { format, strategy: 'hybrid' } });
    expect(JSON.stringify([prompt.system, prompt.messages])).toMatch(/Be brief.*euros.*costs 4.*cost\?/);

    const { receiptId } = prompt.receipt;
    await chat('appendMessages', { messages: [assistant('4 euros.')], receiptId, model: 'm' });
    expect(await chat('getReceipt', { receiptId })).toMatchObject({
      exact: true,
      messages: prompt.messages,
      replies: [{ model: 'm' }],
    });
    expect((await chat('buildContext', { budget: 2000, record: false })).receipt.receiptId).toBeUndefined();
    expect((await chat('listReceipts')).receipts).toEqual([prompt.receipt]);
    expect(await chat('removePin', { pinId })).toEqual({ pinId });
    expect((await chat('listPins')).pins).toEqual([]);
  });

  it('says which budget would do, with the tools counted', async () => {
    const tools = [{ type: 'function', function: { name: 'look_up', parameters: { type: 'object' } } }];
    const request = { conversationId: 'turns', tools };
    const { requiredTokens } = await expectRefused(
      'buildContext',
      { ...request, budget: 2 },
      { code: 'budget_too_small' },
    );
    const { tokens, receipt } = await call('buildContext', { ...request, budget: requiredTokens });
    expect(tokens).toBeLessThanOrEqual(requiredTokens!);
    expect(
      (await call('getReceipt', { conversationId: 'turns', receiptId: receipt.receiptId })).tools,
    ).toEqual(tools);
  });

  it('finds a rule that a summary lost, and repairs it', async () => {
    const [conversationId, chat] = ['repair', chatWith('repair')];
    await chat('putConversation', { settings: { autoSummarize: false, keepTurns: 2 } });
    const { historyRevision } = await chat('appendMessages', {
      messages: [user(`Deploy to staging. ${rule}`), assistant('OK.'), ...exchanges(11)],
    });
    const lossy = {
      firstTurn: 1,
      lastTurn: 8,
      sourceHistoryRevision: historyRevision,
      text: 'The user wants a deployment.',
      summarizerVersion: 'mine',
    };
    const { summaryId } = await chat('publishSummary', lossy);
    const inputs = [{ summaryId, summaryRevision: 1 }];
    const dependent = await chat('publishSummary', { ...lossy, lastTurn: 10, inputs });
    await chat('buildContext', { budget: 700 });

    expect((await chat('drift')).lost).toContainEqual({
      summaryId,
      quote: expect.stringContaining(rule),
      turn: 1,
    });
    expect(await chat('explain', { text: rule })).toMatchObject({
      cause: 'summary_dropped',
      sourceTurns: [1],
    });
    const repair = await chat('repairSummary', { summaryId, reason, mustInclude: [rule], wait: true });
    expect(repair).toMatchObject({
      status: 'succeeded',
      affectedPrompts: 1,
      invalidated: [summaryId, dependent.summaryId],
    });
    expect(JSON.stringify((await chat('buildContext', { budget: 700 })).messages)).toContain(rule);

    const { repairId } = repair;
    expect(await chat('getRepair', { repairId })).toEqual(repair);
    expect((await chat('listRepairs')).repairs).toEqual([repair]);
    expect(await chat('getSummary', { summaryId })).toMatchObject({
      summaryRevision: 2,
      revisions: { length: 2 },
      dependents: [dependent.summaryId],
    });
    expect(await chat('runCases')).toMatchObject({ ok: true, results: [{ repairId, passed: true }] });
    expect((await chat('listCases')).cases).toMatchObject([{ repairId, mustInclude: [rule] }]);
    expect(await chat('retireCase', { repairId })).toEqual({ repairId });

    expect((await chat('invalidateSummary', { summaryId, reason })).invalidated).toHaveLength(2);
    expect((await chat('rebuildSummary', { summaryId, reason, wait: true })).rebuilt).toEqual([
      { summaryId, summaryRevision: 3 },
    ]);
    expect((await chat('listSummaries', { status: 'invalid' })).summaries).toMatchObject([
      { summaryId: dependent.summaryId },
    ]);

    await chat('editTurn', { turn: 11, messages: [user('Box ten.'), assistant('Noted.')] });
    await expectRefused(
      'publishSummary',
      { conversationId, ...lossy, firstTurn: 11, lastTurn: 11 },
      { code: 'source_changed' },
    );
  });

  it('summarizes on request', async () => {
    const chat = chatWith('long');
    await chat('appendMessages', { messages: exchanges(30) });
    const { summaries, done } = await chat('compact', { wait: true });
    const { current, summarizers } = await call('listSummarizers');
    expect([done, summaries[0].summarizerVersion]).toEqual([true, current]);
    expect(summarizers).toMatchObject([{ summarizerVersion: current, definition: expect.any(Object) }]);
    expect(await chat('upgradeSummaries', { wait: true })).toEqual({
      summarizerVersion: current,
      summaryIds: [],
      done: true,
    });
  });

  it('imports in bulk past a bad line, searches, and erases a user', async () => {
    const line = {
      conversationId: 'imported',
      userId: 'bob',
      messages: [user('My locker is 4412.'), assistant('OK.')],
    };
    expect(await call('importConversations', { lines: ['{"conversationId":', line] })).toMatchObject([
      { line: 1, error: { code: 'invalid_request' } },
      { line: 2, conversationId: 'imported', added: 2 },
    ]);
    const hit = { conversationId: 'imported', turn: 1, text: 'My locker is 4412.' };
    expect(
      (await call('searchConversation', { conversationId: 'imported', query: 'locker' })).hits,
    ).toMatchObject([hit]);
    expect((await call('searchUser', { userId: 'bob', query: 'locker' })).hits).toMatchObject([hit]);
    expect((await call('exportUser', { userId: 'bob' })).conversations).toMatchObject([
      { turns: [{ turn: 1 }] },
    ]);

    const { erasureId } = await call('deleteUser', { userId: 'bob' });
    await vi.waitFor(async () => {
      expect(await call('getErasure', { erasureId })).toMatchObject({ status: 'succeeded', erased: 1 });
    }, patiently);
    await expectRefused('getConversation', { conversationId: 'imported' }, { code: 'not_found' });
  });

  it('redacts, replays, exports, deletes and imports again', async () => {
    const chat = chatWith('audit');
    await chat('appendMessages', {
      messages: [user('The gate code is 5521.'), assistant('OK.'), user('Bye.')],
    });
    expect(await chat('redact', { reason, text: '5521' })).toMatchObject({ redactedTurns: [1] });
    expect(await chat('redact', { reason, turns: [2] })).toMatchObject({ redactedTurns: [2] });
    const { events } = await chat('listEvents');
    expect(JSON.stringify(events.map(({ data }: any) => data.content))).not.toContain('5521');
    expect(await chat('followEvents', { live: false, fromRevision: 2 })).toEqual(events.slice(1));

    const verdict = await chat('verify', { headHash: events[1].hash });
    expect(verdict).toMatchObject({ ok: true, events: events.length });
    const lines = await chat('exportConversation');
    expect(await chat('deleteConversation')).toEqual({ deleted: true });
    const erasures = await vi.waitFor(async () => {
      const listed = await call('listErasures');
      expect(listed.filter(({ kind }: any) => kind === 'deletion')).toHaveLength(2);
      return listed;
    }, patiently);
    expect(await call('applyErasures', { lines: erasures })).toEqual({
      applied: 0,
      skipped: erasures.length,
    });
    expect(await chat('importArchive', { lines })).toEqual(verdict);
    expect((await chat('listEvents')).events).toEqual(events);
  });

  it.each<[OperationName, object, ErrorCode, string | undefined]>([
    ['appendMessages', { messages: [] }, 'invalid_request', 'messages'],
    [
      'appendMessages',
      { messages: [user('Hi.'), { role: 'wizard' }] },
      'invalid_request',
      'messages[1].role',
    ],
    ['appendMessages', { messages: [[]] }, 'invalid_request', 'messages[0]'],
    ['appendMessages', { messages: Array(101).fill(user('Hi.')) }, 'too_large', 'messages'],
    ['buildContext', { budget: 0 }, 'invalid_request', 'budget'],
    [
      'buildContext',
      { budget: 99, documents: [{ id: '', text: 'x' }] },
      'invalid_request',
      'documents[0].id',
    ],
    ['putConversation', { settings: { keepTurns: -1 } }, 'invalid_request', 'settings.keepTurns'],
    ['getConversation', { conversationId: 'x'.repeat(201) }, 'invalid_request', 'conversationId'],
    ['getSummary', { summaryId: 'none' }, 'not_found', undefined],
    ['followEvents', { conversationId: 'none' }, 'not_found', undefined],
  ])('refuses a bad %s (%#) in the same words as the other transport', async (name, fields, code, path) => {
    const request = { conversationId: 'turns', ...fields };
    const refusal = await expectRefused(name, request, { code, ...(path && { path }) });
    expect((await other.send(name, request)).refusal).toEqual(refusal);
  });

  it('refuses a request over the size limit', async () => {
    await expectRefused(
      'appendMessages',
      { conversationId: 'big', messages: [user('x'.repeat(200_001))] },
      { code: 'too_large' },
    );
  });

  it('tells of a store that is down, and hides the cause of its own failure', async () => {
    const reading = vi.spyOn(store.log, 'read');
    reading.mockRejectedValue(new TurnlogError('store_unavailable', 'The database is locked.'));
    await expectRefused('listEvents', { conversationId: 'turns' }, { code: 'store_unavailable' });
    reading.mockRejectedValue(new Error('A private cause.'));
    const { detail } = await expectRefused('listEvents', { conversationId: 'turns' }, { code: 'internal' });
    reading.mockRestore();
    expect(detail).not.toContain('private');
  });

  it('asks for a key once there is one, and holds it to its scopes and its rate', async () => {
    const root = await call('createKey', { scopes: [...scopes] });
    await expectRefused('getSettings', {}, { code: 'unauthenticated' });
    const { key, keyId } = await call(
      'createKey',
      { scopes: ['read'], tenant: 'acme', requestsPerMinute: 1 },
      root.key,
    );
    await expectRefused('listKeys', {}, { code: 'forbidden' }, key);
    expect(
      (await expectRefused('getSettings', {}, { code: 'rate_limited' }, key)).retryAfterMs,
    ).toBeGreaterThan(0);

    const revoked = await call('revokeKey', { keyId }, root.key);
    expect((await call('listKeys', { tenant: 'acme' }, root.key)).keys).toEqual([revoked]);
    await expectRefused('getSettings', {}, { code: 'unauthenticated' }, key);
  });

  it('has called every operation and met every error', () => {
    expect([...served].sort()).toEqual(operationList.map(([name]) => name).sort());
    expect([...met].sort()).toEqual(Object.keys(errorTable).sort());
  });
});
