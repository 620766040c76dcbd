import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { openStore } from '#store';
import { scratchFolder } from '../cli/run.js';
import { lacks } from '../support/needs.js';
import { sqlite } from '../support/stores.js';
import { EventStoreDouble } from '../support/stores/event-store-double.js';
import { followToEnd, freshOptions, open, sealedEvent } from './fixtures.js';

/** A server whose certificate is its own authority, and names only `localhost`. */
async function secureServer({ allowsAnonymous = false, name = 'localhost' } = {}) {
  const folder = scratchFolder();
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test -addext subjectAltName=DNS:${name} -out cert.pem -keyout key.pem`;
  execFileSync('openssl', request.split(' '), { cwd: folder, stdio: 'ignore' });
  const caFile = join(folder, 'cert.pem');
  const double = await EventStoreDouble.start(undefined, {
    certificate: { cert: readFileSync(caFile), key: readFileSync(join(folder, 'key.pem')) },
    users: { admin: 'changeit', app: 's3cr?t' },
    allowsAnonymous,
  });
  onTestFinished(() => double.stop());
  const urlOf = (login = 'app:s3cr?t@', query = `?tlsCAFile=${caFile}`) =>
    `esdb://${login}localhost:${double.port}${query}`;
  return { double, urlOf };
}

async function openOn(eventStore: string) {
  const store = await open({ ...(await freshOptions(sqlite)), eventStore });
  return { store, stream: (await store.directory.open('default', 'chat')).events };
}

async function refusalOf(eventStore: string) {
  const opening = openStore({ ...(await freshOptions(sqlite)), eventStore });
  const message = await opening.then(
    (store) => store.close().then(() => 'It opened.'),
    (error: Error) => error.message,
  );
  expect(message).not.toMatch(/s3cr|Try again/);
  return message;
}

describe.skipIf(lacks('openssl'))('a secure EventStoreDB', () => {
  it('is refused at start to a user who may not read $all, until that is granted', async () => {
    const { double, urlOf } = await secureServer();
    expect(await refusalOf(urlOf())).toMatch(/may not read \$all.*readRoles/);
    double.readersOfAll = ['app'];
    const { store, stream } = await openOn(urlOf());
    await store.log.append(stream, 0, [sealedEvent(1)]);
    expect((await followToEnd(store)).events).toHaveLength(1);
  });

  it('names a permission that is taken away while serving, and calls it no passing outage', async () => {
    const { double, urlOf } = await secureServer();
    double.readersOfAll = ['app'];
    const { store, stream } = await openOn(urlOf());
    double.allowsWrites = false;
    await expect(store.log.append(stream, 0, [sealedEvent(1)])).rejects.toMatchObject({
      code: 'internal',
      message: expect.stringMatching(/denies access(?!.*Try again)/),
    });
    double.readersOfAll = [];
    await expect(store.ping()).rejects.toThrow(/may not read \$all(?!.*Try again)/);
    await expect(store.log.follow(undefined, 1)).rejects.toThrow(/may not read \$all/);
  });

  it('gets no credentials where the connection string has none', async () => {
    const { double, urlOf } = await secureServer({ allowsAnonymous: true });
    double.readersOfAll = ['$all'];
    const { store, stream } = await openOn(urlOf(''));
    await store.log.append(stream, 0, [sealedEvent(1)]);
    expect((await followToEnd(store)).events).toHaveLength(1);
  });

  it('says that the password is wrong, or that one is needed', async () => {
    const { urlOf } = await secureServer();
    expect(await refusalOf(urlOf('app:s3cr3t@'))).toMatch(/does not accept the user name and password/);
    expect(await refusalOf(urlOf(''))).toMatch(/user:password@/);
  });

  it('names the setting behind each mistake with TLS', async () => {
    const { urlOf } = await secureServer();
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    const withQuery = (query: string) => refusalOf(urlOf(undefined, query));
    expect(await withQuery('')).toMatch(/not trusted.*tlsCAFile=/);
    expect(await withQuery('?tlsVerifyCert=false')).toMatch(/tlsCAFile=.*tlsVerifyCert=false has no effect/);
    expect(await withQuery('?tlsCAFile=/no/such.pem')).toMatch(/tlsCAFile names/);
    expect(await withQuery('?tls=false&tsl=true')).toMatch(/Remove tls=false/);
    expect(String(warn.mock.calls)).not.toContain('s3cr');

    const elsewhere = await secureServer({ name: 'events.example' });
    expect(await refusalOf(elsewhere.urlOf())).toMatch(/is for DNS:events\.example.*host/);
  });
});

it.each(['esdb://HOST', 'esdb+discover://HOST?maxDiscoverAttempts=1&discoveryInterval=1'])(
  'asks for tls=false where the server at %s has no TLS',
  async (url) => {
    const double = await EventStoreDouble.start();
    onTestFinished(() => double.stop());
    expect(await refusalOf(url.replace('HOST', `localhost:${double.port}`))).toMatch(/add tls=false/);
  },
);
