import { execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { builtCommand, TestServer } from '../support/server.js';
import { closeWithKeys, expectProblem, patiently, said, statusWith } from './fixtures.js';

let server: TestServer;
beforeEach(async () => {
  server = await TestServer.start();
});
afterEach(() => server.close());

const statusOf = async (on: TestServer, key?: string) =>
  (await on.request('GET', '/v1/settings', { key })).status;

describe('tenants', () => {
  it('never see each other, even with equal ids and idempotency keys', async () => {
    const { keyFor } = await closeWithKeys(server);
    const tenants = [];
    for (const name of ['acme', 'globex']) {
      const client = server.clientWith((await keyFor(name)).key);
      await client.appendMessages({
        conversationId: 'c',
        userId: 'u',
        idempotencyKey: 'k',
        ...said(`I am ${name}.`),
      });
      tenants.push(client);
    }
    const [acme, globex] = [tenants[0]!, tenants[1]!];
    await acme.putSettings({ keepTurns: 3 });

    const prompt = await globex.buildContext({ conversationId: 'c', budget: 500 });
    expect(prompt.messages).toEqual(said('I am globex.').messages);
    expect((await globex.searchUser({ userId: 'u', query: 'acme' })).hits).toEqual([]);
    expect((await acme.searchUser({ userId: 'u', query: 'acme' })).hits).toHaveLength(1);
    expect((await globex.getSettings()).keepTurns).toBe(8);

    await acme.deleteConversation({ conversationId: 'c' });
    expect((await acme.listConversations()).conversations).toEqual([]);
    expect((await globex.listConversations()).conversations).toHaveLength(1);
  });

  it("manage only their own keys, while the default tenant manages everyone's", async () => {
    const { root, keyFor } = await closeWithKeys(server);
    const admin = await keyFor('acme');
    const acme = server.clientWith(admin.key);
    const made = await acme.createKey({ scopes: ['read'] });
    expect(made).toMatchObject({ tenant: 'acme', createdBy: admin.keyId });

    expect((await acme.listKeys()).keys.map(({ tenant }) => tenant)).toEqual(['acme', 'acme']);
    await expect(acme.createKey({ scopes: [], tenant: 'default' })).rejects.toMatchObject({
      code: 'forbidden',
    });
    await expect(acme.revokeKey({ keyId: root.keyId })).rejects.toMatchObject({ code: 'not_found' });

    const listed = [];
    for await (const { keyId } of server.clientWith(root.key).all('listKeys', { limit: 1 }))
      listed.push(keyId);
    expect(listed).toEqual([root.keyId, admin.keyId, made.keyId].sort());
  });
});

describe('a key', () => {
  it('is recorded by its id in the events, and its secret is stored nowhere', async () => {
    const { root } = await closeWithKeys(server);
    const chat = server.clientWith(root.key).conversation('c');
    await chat.appendMessages(said('Hello.'));
    expect(new Set((await chat.listEvents()).events.map(({ actor }) => actor))).toEqual(
      new Set([root.keyId]),
    );

    const folder = dirname(server.store.options.database);
    const files = await Promise.all((await readdir(folder)).map((name) => readFile(join(folder, name))));
    expect(Buffer.concat(files).includes(root.keyId)).toBe(true);
    expect(Buffer.concat(files).includes(root.key.slice(-48))).toBe(false);
  });

  it('closes other instances once it is made, and is refused by them once it is revoked', async () => {
    const other = await TestServer.start({ store: server.store });
    expect(await statusOf(other)).toBe(200);
    const { root } = await closeWithKeys(server);
    expect(await statusOf(server)).toBe(401);
    await expect.poll(() => statusOf(other), patiently).toBe(401);
    expect(await statusOf(other, root.key)).toBe(200);

    await server.clientWith(root.key).revokeKey({ keyId: root.keyId });
    expect(await statusOf(server, root.key)).toBe(401);
    await expect.poll(() => statusOf(other, root.key), patiently).toBe(401);
    await other.close();
  });

  it('leaves the server closed when it was the last, also after a restart', async () => {
    const { root } = await closeWithKeys(server);
    await server.clientWith(root.key).revokeKey({ keyId: root.keyId });
    expect(await statusOf(server)).toBe(401);
    await server.restart();
    expect([await statusOf(server), await statusOf(server, root.key)]).toEqual([401, 401]);
  });

  it('gets no more events on an open stream once it is revoked', async () => {
    const { root, keyFor } = await closeWithKeys(server);
    const [admin, auditor] = [server.clientWith(root.key), await keyFor('default', ['audit'])];
    await admin.appendMessages({ conversationId: 'c', ...said('Before.') });
    const { revision } = await admin.getConversation({ conversationId: 'c' });
    const events = server
      .clientWith(auditor.key)
      .followEvents({ conversationId: 'c', fromRevision: revision });
    await events.next();

    await admin.revokeKey({ keyId: auditor.keyId });
    await admin.appendMessages({ conversationId: 'c', ...said('After.') });
    await expect(events.next()).rejects.toMatchObject({ code: 'unauthenticated' });
  });
});

describe('rate limits', () => {
  it('hold for each key apart, say how long to wait, and refill', async () => {
    let now = Date.now();
    const clock = {
      now: () => now,
      sleep: () => new Promise<void>((wake) => setTimeout(wake, 5)),
      every: () => () => {},
    };
    await server.restart({ env: { TURNLOG_REQUESTS_PER_MINUTE: '2' }, memory: { clock } });
    const { root, keyFor } = await closeWithKeys(server);
    const { key } = await keyFor('acme');

    expect([await statusOf(server, key), await statusOf(server, key)]).toEqual([200, 200]);
    const refused = await server.request('GET', '/v1/settings', { key });
    expectProblem(refused, 'rate_limited');
    expect([refused.body.retryAfterMs, refused.headers.get('retry-after')]).toEqual([30_000, '30']);
    expect(await statusOf(server, root.key)).toBe(200);
    now += 30_000;
    expect([await statusOf(server, key), await statusOf(server, key)]).toEqual([200, 429]);
  });

  it("pass from a tenant's admin to the keys that it makes", async () => {
    const { root } = await closeWithKeys(server);
    const grant = { tenant: 'acme', requestsPerMinute: 50 };
    const acme = server.clientWith(
      (await server.clientWith(root.key).createKey({ ...grant, scopes: ['admin'] })).key,
    );
    expect(await acme.createKey({ scopes: [] })).toMatchObject(grant);
    await expect(acme.createKey({ scopes: [], requestsPerMinute: 51 })).rejects.toMatchObject({
      code: 'forbidden',
    });
  });
});

describe('a server with no keys', () => {
  it.each([
    [{ host: 'localhost:4780' }, 200],
    [{ host: '[::1]:4780', origin: 'http://[::1]:4780', 'sec-fetch-site': 'same-origin' }, 200],
    [{ authorization: 'Basic dTpw' }, 200],
    [{ authorization: 'Bearer tl_unknown' }, 401],
    [{ host: 'rebound.example' }, 403],
    [{ host: 'rebound.example', origin: 'http://rebound.example' }, 403],
    [{ host: '127.0.0.1.example' }, 403],
    [{ origin: 'https://other.example' }, 403],
    [{ host: 'localhost:4780', origin: 'http://localhost:3000' }, 403],
    [{ origin: 'null' }, 403],
    [{ 'sec-fetch-site': 'cross-site' }, 403],
  ])('answers %j with %i', async (headers, status) => {
    expect(await statusWith(server, 'PUT', '/v1/conversations/c', headers)).toBe(status);
  });

  it('answers to a name that it was given', async () => {
    await server.restart({ env: { TURNLOG_ALLOWED_HOSTS: 'Turnlog, memory.internal' } });
    expect(await statusWith(server, 'GET', '/v1/settings', { host: 'turnlog:4780' })).toBe(200);
  });

  it('refuses to listen beyond loopback', async () => {
    await expect(server.restart({ env: { TURNLOG_HOST: '0.0.0.0' } })).rejects.toThrow(
      /TURNLOG_ALLOW_KEYLESS/,
    );
  });
});

it('makes, lists and revokes keys from the command line, with or without a server', async () => {
  const keys = async (args: string[], apiKey = '') => {
    const env = { TURNLOG_URL: server.url, TURNLOG_API_KEY: apiKey };
    return (
      await promisify(execFile)(process.execPath, [builtCommand, 'keys', ...args], { env })
    ).stdout.trim();
  };
  const admin = await keys(['create', '--scopes', 'all', '--database', server.store.options.database]);
  const made = JSON.parse(
    await keys(['create', '--scopes', 'Write, read', '--tenant', 'acme', '--json'], admin),
  );
  expect(made).toMatchObject({ tenant: 'acme', scopes: ['read', 'write'] });

  await keys(['revoke', made.keyId, '--yes'], admin);
  expect(await statusOf(server, made.key)).toBe(401);
  expect(await keys(['list'], admin)).toMatch(new RegExp(`${made.keyId} +acme +read,write +\\S+Z +\\S+Z$`));
  await expect(keys(['list'])).rejects.toMatchObject({ code: 5 });
});

describe('a key with an expiry date', () => {
  it('is refused from then on, and makes no key that outlives it', async () => {
    const { root } = await closeWithKeys(server);
    const expiresAt = new Date(Date.now() + 3_600_000).toISOString();
    const operator = server.clientWith(root.key);
    const admin = await operator.createKey({ tenant: 'acme', scopes: ['admin', 'read'], expiresAt });
    const made = await server.clientWith(admin.key).createKey({ scopes: ['read'] });
    expect((await operator.listKeys({ tenant: 'acme' })).keys).toMatchObject([{ expiresAt }, { expiresAt }]);
    const create = (key: string, body: object) => server.request('POST', '/v1/keys', { key, body });
    expectProblem(await create(admin.key, { scopes: [], expiresAt: '2999-01-01' }), 'forbidden', 'expiresAt');
    expectProblem(
      await create(root.key, { scopes: [], expiresAt: '2001-01-01' }),
      'invalid_request',
      'expiresAt',
    );
    expect(await statusOf(server, made.key)).toBe(200);

    vi.spyOn(Date, 'now').mockReturnValue(Date.parse(expiresAt));
    const refused = await server.request('GET', '/v1/settings', { key: made.key });
    expectProblem(refused, 'unauthenticated');
    expect(refused.body.detail).toContain(`expired at ${expiresAt}`);
    expect([await statusOf(server, admin.key), await statusOf(server, root.key)]).toEqual([401, 200]);
  });
});
