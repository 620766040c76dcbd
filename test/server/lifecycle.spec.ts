import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { type IncomingMessage, request } from 'node:http';
import { get } from 'node:https';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { readConfig } from '#server';
import { lacks } from '../support/needs.js';
import { ServerProcess, type ServerOptions, TestServer } from '../support/server.js';
import { sqlite } from '../support/stores.js';
import { patiently, said } from './fixtures.js';

/** An append that the server has begun, and that ends when `finish` is called. */
async function halfSentAppend(url: string) {
  const sending = request(`${url}/v1/conversations/c/messages`, {
    method: 'POST',
    headers: { expect: '100-continue' },
  });
  const answered = once(sending, 'response') as Promise<[IncomingMessage]>;
  await once(sending, 'continue');
  return { answered, finish: () => sending.end(JSON.stringify(said('Just in time.'))) };
}

describe('stopping', () => {
  it('on SIGTERM finishes the calls under way, ends the streams, and exits with 0', async () => {
    const server = await ServerProcess.start();
    onTestFinished(() => server.close());
    await server.client.appendMessages({ conversationId: 'c', ...said('First.') });
    const following = (await fetch(`${server.url}/v1/conversations/c/events/follow`)).text();
    const { answered, finish } = await halfSentAppend(server.url);

    const stopped = server.stop();
    expect(await following).toContain('First.');
    await expect
      .poll(() => fetch(`${server.url}/health/live`).catch(() => 'closed'), patiently)
      .toBe('closed');
    finish();
    expect((await answered)[0].resume().statusCode).toBe(200);
    expect(await stopped).toBe(0);

    await server.restart();
    expect(await server.client.getConversation({ conversationId: 'c' })).toMatchObject({ lastTurn: 2 });
  });

  it('stops being ready, but goes on serving, for the delay that a load balancer needs', async () => {
    const server = await TestServer.start({ env: { TURNLOG_DRAIN_DELAY_MS: '2000' } });
    const closed = server.close();
    const answers = await Promise.all(
      ['/health/ready', '/health/live', '/v1/settings'].map((path) => server.request('GET', path)),
    );
    expect(answers.map(({ status }) => status)).toEqual([503, 200, 200]);
    await closed;
  });

  it('cuts off a call that outlasts the timeout', async () => {
    const server = await TestServer.start({ env: { TURNLOG_DRAIN_TIMEOUT_MS: '50' } });
    const { answered } = await halfSentAppend(server.url);
    await Promise.all([expect(answered).rejects.toMatchObject({ code: 'ECONNRESET' }), server.close()]);
  });
});

describe('starting', () => {
  const failureOf = (env: ServerOptions['env']) =>
    ServerProcess.start({ env: { TURNLOG_LOG_LEVEL: 'info', ...env } }).then(
      (server) => server.close(),
      ({ message }) => JSON.parse(message.replace(/^turnlog serve exited with [1-9]: /, '')).detail,
    );

  it('says in one line that the port is in use', async () => {
    const first = await TestServer.start();
    onTestFinished(() => first.close());
    const { port } = new URL(first.url);
    expect(await failureOf({ TURNLOG_PORT: port, TURNLOG_GRPC_PORT: '0' })).toBe(
      `Cannot listen on 127.0.0.1:${port}: the port is in use. Choose another with --port or --host.`,
    );
  });

  it('says in one line that the database cannot be written', async () => {
    const store = await sqlite.create();
    onTestFinished(() => store.cleanUp());
    writeFileSync(store.options.database, '');
    expect(await failureOf({ TURNLOG_DATABASE: `${store.options.database}/turnlog.db` })).toMatch(
      /^Cannot open the database .*turnlog\.db: .+$/,
    );
  });

  it.skipIf(lacks('openssl'))('serves TLS, and refuses a key that is none', async () => {
    const store = await sqlite.create();
    const [cert, key] = [`${store.options.database}.crt`, `${store.options.database}.key`];
    const options = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', [...options.split(' '), '-out', cert, '-keyout', key], { stdio: 'ignore' });
    expect(() => readConfig({ TURNLOG_TLS_CERT: cert, TURNLOG_TLS_KEY: cert })).toThrow(/^TURNLOG_TLS_KEY: /);

    const server = await TestServer.start({ store, env: { TURNLOG_TLS_CERT: cert, TURNLOG_TLS_KEY: key } });
    const [answer] = await once(get(`${server.url}/v1/settings`, { ca: readFileSync(cert) }), 'response');
    expect(JSON.parse(await text(answer))).toMatchObject({ strategy: 'hybrid' });
    await server.close();
    await store.cleanUp();
  });
});
