import { chatOn, startTurnlog } from '../support/servers.js';
import { allLengths } from '../support/stores.js';
import { alternate, mapValues, median, timed } from '../support/timing.js';

const [warmUps, repairs] = [5, 25];

/** Repairs leaves from all over a short history and the longest, each with the roll-ups above it. */
export async function repair(bench) {
  const history = allLengths(bench);
  const server = await startTurnlog(bench, await history.turnlog());

  async function repairsOf({ id }) {
    const chat = chatOn(server, id);
    const leaves = [];
    for (let page = { nextCursor: '0' }; page.nextCursor;) {
      page = await chat.get(`summaries?cursor=${page.nextCursor}`);
      leaves.push(...page.summaries.filter(({ level }) => level === 0));
    }
    return (round) => {
      const { summaryId } = leaves[Math.floor((leaves.length * (warmUps + round)) / (warmUps + repairs))];
      return timed(async () => {
        const { status } = await chat.post(`summaries/${summaryId}/repair`, {
          reason: 'Benchmark.',
          wait: true,
        });
        if (status !== 'succeeded') throw new Error(`A repair is ${status}.`);
      });
    };
  }

  const cases = { short: await repairsOf(history.chats[1]), long: await repairsOf(history.chats.at(-1)) };
  const times = await alternate(cases, repairs, warmUps);
  await server.stop();
  return mapValues(times, median);
}
