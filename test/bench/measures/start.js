import { chatOn, smallBudget, startEmptyRoute, startTurnlog } from '../support/servers.js';
import { allLengths, mainLength } from '../support/stores.js';
import { startEmbedded, startMastra } from '../support/systems.js';
import { alternate, mapValues, median } from '../support/timing.js';
import { mastraLimits } from './latency.js';

/** From starting a process to its first answers. Every start has a new copy of the store. */
export async function start(bench) {
  const history = mainLength(bench);
  const [chat] = history.chats;

  /** `answers` names the calls to make, in order. Gives the time from the start to the end of each. */
  const timeStart = (store, startProcess, answers) => async () => {
    const database = await store();
    const startedAt = performance.now();
    const running = await startProcess(database);
    const times = {};
    for (const [name, ask] of Object.entries(answers)) {
      await ask(running);
      times[name] = performance.now() - startedAt;
    }
    await running.stop();
    return times;
  };
  const longest = allLengths(bench);
  const firstPromptOf = ({ id }) => ({
    async prompt(system) {
      const messages = await system.context(id, { budget: smallBudget });
      if (JSON.stringify(messages).length < smallBudget) throw new Error('The first prompt is nearly empty.');
    },
  });
  const inProcess = firstPromptOf(chat);
  const cases = {
    longest: timeStart(
      longest.turnlog,
      (database) => startEmbedded(bench, database),
      firstPromptOf(longest.chats.at(-1)),
    ),
    embedded: timeStart(history.turnlog, (database) => startEmbedded(bench, database), inProcess),
    ...mapValues(mastraLimits(history, chat, smallBudget), (limit) =>
      timeStart(history.mastra, (database) => startMastra(bench, database, limit), inProcess),
    ),
    http: timeStart(history.turnlog, (database) => startTurnlog(bench, database), {
      ready: (server) => server.call('GET', '/health/ready'),
      prompt: (server) => chatOn(server, chat.id).context(),
    }),
    emptyApp: timeStart(
      () => undefined,
      () => startEmptyRoute(bench),
      {
        ready: (server) => server.call('POST', '/', {}),
      },
    ),
  };
  return mapValues(await alternate(cases, bench.sizes.starts), (runs) =>
    mapValues(runs[0], (_, answer) => median(runs.map((times) => times[answer]))),
  );
}
