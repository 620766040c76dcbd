// What a chat step costs on PostgreSQL, with one instance and with three.
import { countRoundTrips, startPostgres } from '../support/postgres.js';
import { chatOn, startTurnlog } from '../support/servers.js';
import { stopAll } from '../support/systems.js';
import { alternate, inParallel, mapValues, mean, percentile, sum, timed } from '../support/timing.js';

const clients = 16;
const conversations = 48;

/** Instances with no routing: each call goes to one at random. */
async function startCluster(bench, url, size) {
  const instances = [];
  while (instances.length < size) instances.push(await startTurnlog(bench, url));
  const call = (...request) => instances[Math.floor(Math.random() * size)].call(...request);
  return {
    chats: (name) =>
      Array.from({ length: conversations }, (_, index) =>
        chatOn({ call }, `${name}-${index}`, bench.text.short(1000 * index)),
      ),
    settle: () => instances[0].settle(),
    cpuMs: () => sum(instances.map((instance) => instance.cpuMs())),
    stop: () => stopAll(instances),
  };
}

async function filledChats(bench, cluster, name) {
  const chats = cluster.chats(name);
  await inParallel(chats.length, 4, (index) => chats[index].fill(bench.sizes.postgresTurns));
  return chats;
}

const stepThrough = (chats, steps) => inParallel(steps, clients, (step) => chats[step % chats.length].step());

/** Each cluster has a database server of its own, so that the other's polling is not counted for it. */
async function prepare(bench, size) {
  const database = startPostgres();
  const cluster = await startCluster(bench, database.url, size);
  // Every instance compiles its own hot paths.
  await stepThrough(await filledChats(bench, cluster, 'warm-up'), size * bench.sizes.warmUpSteps);
  const chats = await filledChats(bench, cluster, 'chat');
  await cluster.settle();
  return { database, cluster, chats, size };
}

async function round({ database, cluster, chats }, steps) {
  const before = [cluster.cpuMs(), database.cpuMs()];
  const ms = await timed(async () => {
    await stepThrough(chats, steps);
    await cluster.settle();
  });
  return {
    instancesMs: (cluster.cpuMs() - before[0]) / steps,
    databaseMs: (database.cpuMs() - before[1]) / steps,
    rate: (1000 * steps) / ms,
  };
}

/** The relay costs time, so round trips are counted apart, on new instances. */
async function roundTrips(bench, { database, size }) {
  const steps = bench.sizes.postgresSteps;
  const relay = await countRoundTrips(database.url);
  const cluster = await startCluster(bench, relay.url, size);
  const chats = cluster.chats('chat');
  const counted = async (work) => {
    const before = relay.count();
    await work();
    return relay.count() - before;
  };
  await stepThrough(chats, steps);
  await cluster.settle();
  const all = await counted(() => stepThrough(chats, steps).then(cluster.settle));
  const alone = [];
  while (alone.length < 50) alone.push(await counted(() => chats[0].step()));
  await cluster.stop();
  relay.stop();
  // Background work falls into many of these steps. The lower quartile is of steps that had none.
  return { allTrips: all / steps, ownTrips: percentile(alone, 0.25) };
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
    figures[name] = { ...means, ...(await roundTrips(bench, setup)) };
    setup.database.stop();
  }
  return figures;
}
