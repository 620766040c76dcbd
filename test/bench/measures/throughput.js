import { startEmptyRoute, startTurnlog } from '../support/servers.js';
import { emptyStore } from '../support/stores.js';
import { stopAll } from '../support/systems.js';
import { alternate, inParallel, median } from '../support/timing.js';

const clients = 64;
const conversations = 1000;

/** Appends a second from 64 clients, and the same requests to an empty route. */
export async function throughput(bench) {
  const empty = await startEmptyRoute(bench);
  const turnlog = await startTurnlog(bench, emptyStore(bench));

  function roundOn(server, pathOf) {
    const texts = Array.from({ length: conversations }, (_, index) => bench.text.short(150 * index));
    let count = 0;
    const send = (number) => {
      const [index, isQuestion] = [number % conversations, Math.floor(number / conversations) % 2 === 0];
      const message = isQuestion ? texts[index].question() : texts[index].answer();
      return server.call('POST', pathOf(index), { messages: [message] });
    };
    return async () => {
      const [start, before] = [performance.now(), count];
      const rate = () => (1000 * (count - before)) / (performance.now() - start);
      await inParallel(clients, clients, async () => {
        while (performance.now() < start + bench.sizes.loadMs) await send(count++);
      });
      const underLoad = rate();
      await server.settle?.();
      return { underLoad, withBackground: rate() };
    };
  }

  const rounds = await alternate(
    {
      empty: roundOn(empty, () => '/'),
      turnlog: roundOn(turnlog, (index) => `/v1/conversations/chat-${index}/messages`),
    },
    bench.sizes.rounds,
    2,
  );
  await stopAll([empty, turnlog]);
  return {
    emptyRate: median(rounds.empty.map(({ underLoad }) => underLoad)),
    appendRate: median(rounds.turnlog.map(({ underLoad }) => underLoad)),
    sustainedRate: median(rounds.turnlog.map(({ withBackground }) => withBackground)),
  };
}
