import { execFileSync } from 'node:child_process';
import Sqlite from 'better-sqlite3';
import { expect, it, onTestFinished } from 'vitest';
import { lacks } from '../support/needs.js';
import { ServerProcess, TestServer } from '../support/server.js';
import { expectProblem, said } from './fixtures.js';

type Server = TestServer | ServerProcess;

const append = (server: Server, content: string) =>
  server.request('POST', '/v1/conversations/c/messages', { body: said(content) });
const statusOf = async (server: Server, path: string) => (await server.request('GET', path)).status;

async function expectStored(server: Server, contents: string[]) {
  const { turns } = await server.client.listTurns({ conversationId: 'c', format: 'openai' });
  expect(turns.map(({ messages }) => messages[0]!.message.content)).toEqual(contents);
  expect(await server.client.verify({ conversationId: 'c' })).toMatchObject({ ok: true });
}

it('answers store_unavailable while another process locks the database, and resumes by itself', async () => {
  const server = await TestServer.start();
  onTestFinished(() => server.close());
  await append(server, 'Before.');
  const locker = new Sqlite(server.store.options.database);
  locker.exec('begin immediate');

  const [refused, ready] = await Promise.all([append(server, 'During.'), statusOf(server, '/health/ready')]);
  expectProblem(refused, 'store_unavailable');
  expect(refused.headers.get('retry-after')).toBe('1');
  expect([ready, await statusOf(server, '/health/live'), await statusOf(server, '/metrics')]).toEqual([
    503, 200, 200,
  ]);

  locker.close();
  expect([(await append(server, 'After.')).status, await statusOf(server, '/health/ready')]).toEqual([
    200, 200,
  ]);
  await expectStored(server, ['Before.', 'After.']);
});

// A limit on the size of the server's files fails its writes as a full disk does, and needs no privilege.
it.skipIf(lacks('prlimit'))(
  'answers store_unavailable on a full disk, loses nothing acknowledged, and resumes by itself',
  async () => {
    const server = await ServerProcess.start();
    onTestFinished(() => server.close());
    const limitFiles = (bytes: string) =>
      execFileSync('prlimit', [`--pid=${server.child!.pid}`, `--fsize=${bytes}:`]);
    limitFiles('1500000');

    const acknowledged: string[] = [];
    const next = () => `Message ${acknowledged.length}. ${'padding '.repeat(2000)}`;
    let answer = await append(server, next());
    for (; answer.status === 200 && acknowledged.length < 500; answer = await append(server, next())) {
      acknowledged.push(next());
    }
    expectProblem(answer, 'store_unavailable');
    expect(acknowledged.length).toBeGreaterThan(0);
    await expectStored(server, acknowledged);

    limitFiles('unlimited');
    expect((await append(server, 'After.')).status).toBe(200);
    await server.stop('SIGKILL');
    await server.restart();
    await expectStored(server, [...acknowledged, 'After.']);
  },
);
