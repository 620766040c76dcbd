import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { agentToolNames } from '#client';
import { turnlog } from '../cli/run.js';
import { closeWithKeys, expectProblem, patiently, statusWith } from '../server/fixtures.js';
import { TestServer } from '../support/server.js';
import { connect, populate, rule } from './fixtures.js';

let server: TestServer;
let keys: Awaited<ReturnType<typeof closeWithKeys>>;
let owner: string;

beforeAll(async () => {
  server = await TestServer.start();
  keys = await closeWithKeys(server);
  owner = (await keys.keyFor('owner')).key;
});
afterAll(() => server.close());

/** Those of user memory need the tools to be bound to a user or a conversation. */
const tenantTools = agentToolNames.filter((name) => !/remember|correct|forget/.test(name));

const listing = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
const accept = 'application/json, text/event-stream';

describe.each(['http', 'stdio'] as const)('the official client over %s', (kind) => {
  it('lists and calls each tool', async () => {
    const { chat, summaryId } = await populate(server.clientWith(owner), kind);
    const mcp = await connect(kind, { url: server.url, key: owner });
    const call = (name: string, input = {}) => mcp.call(name, { conversationId: kind, ...input });
    expect((await mcp.list()).map(({ name }) => name)).toEqual(tenantTools);

    const [hit] = (await call('memory_search', { query: 'locker' })).hits;
    expect(hit).toMatchObject({ turn: 3, text: 'My locker is kumquat.' });
    const { messages } = await call('memory_read', { turn: 3, messageId: hit.messageId });
    expect(messages).toEqual([{ ...hit, role: 'user' }]);
    expect((await call('memory_expand_summary')).sources).toMatchObject([{ summaryId }]);
    expect((await call('memory_expand_summary', { summaryId })).sources[0].text).toContain(rule);

    const { pinId } = await call('memory_pin', { text: 'Locker: kumquat', turn: 3 });
    expect((await call('memory_list_pins')).pins).toEqual([{ pinId, turn: 3, text: 'Locker: kumquat' }]);
    expect(await call('memory_unpin', { pinId })).toEqual({ pinId });
    expect((await chat.listPins()).pins).toEqual([]);

    const report = { summaryId, reason: 'It lost a rule.', quote: rule, turn: 1 };
    const { repairId } = await call('memory_report_summary', report);
    await expect.poll(async () => (await chat.getRepair({ repairId })).status, patiently).toBe('succeeded');
    expect((await chat.getSummary({ summaryId })).text).toContain(rule);
  });

  it("cannot reach another tenant's memory", async () => {
    const conversationId = `${kind} private`;
    const { chat, summaryId } = await populate(server.clientWith(owner), conversationId);
    const own = await connect('http', { url: server.url, key: owner, conversationId });
    const { pinId } = await own.call('memory_pin', { text: 'kumquat' });
    const before = await chat.verify();

    const { call } = await connect(kind, { url: server.url, key: (await keys.keyFor('stranger')).key });
    const inputs: Record<string, object> = {
      memory_search: { query: 'locker' },
      memory_read: { turn: 3 },
      memory_expand_summary: { summaryId },
      memory_list_pins: {},
      memory_pin: { text: 'Hello.' },
      memory_unpin: { pinId },
      memory_report_summary: { summaryId, reason: 'Wrong.' },
    };
    for (const name of tenantTools) {
      expect(await call(name, { conversationId, ...inputs[name] }), name).toMatchObject({
        code: 'not_found',
      });
    }
    expect(await call('memory_search', { userId: 'alice', query: 'locker' })).toEqual({ hits: [] });
    expect(await chat.verify()).toEqual(before);
  });

  it('offers the chosen tools for one conversation, and takes no other name', async () => {
    const conversationId = `${kind} a/b&c=é`;
    await populate(server.clientWith(owner), conversationId);
    await populate(server.clientWith(owner), `${kind} other`);
    const tools = 'memory_search,memory_read';
    const { call, list } = await connect(kind, { url: server.url, key: owner, conversationId, tools });
    const listed = await list();
    expect(listed.map(({ name }) => name).join()).toBe(tools);
    expect(JSON.stringify(listed)).not.toMatch(/conversationId|userId/);
    expect((await call('memory_search', { query: 'locker' })).hits).toHaveLength(1);
    for (const elsewhere of [{ conversationId: `${kind} other` }, { userId: 'alice' }]) {
      expect((await call('memory_search', { query: 'locker', ...elsewhere })).detail).toMatch(/Unrecognized/);
    }
    expect((await call('memory_pin', { text: 'Hello.' })).detail).toMatch(/not found/);
  });

  it("holds to the key's scopes", async () => {
    const conversationId = `${kind} read only`;
    const { chat } = await populate(server.clientWith(owner), conversationId);
    const { key } = await keys.keyFor('owner', ['read']);
    const { call, list } = await connect(kind, { url: server.url, key, conversationId });
    expect(await list()).toHaveLength(kind === 'http' ? 4 : agentToolNames.length);
    expect((await call('memory_pin', { text: 'Hello.' })).code).toBe(kind === 'http' ? 'mcp' : 'forbidden');
    expect((await chat.listPins()).pins).toEqual([]);
  });
});

describe('/mcp', () => {
  const post = (path: string, key: string | undefined, body: unknown = listing) =>
    server.request('POST', path, { key, body, headers: { accept } });

  it('answers a request with no session, and has no stream', async () => {
    const { headers, body } = await post('/mcp', owner);
    expect(body.result.tools).toHaveLength(tenantTools.length);
    expect([headers.get('mcp-session-id'), headers.get('cache-control')]).toEqual([null, 'no-store']);
    expect((await server.request('GET', '/mcp', { key: owner })).status).toBe(405);
  });

  it('refuses no key, a revoked key and one that cannot read', async () => {
    expectProblem(await post('/mcp', undefined), 'unauthenticated');
    const { key, keyId } = await keys.keyFor('owner', ['write']);
    expectProblem(await post('/mcp', key), 'forbidden');
    await server.clientWith(keys.root.key).revokeKey({ keyId });
    expectProblem(await post('/mcp', key), 'unauthenticated');
  });

  it.each([
    ['conversation=a', 'conversation'],
    ['conversationId=', 'conversationId'],
    ['conversationId=a&conversationId=b', 'conversationId'],
    ['tools=erase', 'tools[0]'],
    ['maxResultChars=5', 'maxResultChars'],
  ])('refuses the query %s', async (query, path) => {
    expectProblem(await post(`/mcp?${query}`, owner), 'invalid_request', path);
  });

  it('refuses a body that is malformed or too large', async () => {
    expectProblem(await post('/mcp', owner, '{"jsonrpc":'), 'invalid_request');
    expectProblem(await post('/mcp', owner, ' '.repeat(2 ** 20 + 1)), 'too_large');
    expect((await post('/mcp', owner, { hello: 1 })).body.error.code).toBe(-32700);
  });

  it("counts against the key's rate limit", async () => {
    const limited = { tenant: 'owner', scopes: ['read' as const], requestsPerMinute: 1 };
    const { key } = await server.clientWith(keys.root.key).createKey(limited);
    const { call } = await connect('http', { url: server.url, key });
    expect(await call('memory_search', { userId: 'nobody', query: 'a' })).toEqual({ hits: [] });
    expect((await call('memory_search', { userId: 'nobody', query: 'a' })).code).toBe('rate_limited');
  });

  it("refuses other sites' pages where there are no keys", async () => {
    const keyless = await TestServer.start();
    onTestFinished(() => keyless.close());
    expect((await keyless.request('POST', '/mcp', { body: listing, headers: { accept } })).status).toBe(200);
    expect(await statusWith(keyless, 'POST', '/mcp', { origin: 'https://site.example' })).toBe(403);
    expect(await statusWith(keyless, 'POST', '/mcp', { host: 'site.example' })).toBe(403);
  });
});

describe('turnlog mcp', () => {
  it('answers what it has read, then ends with its input', async () => {
    const params = { name: 'memory_search', arguments: { query: 'a' } };
    const input = `${JSON.stringify({ ...listing, method: 'tools/call', params })}\n`;
    const env = { TURNLOG_URL: server.url, TURNLOG_API_KEY: owner };
    const { code, stdout } = await turnlog(['mcp', '--user', 'nobody'], { env, input });
    expect([code, JSON.parse(stdout).result.content[0].text]).toEqual([0, '{"hits":[]}']);
  });

  it('refuses an empty id, as an unset variable gives', async () => {
    const ran = await turnlog(['mcp', '--conversation', ''], { env: { TURNLOG_URL: server.url } });
    expect(ran).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('must not be empty') });
  });
});
