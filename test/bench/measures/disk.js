import { statSync } from 'node:fs';
import { smallBudget } from '../support/servers.js';
import { emptyStore, spareText } from '../support/stores.js';
import { startEmbedded, startMastra } from '../support/systems.js';
import { nextTurns } from '../support/steps.js';

/** How much a store grows for each turn that is written a message at a time. Turnlog also records a prompt for each. */
export async function disk(bench) {
  const turns = bench.sizes.diskTurns;

  async function bytesPerTurn(start, write) {
    const database = emptyStore(bench);
    await (await start(database)).stop();
    const emptyBytes = statSync(database).size;
    const system = await start(database);
    await write(system, spareText(bench));
    await system.stop();
    return (statSync(database).size - emptyBytes) / turns;
  }

  return {
    turnlog: await bytesPerTurn(
      (database) => startEmbedded(bench, database),
      async (system, text) => {
        // A real chat leaves time for summaries, which make the receipts larger.
        for (let done = 0; done < turns; done += 25) {
          await system.steps(nextTurns('chat', text, 25), { budget: smallBudget });
          await system.settle();
        }
      },
    ),
    mastra: await bytesPerTurn(
      (database) => startMastra(bench, database, { maxTokens: smallBudget }),
      async (system, text) => {
        await system.call('create', 'chat');
        for (const message of text.turns(turns)) await system.append('chat', [message]);
      },
    ),
  };
}
