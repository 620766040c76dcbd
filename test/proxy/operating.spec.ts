import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import OpenAI from 'openai';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { closeWithKeys, patiently, sampleOf } from '../server/fixtures.js';
import { ServerProcess, TestServer } from '../support/server.js';
import { App, formats, providerKey, user } from './fixtures.js';
import { sendJson, Upstream } from './upstream.js';

const hello = [user('Hello.')];
let upstream: Upstream;
beforeAll(async () => void (upstream = await Upstream.start()));
afterAll(() => upstream.close());

async function serverWith(env: Record<string, string> = upstream.env) {
  const server = await TestServer.start({ env });
  onTestFinished(() => server.close());
  return server;
}

it('is off until the upstream is set', async () => {
  const server = await serverWith({});
  await expect(new App(server, 'openai').ask(hello)).rejects.toThrow(/^404 .*TURNLOG_PROXY_OPENAI_URL/);
});

it('counts a request once against the rate limit and in the metrics', async () => {
  const server = await serverWith();
  const { root } = await closeWithKeys(server);
  const { key } = await server
    .clientWith(root.key)
    .createKey({ scopes: ['read', 'write'], requestsPerMinute: 2 });
  const app = new App(server, 'anthropic', { 'Turnlog-Key': key });
  await app.ask(hello, { stream: true });
  expect(JSON.stringify(upstream.last.headers)).not.toContain(key);
  upstream.next(({ response }) => sendJson(response, 500, {}));
  await expect(app.ask(hello)).rejects.toMatchObject({ status: 500 });
  const limited = await app.ask(hello).catch((error) => error);
  expect(limited).toMatchObject({
    status: 429,
    error: { type: 'error', error: { type: 'rate_limit_error' } },
  });
  expect(Number(limited.headers.get('retry-after'))).toBeGreaterThan(0);

  const { text } = await server.request('GET', '/metrics', { key: root.key });
  const series = 'turnlog_call_duration_seconds_count{transport="proxy",operation="proxyAnthropic"';
  const counts = ['ok', 'upstream_error', 'rate_limited'].map((code) =>
    sampleOf(text, `${series},code="${code}"}`),
  );
  expect(counts).toEqual([1, 1, 1]);
});

it('fails a stream whose reply it cannot store', async () => {
  const server = await serverWith();
  const app = new App(server, 'openai');
  const [held, asking] = [upstream.hold(), app.ask(hello, { stream: true })];
  const { say } = await held;
  const locker = new Sqlite(server.store.options.database).exec('begin immediate');
  say({ text: 'Hi.' });
  await expect(asking).rejects.toThrow(/Turnlog: /);
  locker.close();
  await app.ask(hello);
  expect(await app.stored()).toEqual([['Hello.', 'Noted.']]);
});

it('tells an SDK with a wrong base URL the right one', async () => {
  const client = new OpenAI({ apiKey: 'none', baseURL: `${(await serverWith()).url}/proxy/openai` });
  await expect(client.chat.completions.create({ model: 'any', messages: [] })).rejects.toThrow(
    /^404 Turnlog: .*\/proxy\/openai\/v1/,
  );
});

it('keeps every question with its reply when two instances serve one conversation at once', async () => {
  const first = await serverWith();
  const second = await TestServer.start({ env: upstream.env, store: first.store });
  onTestFinished(() => second.close());
  const app = new App(first, 'openai');
  const apps = [app, new App(second, 'openai', { 'Turnlog-Conversation': app.conversationId })];
  const questions = Array.from({ length: 8 }, (_, index) => `Question ${index}.`);
  await Promise.all(questions.map((question, index) => apps[index % 2].ask([user(question)])));
  const stored = (await app.stored()).map(String);
  expect(stored.sort()).toEqual(questions.map((question) => `${question},Noted.`));
});

it("finishes a stream on SIGTERM, and neither stores nor logs the provider's key", async () => {
  const server = await ServerProcess.start({ env: { ...upstream.env, TURNLOG_LOG_LEVEL: 'debug' } });
  onTestFinished(() => server.close());
  for (const format of formats) {
    const app = new App(server, format);
    upstream.next(
      ({ response }) => sendJson(response, 401, { error: { message: `Bad key ${providerKey}.` } }),
      ({ response }) => response.destroy(),
    );
    for (const status of [401, 502]) await expect(app.ask(hello)).rejects.toMatchObject({ status });
    await app.ask(hello);
    expect(JSON.stringify(upstream.last.headers)).toContain(providerKey);
    const exported = await server.request('GET', `/v1/conversations/${app.conversationId}/export`);
    expect(exported.text).toContain('Hello.');
    expect(exported.text).not.toContain(providerKey);
  }

  const app = new App(server, 'openai');
  const [held, asking] = [upstream.hold(), app.ask(hello, { stream: true })];
  const { say } = await held;
  const stopped = server.stop();
  await expect.poll(() => server.stderr, patiently).toContain('draining');
  say({ text: 'Just in time.' });
  expect(await asking).toMatchObject({ content: 'Just in time.' });
  expect(await stopped).toBe(0);

  expect(server.stderr).toContain('proxyAnthropic');
  const folder = dirname(server.store.options.database);
  const files = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'latin1'));
  expect([server.stderr, ...files].filter((text) => text.includes(providerKey))).toEqual([]);
  const reopened = await TestServer.start({ store: server.store });
  onTestFinished(() => reopened.close());
  const { turns } = await reopened.client.listTurns({ conversationId: app.conversationId });
  expect(turns[0].messages[1].message).toMatchObject({ content: 'Just in time.' });
});
