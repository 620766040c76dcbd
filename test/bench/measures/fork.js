import { chatOn, startTurnlog } from '../support/servers.js';
import { mainLength } from '../support/stores.js';
import { alternate, median, timed } from '../support/timing.js';

/** The time to fork a long conversation with its summaries. */
export async function fork(bench) {
  const history = mainLength(bench);
  const [{ id, turns }] = history.chats;
  const server = await startTurnlog(bench, await history.turnlog());
  const forkOnce = async (round) => {
    await server.settle();
    return timed(async () => {
      const { lastTurn } = await chatOn(server, id).post('fork', { forkId: `fork${round}` });
      if (lastTurn !== turns) throw new Error(`The fork has ${lastTurn} turns.`);
    });
  };
  const { times } = await alternate({ times: forkOnce }, bench.sizes.fewRounds);
  await server.stop();
  return { ms: median(times) };
}
