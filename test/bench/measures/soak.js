import { setTimeout as sleep } from 'node:timers/promises';
import { chatOn, startTurnlog } from '../support/servers.js';
import { emptyStore } from '../support/stores.js';
import { inParallel, median } from '../support/timing.js';

const clients = 8;
const activeTurns = 150;
const samples = 120;

/** One server stores many conversations, and then runs chat steps on some. Its peak includes the storing. */
export async function soak(bench) {
  const { storedChats, activeChats, soakSeconds } = bench.sizes;
  const server = await startTurnlog(bench, emptyStore(bench));
  const chatAt = (index) => chatOn(server, `stored-${index}`, bench.text.short(200 * index));
  const text = bench.text.short(0);
  await inParallel(storedChats, 64, (index) => chatAt(index).append(text.turns(2)));
  const active = Array.from({ length: activeChats }, (_, index) => chatAt(index));
  await inParallel(active.length, clients, (index) =>
    active[index].append(active[index].text.turns(activeTurns)),
  );

  const sizes = [];
  const sample = async () => {
    while (sizes.length < samples) {
      await sleep((soakSeconds * 1000) / samples);
      sizes.push(server.residentMb());
    }
  };
  let steps = 0;
  const chatOnAndOn = async () => {
    while (sizes.length < samples) await active[steps++ % active.length].step();
  };
  await Promise.all([sample(), inParallel(clients, clients, chatOnAndOn)]);
  const peakMb = server.peakMb();
  await server.stop();
  const quartersMb = [0, 1, 2, 3].map((index) =>
    median(sizes.slice((samples * index) / 4, (samples * (index + 1)) / 4)),
  );
  return { peakMb, quartersMb, steps };
}
