import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Turnlog } from '#client';
import {
  type Operation,
  operationList,
  type OperationName,
  pathFields,
  type Scope,
  scopes,
  takesBody,
} from '#contracts';
import { providers } from '../../apps/server/src/providers/providers.js';
import { Upstream } from '../proxy/upstream.js';
import { TestServer } from '../support/server.js';
import { closeWithKeys, expectProblem, said } from './fixtures.js';

/** They hold no tenant's data. Every other route must ask for a key. */
const publicRoutes = /^(GET|HEAD) \/(health\/(live|ready)|openapi\.json|docs([/-].*)?|assets\/\*)?$/;

const secret = 'The vault code is kumquat.';
const reason = 'A test.';

/** What each operation needs beside its path. A new one that needs more fails as its owner until it is here. */
const fields: Partial<Record<OperationName, object>> = {
  getConversations: { conversationIds: ['getConversations', 'getConversations alone'] },
  compact: { wait: true },
  appendMessages: said('Hello.'),
  resendMessages: said('Hello.'),
  editTurn: said('Hello.'),
  rewind: { toTurn: 1 },
  updateMetadata: { metadata: { plan: 'team' } },
  saveUiReply: { message: { id: 'reply', role: 'assistant', parts: [{ type: 'text', text: 'Hello.' }] } },
  buildContext: { budget: 2000 },
  addPin: { text: 'Be brief.' },
  searchConversation: { query: 'vault' },
  searchUser: { query: 'vault' },
  publishSummary: {
    firstTurn: 3,
    lastTurn: 3,
    sourceHistoryRevision: 1,
    text: 'More.',
    summarizerVersion: 'v',
  },
  invalidateSummary: { reason },
  repairSummary: { reason, wait: true },
  rebuildSummary: { reason, wait: true },
  explain: { text: 'vault', budget: 2000 },
  redact: { reason, turns: [1] },
  redactUser: { reason, text: 'vault' },
  forkConversation: { forkId: 'fork' },
  addMemory: { text: 'Keeps bees.' },
  followEvents: { live: false },
  followTenantEvents: { live: false },
  startSweep: { summarizerVersion: 'v', action: 'report', reason, wait: true },
  createKey: { scopes: [], tenant: 'owner' },
  listKeys: { tenant: 'owner' },
};

/** Ids are each tenant's own, so these reach the caller's data. Any other operation must be refused. */
const actOnOwnTenant: OperationName[] = [
  'putConversation',
  'appendMessages',
  'resendMessages',
  'addPin',
  'importConversations',
  'importArchive',
  'listConversations',
  'getConversations',
  'searchUser',
  'exportUser',
  'deleteUser',
  'redactUser',
  'listMemories',
  'addMemory',
  'importMemories',
  'getCaller',
  'getSettings',
  'putSettings',
  'listSummarizers',
  'startSweep',
  'listSweeps',
  'listTenantEvents',
  'followTenantEvents',
  'listUsage',
  'listFailingConversations',
  'listErasures',
  'applyErasures',
];

/** The body that is sent is no archive. */
const servedStatuses = (name: OperationName) =>
  name === 'importArchive' || name === 'importMemories' ? [400, 409] : [200];

let server: TestServer;
let upstream: Upstream;
let owner: string;
let stranger: string;
const lacking = new Map<Scope, string>();
const only = new Map<Operation['scope'], string>();

beforeAll(async () => {
  upstream = await Upstream.start();
  server = await TestServer.start({ env: { TURNLOG_WORKERS: '0', ...upstream.env } });
  const { keyFor } = await closeWithKeys(server);
  owner = (await keyFor('owner')).key;
  stranger = (await keyFor('stranger')).key;
  only.set('none', (await keyFor('owner', [])).key);
  for (const scope of scopes) {
    const others = scopes.filter((other) => other !== scope);
    lacking.set(scope, (await keyFor('owner', others)).key);
    only.set(scope, (await keyFor('owner', [scope])).key);
  }
});
afterAll(() => Promise.all([server.close(), upstream.close()]));

/** One of everything that a path can name. */
async function populate(client: Turnlog, conversationId: string) {
  const [chat, userId] = [client.conversation(conversationId), `loquat of ${conversationId}`];
  const filler = ' We went over the plan for the move, room by room, at some length.'.repeat(8);
  const messages = [1, 2, 3, 4].flatMap(() => [
    { role: 'user', content: secret + filler },
    { role: 'assistant', content: `Noted.${filler}` },
  ]);
  await chat.appendMessages({ messages, userId });
  const settings = { leafTurns: 1, keepTurns: 1 };
  await chat.putConversation({ metadata: { note: secret }, instructions: secret, settings });
  const { pinId } = await chat.addPin({ text: secret });
  const range = { firstTurn: 1, lastTurn: 2, sourceHistoryRevision: 1 };
  const { summaryId } = await chat.publishSummary({ ...range, text: 'A move.', summarizerVersion: 'v' });
  // Only a failed repair can be retried. Every summary names who said its quotes, so this one cannot pass.
  const mustNotInclude = conversationId.startsWith('retryRepair') ? ['User'] : [];
  const { repairId } = await chat.repairSummary({
    summaryId,
    reason,
    mustInclude: [secret],
    mustNotInclude,
    wait: true,
  });
  const { sweepId } = await client.startSweep({
    summarizerVersion: 'none',
    action: 'report',
    reason: secret,
  });
  const { receiptId } = (await chat.buildContext({ budget: 2000 })).receipt;
  const { erasureId } = await client.deleteUser({ userId: 'nobody' });
  const { keyId } = await client.createKey({ scopes: [] });
  const { memoryId } = await client.addMemory({ userId, text: secret });
  return {
    conversationId,
    userId,
    turn: 1,
    memoryId,
    pinId,
    summaryId,
    repairId,
    receiptId,
    erasureId,
    sweepId,
    keyId,
    stream: await server.streamOf('owner', conversationId),
  };
}

function send(name: OperationName, operation: Operation, ids: Record<string, unknown>, key?: string) {
  let path = operation.path;
  for (const id of pathFields(operation)) path = path.replace(`{${id}}`, encodeURIComponent(String(ids[id])));
  const body = { ...fields[name], ...(name === 'saveUiReply' && { receiptId: ids.receiptId }) };
  if (takesBody(operation)) return server.request(operation.method, path, { key, body });
  return server.request(operation.method, `${path}?${String(new URLSearchParams({ ...fields[name] }))}`, {
    key,
  });
}

/** Once the work that is due has been done, since that is when turns expire. */
async function erasuresIn(client: Turnlog, conversationId: string) {
  await client.compact({ conversationId, wait: true });
  const { events } = await client.listEvents({ conversationId });
  return events.filter(({ type }) => type === 'ContentErased').length;
}

describe.each(operationList)('%s', (name, operation) => {
  it('refuses no key, an unknown key, a wrong scope and another tenant, and serves its owner', async () => {
    const client = server.clientWith(owner);
    const ids = await populate(client, name);
    const state = () =>
      Promise.all([
        client.verify({ conversationId: name }),
        client.listMemories({ userId: ids.userId }),
        client.listKeys(),
        client.getSettings(),
      ]);
    const before = await state();

    expectProblem(await send(name, operation, ids), 'unauthenticated');
    const wrongSecret = owner.slice(0, -1) + (owner.endsWith('0') ? '1' : '0');
    expectProblem(await send(name, operation, ids, wrongSecret), 'unauthenticated');
    if (operation.scope !== 'none')
      expectProblem(await send(name, operation, ids, lacking.get(operation.scope)), 'forbidden');
    const foreign = await send(name, operation, ids, stranger);
    expect(foreign.text).not.toContain('kumquat');
    expect(actOnOwnTenant.includes(name) ? [200, 400] : [403, 404], foreign.text).toContain(foreign.status);
    expect(await state()).toEqual(before);

    // The same request is served for its owner, so it was the key that was refused.
    const own = await send(name, operation, ids, owner);
    expect(servedStatuses(name), own.text).toContain(own.status);
  });

  it('with its scope alone, shows stored text only to read or audit, and erases only with erase', async () => {
    const client = server.clientWith(owner);
    const ids = await populate(client, `${name} alone`);
    const answer = await send(name, operation, ids, only.get(operation.scope));
    // A fork copies stored text, so it needs `read` too.
    expect(name === 'forkConversation' ? [403] : servedStatuses(name), answer.text).toContain(answer.status);
    const mayRead = operation.scope === 'read' || operation.scope === 'audit';
    expect(mayRead || !/kumquat|loquat/.test(answer.text), answer.text).toBe(true);
    expect(operation.scope === 'erase' || (await erasuresIn(client, ids.conversationId)) === 0).toBe(true);
  });
});

it("keeps the id of a fork's source from a key that may only write", async () => {
  const client = server.clientWith(owner);
  await client.putConversation({ conversationId: 'kumquat' });
  await client.forkConversation({ conversationId: 'kumquat', forkId: 'copy' });
  const change = { conversationId: 'copy', metadata: { plan: 'team' } };
  expect((await client.putConversation(change)).forkedFrom?.conversationId).toBe('kumquat');

  const writer = server.clientWith(only.get('write')!);
  expect((await writer.putConversation(change)).forkedFrom).toBeUndefined();
  expect((await writer.updateMetadata(change)).forkedFrom).toBeUndefined();
});

it('refuses the same on every route of the proxy, which takes its key only from Turnlog-Key', async () => {
  const paths = ['openai/v1/chat/completions', 'openai/v1/responses', 'anthropic/v1/messages'];
  expect(paths).toHaveLength(providers.length);
  for (const path of paths.map((own) => `/proxy/${own}`)) {
    const client = server.clientWith(owner);
    await populate(client, path);
    const before = await client.verify({ conversationId: path });
    const ask = async (key?: string, bearer?: string) => {
      const headers = { 'turnlog-conversation': path, ...(key && { 'turnlog-key': key }) };
      const { status, body } = await server.request('POST', path, {
        key: bearer,
        headers,
        body: path.endsWith('responses') ? { input: 'Hi.' } : said('Hi.'),
      });
      return [status, body.error?.code];
    };

    upstream.reset();
    for (const refused of [await ask(), await ask(undefined, owner), await ask(`${owner}0`)])
      expect(refused).toEqual([401, 'unauthenticated']);
    for (const scope of ['read', 'write'] as const)
      expect(await ask(lacking.get(scope))).toEqual([403, 'forbidden']);
    expect(upstream.calls).toEqual([]);
    expect(await ask(stranger)).toEqual([200, undefined]);
    expect(upstream.last.text).not.toContain('kumquat');
    expect(await client.verify({ conversationId: path })).toEqual(before);

    expect(await ask(owner)).toEqual([200, undefined]);
    expect(upstream.last.text).toContain('kumquat');
  }
});

it('asks for a key on every route that is not listed as public', async () => {
  const routes = server.running!.routes.filter((route) => !publicRoutes.test(route));
  expect(routes.length).toBeGreaterThan(operationList.length);
  const statuses = await Promise.all(
    routes.map(async (route) => {
      const served = route.startsWith('POST') ? 'embeddings' : 'responses/1';
      const [method, path] = route
        .replace('/proxy/*', `/proxy/openai/v1/${served}`)
        .replaceAll(/:\w+|\*/g, '1')
        .split(' ');
      return `${route} ${(await server.request(method!, path!)).status}`;
    }),
  );
  expect(statuses).toEqual(routes.map((route) => `${route} 401`));
});

it('has no route under /v1 that is not in the table of operations', () => {
  const expected = operationList.map(
    ([, { method, path }]) => `${method} ${path.replaceAll(/\{(\w+)\}/g, ':$1')}`,
  );
  expect(server.running!.routes.filter((route) => route.includes(' /v1/')).sort()).toEqual(expected.sort());
});

it('needs the scope write to append in a call for a prompt', async () => {
  const body = { budget: 100, append: said('Hello.') };
  const key = lacking.get('write');
  expectProblem(await server.request('POST', '/v1/conversations/a/context', { key, body }), 'forbidden');
});

it('needs the scope read to quote a conversation as a memory', async () => {
  const body = { text: secret, conversationId: 'a' };
  const key = lacking.get('read');
  expectProblem(await server.request('POST', '/v1/users/a/memories', { key, body }), 'forbidden');
});

it("keeps the metrics from all but the default tenant's keys", async () => {
  expectProblem(await server.request('GET', '/metrics', { key: owner }), 'forbidden');
});
