import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { chatOn, pathOf, startTurnlog } from '../servers.js';
import { chatSteps, median, percentile } from '../timing.js';

const intervalMs = 10;
const windowMs = 5000;

/** Each request is timed from when it was due, so a stall counts for every request that it held up. */
export async function atFixedRate(chats, goesOn = (elapsedMs) => elapsedMs < windowMs) {
  const start = performance.now();
  const times = [];
  for (let index = 0; goesOn(index * intervalMs); index++) {
    const due = start + index * intervalMs;
    if (due > performance.now()) await sleep(due - performance.now());
    const from = Math.min(due, performance.now());
    const chat = chats[Math.floor(index / 2) % chats.length];
    const answer = index % 2 === 0 ? chat.append(chat.text.turns(1)) : chat.post('context', { budget: 1000 });
    times.push(answer.then(() => performance.now() - from));
  }
  return Promise.all(times);
}

/** The other client is a process of its own, so that making its large requests does not stall the measuring. */
export async function stalls({ scratch, runs }) {
  const server = await startTurnlog(scratch('stalls.db'));
  const chats = Array.from({ length: 50 }, (_, index) => chatOn(server, `small-${index}`, { seed: index }));
  await chatSteps(chats, 16);
  const kinds = ['idle', 'import', 'summarize', 'large'];
  const samples = Object.fromEntries(kinds.map((kind) => [kind, []]));
  for (let run = 0; run < runs; run++) {
    for (const kind of kinds) {
      const other = fork(pathOf('./work/other-client.js'), [server.url, kind, String(run)]);
      const exited = once(other, 'exit');
      await once(other, 'message');
      other.send('start');
      samples[kind].push(await atFixedRate(chats));
      other.send('stop');
      if ((await exited)[0] !== 0) throw new Error(`The client that should ${kind} failed.`);
    }
  }
  await server.stop();
  const figures = (own) => ({
    p99: median(own.map((times) => percentile(times, 0.99))),
    longest: Math.max(...own.flat()),
  });
  return Object.fromEntries(kinds.map((kind) => [kind, figures(samples[kind])]));
}
