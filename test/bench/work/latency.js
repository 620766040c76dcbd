import { statSync } from 'node:fs';
import { chatOn, startTurnlog } from '../servers.js';
import { chatSteps, median, timed } from '../timing.js';

const idOf = (turns) => `chat-${turns}`;

/** One store with a summarized conversation of each length, for the measures below. */
export async function fillHistories({ database, lengths }) {
  const server = await startTurnlog(database);
  for (const turns of lengths) await chatOn(server, idOf(turns), { seed: turns }).fill(turns);
  await server.stop();
}

async function stepsOn({ database, steps }, lengths, { env, recall } = {}) {
  const server = await startTurnlog(database, env);
  // A server that has just started is still compiling its hot paths.
  const warm = chatOn(server, 'warm-up', { recall });
  await warm.fill(200);
  await chatSteps([warm], 600);
  const figures = await chatSteps(
    lengths.map((turns) => chatOn(server, idOf(turns), { seed: turns + performance.now(), recall })),
    steps,
  );
  await server.stop();
  return figures;
}

export const latency = (plan) => stepsOn(plan, plan.lengths);

export const uncached = async (plan) =>
  (await stepsOn(plan, [10_000], { env: { TURNLOG_TEXT_CACHE_BYTES: '0' } }))[0].context;

export const recall = async (plan) =>
  (await stepsOn(plan, plan.lengths.slice(-1), { recall: true }))[0].context;

export async function firstPrompt({ database, lengths }) {
  const times = [];
  for (let restarts = 0; restarts < 5; restarts++) {
    const server = await startTurnlog(database);
    times.push(await timed(() => chatOn(server, idOf(lengths.at(-1))).context()));
    await server.stop();
  }
  return median(times);
}

/** Leaves from all over the history, each with the roll-ups above it. */
export async function repair({ database, lengths }) {
  const server = await startTurnlog(database);
  const histories = [];
  for (const turns of [1000, lengths.at(-1)]) {
    const chat = chatOn(server, idOf(turns));
    const leaves = [];
    for (let page = { nextCursor: '0' }; page.nextCursor;) {
      page = await chat.get(`summaries?cursor=${page.nextCursor}`);
      leaves.push(...page.summaries.filter(({ level, lastTurn }) => level === 0 && lastTurn <= turns));
    }
    histories.push({ chat, leaves, times: [] });
  }
  for (let index = 0; index < 30; index++) {
    for (const { chat, leaves, times } of histories) {
      const { summaryId } = leaves[Math.floor((leaves.length * index) / 30)];
      times.push(
        await timed(() => chat.post(`summaries/${summaryId}/repair`, { reason: 'Benchmark.', wait: true })),
      );
    }
  }
  await server.stop();
  return histories.map(({ times }) => median(times.slice(5)));
}

/** Written a message at a time, with one recorded prompt for each turn. */
export async function bytesPerTurn({ scratch }) {
  const [database, turns] = [scratch('disk.db'), 5000];
  await (await startTurnlog(database)).stop();
  const emptyBytes = statSync(database).size;
  const server = await startTurnlog(database);
  const chat = chatOn(server, 'chat');
  for (let turn = 0; turn < turns; turn++) {
    await chat.post('context', { budget: 8000, append: { messages: [chat.text.question()] } });
    await chat.append([chat.text.answer()]);
  }
  await chat.post('compact', { wait: true });
  await server.stop();
  return (statSync(database).size - emptyBytes) / turns;
}
