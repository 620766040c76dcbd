// What a chat step costs on PostgreSQL, with one instance and with three.
import { countRoundTrips, startPostgres } from '../support/postgres.js';
import { chatOn, startTurnlog } from '../support/servers.js';
import { stopAll } from '../support/systems.js';
import { alternate, inParallel, mapValues, mean, sum, timed } from '../support/timing.js';

const clients = 16;
const conversations = 48;

/** Instances with no routing: each call goes to one at random. */
async function startCluster(bench, url, size, env) {
  const instances = [];
  while (instances.length < size) instances.push(await startTurnlog(bench, url, env));
  const call = (...request) => instances[Math.floor(Math.random() * size)].call(...request);
  return {
    chats: Array.from({ length: conversations }, (_, index) =>
      chatOn({ call }, `chat-${index}`, bench.text.short(1000 * index)),
    ),
    settle: () => instances[0].settle(),
    cpuMs: () => sum(instances.map((instance) => instance.cpuMs())),
    stop: () => stopAll(instances),
  };
}

const stepThrough = (chats, steps) => inParallel(steps, clients, (step) => chats[step % chats.length].step());

/** Each cluster has a database server of its own, so that the other's polling is not counted for it. */
async function prepare(bench, size) {
  const database = startPostgres();
  const cluster = await startCluster(bench, database.url, size);
  const { chats } = cluster;
  await inParallel(chats.length, 4, (index) => chats[index].fill(bench.sizes.postgresTurns));
  // Every instance compiles its own hot paths.
  await stepThrough(chats, size * bench.sizes.warmUpSteps);
  await cluster.settle();
  return { database, cluster, size };
}

async function round({ database, cluster }, steps) {
  const before = [cluster.cpuMs(), database.cpuMs()];
  const ms = await timed(async () => {
    await stepThrough(cluster.chats, steps);
    await cluster.settle();
  });
  return {
    instancesMs: (cluster.cpuMs() - before[0]) / steps,
    databaseMs: (database.cpuMs() - before[1]) / steps,
    rate: (1000 * steps) / ms,
  };
}

/** The relay costs time, so round trips are counted apart, on new instances. */
async function roundTrips(bench, { database, size }, { hasBackground }) {
  const steps = bench.sizes.postgresSteps;
  const relay = await countRoundTrips(database.url);
  const cluster = await startCluster(bench, relay.url, size, hasBackground ? {} : { TURNLOG_WORKERS: '0' });
  const run = async (count) => {
    await stepThrough(cluster.chats, count);
    if (hasBackground) await cluster.settle();
  };
  // These steps fill the caches.
  await run(steps * size);
  const before = relay.count();
  await run(steps);
  const trips = (relay.count() - before) / steps;
  await cluster.stop();
  relay.stop();
  return trips;
}

export async function postgres(bench) {
  const setups = { one: await prepare(bench, 1), three: await prepare(bench, 3) };
  const { rounds, postgresSteps } = bench.sizes;
  const results = await alternate(
    mapValues(setups, (setup) => () => round(setup, postgresSteps)),
    rounds,
  );
  await stopAll(mapValues(setups, ({ cluster }) => cluster));
  const figures = { version: setups.one.database.version };
  for (const [name, setup] of Object.entries(setups)) {
    const means = mapValues(results[name][0], (_, field) => mean(results[name].map((own) => own[field])));
    const allTrips = await roundTrips(bench, setup, { hasBackground: true });
    const ownTrips = await roundTrips(bench, setup, { hasBackground: false });
    figures[name] = { ...means, allTrips, ownTrips };
    setup.database.stop();
  }
  return figures;
}
