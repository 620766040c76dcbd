import { setTimeout as sleep } from 'node:timers/promises';
import { conversation } from '../corpus.js';
import { openSqlite } from '../peers/sqlite.cjs';
import { chatOn, pathOf, startProcess, startTurnlog } from '../servers.js';
import { inParallel, median, spread, timed } from '../timing.js';

const clients = 64;
const messages = conversation(0).turns(500);

/** Answers a second, from 64 clients. */
async function rateOf(send, seconds) {
  let count = 0;
  const end = performance.now() + seconds * 1000;
  await inParallel(clients, clients, async () => {
    while (performance.now() < end) await send(count++);
  });
  return count / seconds;
}

export async function throughput({ scratch, store }) {
  const empty = await startProcess([pathOf('./peers/empty-route.js')]);
  const turnlog = await startTurnlog(store ?? scratch('throughput.db'));
  const bodyOf = (count) => ({ messages: [messages[Math.floor(count / 1000) % messages.length]] });
  const senders = [
    (count) => empty.call('POST', '/', bodyOf(count)),
    (count) => turnlog.call('POST', `/v1/conversations/chat-${count % 1000}/messages`, bodyOf(count)),
  ];
  const rates = senders.map(() => []);
  for (let round = 0; round < 4; round++) {
    for (const [index, send] of senders.entries()) {
      rates[index].push(await rateOf(send, 4));
      // Background work that one round leaves must not slow the other server's.
      await sleep(1500);
    }
  }
  const times = [];
  for (let calls = 0; calls < 1000; calls++) times.push(await timed(() => senders[0](calls)));
  await Promise.all([empty.stop(), turnlog.stop()]);
  const [emptyRate, appendRate] = rates.map((own) => median(own.slice(1)));
  return { emptyRate, appendRate, emptyRoute: spread(times) };
}

export async function bareCommit({ scratch }) {
  const database = openSqlite(scratch('commit.db'));
  database.exec('pragma journal_mode = wal; pragma synchronous = full; create table rows (value text)');
  const insert = database.prepare('insert into rows values (?)');
  const times = [];
  for (const { content } of messages) times.push(await timed(() => insert.run(content)));
  database.close();
  return spread(times);
}

/** Chat steps on 1,000 of 100,000 conversations, with the resident size taken every few seconds. */
export async function soak({ scratch, soakSeconds, stored }) {
  const server = await startTurnlog(scratch('soak.db'));
  await inParallel(stored, clients, (index) =>
    server.call('POST', `/v1/conversations/stored-${index}/messages`, { messages: messages.slice(0, 4) }),
  );
  const active = Array.from({ length: 1000 }, (_, index) =>
    chatOn(server, `stored-${index}`, { seed: index }),
  );
  await inParallel(active.length, 8, (index) => active[index].append(active[index].text.turns(150)));

  const sizes = [];
  const sampling = setInterval(() => sizes.push(server.residentMb()), (soakSeconds * 1000) / 120);
  let steps = 0;
  const end = performance.now() + soakSeconds * 1000;
  await inParallel(8, 8, async () => {
    while (performance.now() < end) {
      const chat = active[steps++ % active.length];
      await chat.append([chat.text.question()]);
      await chat.context();
      await chat.append([chat.text.answer()]);
    }
  });
  clearInterval(sampling);
  await server.stop();
  const quarter = (index) =>
    median(sizes.slice((sizes.length * index) / 4, (sizes.length * (index + 1)) / 4));
  return { peakMb: Math.max(...sizes), earlyMb: quarter(1), lateMb: quarter(3), steps };
}
