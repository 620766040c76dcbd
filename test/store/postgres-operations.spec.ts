import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { join } from 'node:path';
import { TLSSocket } from 'node:tls';
import { describe, expect, it, onTestFinished } from 'vitest';
import { openStore } from '#store';
import { scratchFolder } from '../cli/run.js';
import { user } from '../e2e/fixtures.js';
import { patiently, sampleOf } from '../server/fixtures.js';
import { lacks } from '../support/needs.js';
import { TestServer } from '../support/server.js';
import { postgresKinds, type StoreKind } from '../support/stores.js';
import { freshOptions, open, postgresSession, sealedEvent, unavailable } from './fixtures.js';

/** What a dump looks like in a younger cluster: its transaction ids are far above those of new transactions. */
async function restoreIntoYoungerCluster(database: string) {
  const session = await postgresSession(database);
  await session.query(`
    update settings set value = (split_part(value, '/', 1)::bigint + 10000000000) || '/' || split_part(value, '/', 2)
      where name like '%checkpoint' and value <> '';
    update events set transaction_order = transaction_order + 10000000000`);
}

/** Ends TLS ahead of the test server, with a certificate from a private authority, as a managed service does. */
async function behindTls(database: string) {
  const folder = scratchFolder();
  const openssl = (command: string) =>
    execFileSync('openssl', command.split(' '), { cwd: folder, stdio: 'ignore' });
  const certificate = 'req -x509 -newkey rsa:2048 -nodes';
  openssl(`${certificate} -subj /CN=authority -out ca.crt -keyout ca.key`);
  openssl(
    `${certificate} -subj /CN=localhost -addext subjectAltName=DNS:localhost -CA ca.crt -CAkey ca.key -out db.crt -keyout db.key`,
  );
  const [cert, key] = ['db.crt', 'db.key'].map((name) => readFileSync(join(folder, name)));

  const target = new URL(database);
  const server = createServer((plain) => {
    // The client's first message asks whether the server speaks TLS.
    plain.once('data', () => {
      plain.write('S');
      const near = new TLSSocket(plain, { isServer: true, cert, key });
      const far = connect(Number(target.port || 5432), target.hostname);
      near.on('error', () => {}).on('close', () => far.destroy());
      far.on('error', () => {}).on('close', () => near.destroy());
      near.pipe(far).pipe(near);
    });
  });
  await once(server.listen(0, 'localhost'), 'listening');
  onTestFinished(() => void server.close());
  const url = new URL(database);
  url.host = `localhost:${(server.address() as AddressInfo).port}`;
  return { url: url.href, authority: join(folder, 'ca.crt') };
}

async function serve(kind: StoreKind) {
  const server = await TestServer.start({ store: kind });
  onTestFinished(() => server.close());
  const append = (conversationId: string) =>
    server.client.conversation(conversationId).appendMessages({ messages: [user('Hello.')], userId: 'ada' });
  return { server, append, database: server.store.options.database };
}

describe.each(postgresKinds())('$name', (kind) => {
  const needsRestart = { ...unavailable, message: expect.stringMatching(/younger cluster.*Restart/) };

  it('refuses appends after a cutover to a younger cluster, and skips no event after the restart', async () => {
    const { server, append, database } = await serve(kind);
    await append('before');
    await server.client.listConversations();
    await restoreIntoYoungerCluster(database);

    await expect(append('after')).rejects.toMatchObject(needsRestart);
    expect((await server.request('GET', '/health/ready')).status).toBe(503);
    await server.restart();
    await append('after');
    expect(await server.client.deleteUser({ userId: 'ada' })).toMatchObject({
      status: 'succeeded',
      erased: 2,
    });
  });

  it('keeps refusing on an instance from before the cutover, when another has restarted', async () => {
    const { database } = await freshOptions(kind);
    const before = await open({ database });
    const { events: stream } = await before.directory.open('default', 'chat');
    await before.log.append(stream, 0, [sealedEvent(1)]);
    await restoreIntoYoungerCluster(database);
    await expect(before.log.follow(undefined, 10)).rejects.toMatchObject(needsRestart);

    const restarted = await open({ database });
    await expect(before.log.append(stream, 1, [sealedEvent(2)])).rejects.toMatchObject(needsRestart);
    await restarted.log.append(stream, 1, [sealedEvent(2)]);
  });

  it('shows the lag while a long transaction holds up the projections', async () => {
    const { server, append, database } = await serve(kind);
    const lag = async () =>
      sampleOf((await server.request('GET', '/metrics')).text, 'turnlog_projection_lag_seconds');
    const long = await postgresSession(database);
    await long.query('begin; create table elsewhere (id integer)');
    await append('held');
    await expect.poll(lag, { ...patiently, timeout: 20_000 }).toBeGreaterThan(1);
    await long.query('rollback');
    await expect.poll(lag, patiently).toBe(0);
  });

  it.skipIf(lacks('openssl'))(
    'names sslrootcert when the authority is private, and connects once it is given',
    async () => {
      const { url, authority } = await behindTls((await freshOptions(kind)).database);
      await expect(openStore({ database: `${url}?sslmode=require` })).rejects.toThrow(
        /^Cannot open the database .*certificate.*sslrootcert=/,
      );
      await (await open({ database: `${url}?sslmode=verify-full&sslrootcert=${authority}` })).ping();
    },
  );
});
