// Chat steps that cycle over more conversations than the caches hold.
import { smallBudget } from '../support/servers.js';
import { nextTurns } from '../support/steps.js';
import { histories } from '../support/stores.js';
import { startEmbedded, startOverHttp, stopAll } from '../support/systems.js';
import { alternate, mapValues, sum, timed } from '../support/timing.js';

const overflow = 5;
const ampleSizes = { cacheBytes: 2 ** 30, textCacheBytes: 2 ** 30 + 1 };
/** The caches that must overflow, each by the setting and the share of it that give its bound. */
const watched = {
  states: { setting: 'cacheBytes', share: 1 / 2 },
  prompts: { setting: 'textCacheBytes', share: 3 / 4 },
  text: { setting: 'textCacheBytes', share: 1 },
};
const maxAttempts = 5;
/** Entries differ in size, so each attempt aims a little low. */
const margin = 0.95;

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

/** What the watched caches hold after a few cycles, in a process that is not timed. */
async function observe(bench, history, sizes) {
  const system = await startEmbedded(bench, await history.turnlog(), sizes);
  const cycle = cycleOn(system, history);
  await cycle();
  await cycle();
  await system.call('watchCaches');
  await cycle();
  const caches = await system.call('caches');
  await system.stop();
  return mapValues(watched, ({ setting, share }, name) => {
    const cache = caches.find(({ maxBytes }) => Math.abs(maxBytes - share * sizes[setting]) < 1);
    if (!cache) throw new Error(`No cache in use has the bound of the cache of ${name}.`);
    return cache;
  });
}

/** Lowers the settings until each watched cache holds at most a fifth of the entries that it would like to. */
async function shrink(bench, history, ample) {
  let [sizes, held] = [ampleSizes, ample];
  for (let attempt = 0; attempt < maxAttempts; attempt++) {
    const next = { ...sizes };
    for (const [name, { setting, share }] of Object.entries(watched)) {
      const excess = held[name].entries / (ample[name].entries / overflow);
      const bytes = (margin * held[name].bytes) / share / excess;
      if (excess > 1) next[setting] = Math.min(next[setting], Math.floor(bytes));
    }
    [sizes, held] = [next, await observe(bench, history, next)];
    if (Object.keys(watched).every((name) => overflow * held[name].entries <= ample[name].entries))
      return { smallSizes: sizes, small: held };
  }
  throw new Error(`The caches do not overflow ${overflow} times: ${JSON.stringify(held)}`);
}

/**
 * Filling five times the default caches would take too long. So the conversations are first put in caches that hold them
 * all, and the caches are then made smaller.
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
  const { smallSizes, small } = await shrink(bench, history, ample);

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
