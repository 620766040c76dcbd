import { setTimeout as sleep } from 'node:timers/promises';
import { chatOn } from './servers.js';
import { spareText } from './stores.js';
import { alternate, mapValues, median, spread, timed } from './timing.js';

const intervalMs = 10;
const smallPrompt = { budget: 1000 };

/**
 * Sends appends and small prompts at a fixed rate for as long as `work` runs. Each is timed from when it was due, so a
 * stall counts for every request that it held up.
 */
async function beside(chats, work) {
  let isOver = false;
  const requests = [];
  const send = async () => {
    const start = performance.now();
    for (let index = 0; !isOver; index++) {
      const due = start + index * intervalMs;
      if (due > performance.now()) await sleep(due - performance.now());
      const from = Math.min(due, performance.now());
      if (index % 2 === 0) chats.push(chats.shift());
      const answer =
        index % 2 === 0 ? chats[0].append(chats[0].text.turns(1)) : chats[0].context(smallPrompt);
      requests.push(
        answer.then(
          () => performance.now() - from,
          (error) => error,
        ),
      );
    }
  };
  const [workMs] = await Promise.all([timed(work).finally(() => (isOver = true)), send()]);
  const times = await Promise.all(requests);
  const failure = times.find((time) => time instanceof Error);
  if (failure) throw failure;
  return { workMs, times };
}

/**
 * The latency of small requests beside each kind of large work, and beside none, in alternating rounds. A kind is a
 * function that prepares one piece of work, and gives the function that does it. It is repeated until enough requests
 * have run beside it.
 */
export async function latencyBeside(bench, server, kinds) {
  const { stallRounds, smallRequests, warmUpSteps } = bench.sizes;
  const chats = Array.from({ length: 50 }, (_, index) =>
    chatOn(server, `small-${index}`, spareText(bench, 200 * index)),
  );
  for (let step = 0; step < Math.max(chats.length, warmUpSteps); step++)
    await chats[step % chats.length].step(smallPrompt);

  const perRound = smallRequests / stallRounds;
  const idle = () => () => sleep(perRound * intervalMs);
  const roundOf = (prepare) => async () => {
    const runs = [];
    while (runs.flatMap(({ times }) => times).length < perRound) {
      const work = await prepare();
      await server.settle();
      runs.push(await beside(chats, work));
    }
    return runs;
  };
  const rounds = await alternate(mapValues({ idle, ...kinds }, roundOf), stallRounds, 0);
  return mapValues(rounds, (own) => {
    const times = own.flat().flatMap((run) => run.times);
    return {
      ...spread(times),
      longest: Math.max(...times),
      workMs: median(own.flat().map((run) => run.workMs)),
    };
  });
}
