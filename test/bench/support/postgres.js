import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from './install.js';
import { familyCpuMs } from './processes.js';

/** A server of its own, whose commits wait for the disk. */
export function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), 'turnlog-bench-postgres-'));
  const env = { ...process.env, POSTGRES_FSYNC: 'on' };
  const run = (command) =>
    String(execFileSync(join(root, '.ci/postgres'), [command, folder], { env })).trim();
  const stop = () => {
    process.off('exit', stop);
    run('remove');
  };
  process.on('exit', stop);
  const url = run('start');
  const read = (name) => readFileSync(join(folder, 'data', name), 'utf8');
  const pid = Number.parseInt(read('postmaster.pid'));
  return { url, version: read('PG_VERSION').trim(), cpuMs: () => familyCpuMs(pid), stop };
}

/** A relay to the server. It counts a round trip each time that a client writes after the server has. */
export async function countRoundTrips(url) {
  const target = new URL(url);
  let count = 0;
  const relay = createServer({ noDelay: true }, (client) => {
    const server = connect({ host: target.hostname, port: Number(target.port), noDelay: true });
    let isAnswered = true;
    client.on('data', () => {
      if (isAnswered) count++;
      isAnswered = false;
    });
    server.on('data', () => (isAnswered = true));
    client.on('error', () => server.destroy()).pipe(server);
    server.on('error', () => client.destroy()).pipe(client);
  });
  await once(relay.listen(0, '127.0.0.1').unref(), 'listening');
  const relayed = Object.assign(new URL(url), { port: relay.address().port });
  return { url: relayed.href, count: () => count, stop: () => relay.close() };
}
