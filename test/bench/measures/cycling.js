// Chat steps that cycle over more conversations than the caches hold.
import { smallBudget } from '../support/servers.js';
import { nextTurns } from '../support/steps.js';
import { histories } from '../support/stores.js';
import { startEmbedded, startOverHttp, stopAll } from '../support/systems.js';
import { alternate, mapValues, sum, timed } from '../support/timing.js';

const overflow = 5;
const minCacheBytes = 2 ** 20;
const ampleSizes = { cacheBytes: 2 ** 30, textCacheBytes: 2 ** 30 + 1 };
/** The share of `cacheBytes` that conversations' states get. */
const statesShare = 1 / 2;

/** Each call makes one step in every conversation. The order shifts, so each gets steps of two calls and of three. */
function cycleOn(system, history) {
  const chats = history.chats.map((chat) => ({ id: chat.id, text: history.next(chat) }));
  return () => {
    chats.push(chats.shift());
    const turns = chats.flatMap(({ id, text }) => nextTurns(id, text, 1));
    return timed(async () => {
      await system.steps(turns, { budget: smallBudget });
      await system.settle();
    });
  };
}

/** What the caches of states and of text hold after a few cycles, in a process that is not timed. */
async function observe(bench, history, sizes) {
  const system = await startEmbedded(bench, await history.turnlog(), sizes);
  const cycle = cycleOn(system, history);
  await cycle();
  await cycle();
  await system.call('watchCaches');
  await cycle();
  const caches = await system.call('caches');
  await system.stop();
  const withBound = (maxBytes) => {
    const [cache] = caches.filter((one) => one.maxBytes === maxBytes).toSorted((a, b) => b.count - a.count);
    if (!cache) throw new Error(`No cache in use has the bound of ${maxBytes} bytes.`);
    return cache;
  };
  return {
    states: withBound(Math.ceil(statesShare * sizes.cacheBytes)),
    text: withBound(sizes.textCacheBytes),
  };
}

/**
 * Filling five times the default caches would take too long. So the conversations are weighed in caches that hold them
 * all, and the caches are then set to a fifth of that.
 */
export async function cycling(bench) {
  const { cycledChats, cycledTurns, rounds, warmUpSteps } = bench.sizes;
  const chats = Array.from({ length: cycledChats }, (_, index) => ({
    id: `chat-${index}`,
    turns: cycledTurns,
    start: index * (cycledTurns + 50),
  }));
  const history = histories(bench, 'cycling', chats);
  const ample = await observe(bench, history, ampleSizes);
  const smallSizes = {
    cacheBytes: Math.floor(ample.states.bytes / statesShare / overflow),
    textCacheBytes: Math.floor(ample.text.bytes / overflow),
  };
  if (smallSizes.cacheBytes < minCacheBytes)
    throw new Error(`The states take only ${ample.states.bytes} bytes. Cycle over more conversations.`);
  const small = await observe(bench, history, smallSizes);
  for (const name of ['states', 'text']) {
    if (small[name].entries > ample[name].entries / 2)
      throw new Error(`The cache of ${name} does not overflow.`);
  }

  const variablesOf = ({ cacheBytes, textCacheBytes }) => ({
    TURNLOG_CACHE_BYTES: String(cacheBytes),
    TURNLOG_TEXT_CACHE_BYTES: String(textCacheBytes),
  });
  const systems = {
    embeddedCached: await startEmbedded(bench, await history.turnlog(), ampleSizes),
    embeddedCycling: await startEmbedded(bench, await history.turnlog(), smallSizes),
    httpCached: await startOverHttp(bench, await history.turnlog(), variablesOf(ampleSizes)),
    httpCycling: await startOverHttp(bench, await history.turnlog(), variablesOf(smallSizes)),
  };
  const cycles = mapValues(systems, (system) => cycleOn(system, history));
  const times = await alternate(cycles, Math.ceil(rounds / 2), Math.ceil(warmUpSteps / cycledChats / 2));
  await stopAll(systems);
  return { ample, small, ...mapValues(times, (own) => (1000 * cycledChats * own.length) / sum(own)) };
}
