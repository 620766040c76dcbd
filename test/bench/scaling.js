// Throughput for each store and number of instances. It starts a PostgreSQL server of its own.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { conversation } from './corpus.js';
import { budget, pathOf, startTurnlog } from './servers.js';
import { inParallel, median } from './timing.js';

const clients = 32;
const conversations = 256;
const [warmUpSeconds, rounds, roundSeconds] = [3, 3, 2];
const messages = conversation(0).turns(500);

const [files, server] = ['files', 'postgres'].map((name) => mkdtempSync(join(tmpdir(), `turnlog-${name}-`)));
// The figures are for commits that reach the disk.
process.env.POSTGRES_FSYNC = 'on';
const postgres = (command) => execFileSync(pathOf('../../.ci/postgres'), [command, server]).toString().trim();
process.on('exit', () => {
  postgres('remove');
  rmSync(files, { recursive: true, force: true });
});
process.on('SIGINT', () => process.exit(130));
const serverUrl = postgres('start');

async function onPostgres(statement, url = serverUrl) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(statement).finally(() => client.end())).rows;
}

async function newDatabase(name) {
  await onPostgres(`create database ${name}`);
  return new URL(name, serverUrl).href;
}

/** Completions a second: the median of the rounds after the warm-up. */
async function rateOf(work) {
  let count = 0;
  const rates = [];
  for (const seconds of [warmUpSeconds, ...Array(rounds).fill(roundSeconds)]) {
    const [start, before] = [performance.now(), count];
    await inParallel(clients, clients, async () => {
      while (performance.now() < start + 1000 * seconds) await work(count++);
    });
    rates.push((1000 * (count - before)) / (performance.now() - start));
  }
  return Math.round(median(rates.slice(1)));
}

async function measure(store, database, instances) {
  const servers = await Promise.all(Array.from({ length: instances }, () => startTurnlog(database)));
  // No routing: each call goes to the next instance.
  let calls = 0;
  const post = (id, route, body) =>
    servers[calls++ % instances].call('POST', `/v1/conversations/${id}/${route}`, body);
  const append = (id, number) => post(id, 'messages', { messages: [messages[number % messages.length]] });
  const roundOf = (count) => Math.floor(count / conversations);

  const many = await rateOf((count) => append(`many-${count % conversations}`, roundOf(count)));
  const steps = await rateOf(async (count) => {
    const id = `many-${count % conversations}`;
    await append(id, 2 * roundOf(count));
    await post(id, 'context', { budget });
    await append(id, 2 * roundOf(count) + 1);
  });
  const one = await rateOf((count) => append('one', count));
  await Promise.all(servers.map((running) => running.stop()));
  console.log(`| ${store} | ${instances} | ${many} | ${one} | ${steps} |`);
}

/** All tables and indexes, over the messages that they hold. */
async function bytesPerMessage(database) {
  const sizes = `
    select (select sum(pg_total_relation_size(relid)) from pg_stat_user_tables) / count(*) as stored,
      avg(length(sealed)) as sealed
    from events where type = 'MessageAppended'`;
  const [{ stored, sealed }] = await onPostgres(sizes, database);
  return `${Math.round(stored)} bytes stored for each message of ${Math.round(sealed)} sealed bytes`;
}

const [{ server_version: version }] = await onPostgres('show server_version');
console.log(
  `${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}, PostgreSQL ${version}\n`,
);
console.log(
  '| Store | Instances | Appends/s, many conversations | Appends/s, one conversation | Chat steps/s |',
);
console.log('| --- | --- | --- | --- | --- |');
await measure('SQLite', join(files, 'turnlog.db'), 1);
let database;
for (const instances of [1, 2, 3]) {
  database = await newDatabase(`scaling_${instances}`);
  await measure('PostgreSQL', database, instances);
}
console.log(`\nPostgreSQL: ${await bytesPerMessage(database)}`);
