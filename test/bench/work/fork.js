import { chatOn, startTurnlog } from '../servers.js';
import { median, timed } from '../timing.js';

const [turns, rounds] = [10_000, 3];

/** Appending and summarizing 10,000 turns, which is how an app would copy them, and then forking them. */
export async function fork({ scratch }) {
  const server = await startTurnlog(scratch('fork.db'));
  const times = [[], []];
  // The first round warms the server up.
  for (let round = 0; round <= rounds; round++) {
    const [source, forkId] = [chatOn(server, `source-${round}`, { seed: round }), `fork-${round}`];
    const fillMs = await timed(() => source.fill(turns));
    const forkMs = await timed(async () => {
      const { lastTurn } = await source.post('fork', { forkId });
      if (lastTurn !== turns) throw new Error(`The fork has ${lastTurn} turns.`);
    });
    if (round > 0) [fillMs, forkMs].forEach((ms, index) => times[index].push(ms));
    // Indexing the fork must not run into the next measurement.
    await chatOn(server, forkId).post('compact', { wait: true });
  }
  await server.stop();
  return times.map(median);
}
