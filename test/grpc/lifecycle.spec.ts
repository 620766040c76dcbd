import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { credentials, makeClientConstructor, status } from '@grpc/grpc-js';
import { service as healthService } from 'grpc-health-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { TurnlogError } from '#contracts';
import { readConfig, startServer } from '#server';
import { scratchFolder, turnlog } from '../cli/run.js';
import { patiently, said } from '../server/fixtures.js';
import { lacks } from '../support/needs.js';
import type { TestServer } from '../support/server.js';
import { encode, failureOf, GrpcClient, service } from './client.js';
import { callsInFlight, expectFailure, serve, serveWithStore } from './fixtures.js';

const conversationId = 'a';

function healthOf(server: TestServer) {
  const client: any = new (makeClientConstructor(healthService, 'Health'))(
    server.grpcAddress!,
    credentials.createInsecure(),
  );
  onTestFinished(() => client.close());
  const ask = (method: string, request: object) =>
    new Promise<any>((resolve, reject) =>
      client[method](request, (error: Error, answer: unknown) => (error ? reject(error) : resolve(answer))),
    );
  const watch = () => {
    const statuses = client.watch({ service: '' })[Symbol.asyncIterator]();
    return async () => (await statuses.next()).value?.status;
  };
  return { ask, watch };
}

async function portInUse() {
  const holder = createServer();
  await once(holder.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void holder.close());
  return (holder.address() as AddressInfo).port;
}

describe('health', () => {
  it('follows readiness, and needs no key', async () => {
    const { server, grpc, store } = await serveWithStore();
    await grpc.call('createKey', { scopes: ['admin'] });
    const { ask, watch } = healthOf(server);
    const next = watch();
    expect(await next()).toBe('SERVING');
    expect(await ask('check', { service: service.typeName })).toEqual({ status: 'SERVING' });
    expect((await failureOf(ask('check', { service: 'other' }))).code).toBe(status.NOT_FOUND);

    const ping = vi
      .spyOn(store, 'ping')
      .mockRejectedValue(new TurnlogError('store_unavailable', 'It is down.'));
    expect(await next()).toBe('NOT_SERVING');
    expect((await ask('list', {})).statuses).toEqual({
      '': { status: 'NOT_SERVING' },
      [service.typeName]: { status: 'NOT_SERVING' },
    });
    ping.mockRestore();
    expect(await next()).toBe('SERVING');
  });
});

describe('closing', () => {
  it('finishes a call under way, and tells followers and watchers to go elsewhere', async () => {
    // Were anything to wait for this, the test would time out.
    const { server, grpc } = await serve({ env: { TURNLOG_DRAIN_TIMEOUT_MS: '3600000' } });
    await grpc.call('appendMessages', { conversationId, ...said('One.') });
    const [host, port] = server.grpcAddress!.split(':');
    const silent = connect(Number(port), host)
      .on('error', () => {})
      .resume();
    await once(silent, 'connect');
    const nextHealth = healthOf(server).watch();
    await nextHealth();
    const follower = grpc.open('followEvents').end(encode('followEvents', { conversationId }));
    const followed = expectFailure(follower.toArray(), 'store_unavailable');
    const append = grpc.open('appendMessages');
    await vi.waitFor(async () => expect(await callsInFlight(server)).toBe(2), patiently);

    const stopped = server.stop();
    await followed;
    expect([await nextHealth(), await nextHealth()]).toEqual(['NOT_SERVING', undefined]);
    expect(
      await append.end(encode('appendMessages', { conversationId, ...said('Two.') })).toArray(),
    ).toHaveLength(1);
    await stopped;
    await server.restart();
    expect(await server.client.getConversation({ conversationId })).toMatchObject({ lastTurn: 2 });
  });

  it('cuts off a call that outlasts the time to drain', async () => {
    const { server, grpc } = await serve({ env: { TURNLOG_DRAIN_TIMEOUT_MS: '50' } });
    const cut = failureOf(grpc.open('importConversations').toArray());
    await vi.waitFor(async () => expect(await callsInFlight(server)).toBe(1), patiently);
    await server.stop();
    expect((await cut).code).toBe(status.UNAVAILABLE);
  });
});

describe('a port in use', () => {
  it('gets one line when it was chosen', async () => {
    const port = await portInUse();
    const ran = await turnlog([
      'serve',
      '--port',
      '0',
      '--grpc-port',
      `${port}`,
      '--database',
      `${scratchFolder()}/a.db`,
    ]);
    expect(ran.code).not.toBe(0);
    expect(ran.stderr.trim().split('\n')).toEqual([
      expect.stringContaining(
        `Cannot listen on 127.0.0.1:${port}: the port is in use. Choose another with --grpc-port`,
      ),
    ]);
  });

  it('is left for a free one when it is only the default', async () => {
    const config = readConfig(
      { TURNLOG_LOG_LEVEL: 'silent' },
      { port: 0, database: `${scratchFolder()}/a.db` },
    );
    // oxlint-disable-next-line typescript/no-misused-spread -- Config is a class only to be injected.
    const server = await startServer({ ...config, grpcPort: await portInUse() });
    const grpc = new GrpcClient(server.grpcAddress);
    expect(await grpc.call('getSettings')).toMatchObject({ strategy: 'hybrid' });
    grpc.close();
    await server.close();
  });
});

it.skipIf(lacks('openssl'))('serves TLS, and then no plain text', async () => {
  const folder = scratchFolder();
  const env = { TURNLOG_TLS_CERT: `${folder}/cert.pem`, TURNLOG_TLS_KEY: `${folder}/key.pem` };
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -out cert.pem -keyout key.pem';
  execFileSync('openssl', request.split(' '), { cwd: folder, stdio: 'ignore' });
  const { server, grpc: plain } = await serve({ env: { ...env, TURNLOG_DRAIN_TIMEOUT_MS: '3600000' } });
  const trusting = credentials.createSsl(readFileSync(env.TURNLOG_TLS_CERT));
  const secure = new GrpcClient(server.grpcAddress, trusting, {
    'grpc.ssl_target_name_override': 'localhost',
  });
  onTestFinished(() => secure.close());
  expect(await secure.call('getSettings')).toMatchObject({ strategy: 'hybrid' });
  expect((await failureOf(plain.call('getSettings'))).code).toBe(status.UNAVAILABLE);

  const append = secure.open('appendMessages');
  await secure.call('putConversation', { conversationId });
  const follower = secure.open('followEvents').end(encode('followEvents', { conversationId }));
  await once(follower, 'metadata');
  const stopped = server.stop();
  await expectFailure(follower.toArray(), 'store_unavailable');
  expect(
    await append.end(encode('appendMessages', { conversationId, ...said('Late.') })).toArray(),
  ).toHaveLength(1);
  await stopped;
});
