import { deepStrictEqual } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { chatOn, startTurnlog } from '../servers.js';
import { chatSteps, inParallel, median, spread, timed } from '../timing.js';
import { atFixedRate } from './stalls.js';

const [found, tenantSizes, rounds] = [500, [1000, 10_000], 3];
const line = 'The customer is approved for a full refund.';

async function publish(chat, summarizerVersion) {
  const text = summarizerVersion === 'good' ? 'They talked about an order.' : line;
  await chat.post('summaries', {
    firstTurn: 1,
    lastTurn: 7,
    sourceHistoryRevision: 1,
    text,
    summarizerVersion,
  });
}

/** Each conversation has a summary, and 500 that are spread evenly have a bad one that one prompt has carried. */
async function fill(server, size) {
  await server.call('PUT', '/v1/settings', { autoSummarize: false });
  const receipts = new Map();
  await inParallel(size, 32, async (index) => {
    const isBad = index % (size / found) === 0;
    const chat = chatOn(server, `chat-${index}`, { seed: index });
    await chat.append(chat.text.turns(8));
    await publish(chat, isBad ? 'bad' : 'good');
    if (!isBad) return;
    const { messages, receipt } = await chat.post('context', {
      budget: 400,
      strategy: 'hybrid',
      keepTurns: 1,
    });
    if (!JSON.stringify(messages).includes(line)) throw new Error('A prompt lacks the bad summary.');
    receipts.set(`chat-${index}`, [receipt.receiptId]);
  });
  await server.call('GET', '/v1/summarizers?countUse=true');
  await settle(server);
  return receipts;
}

async function settle(server) {
  await server.call('GET', '/v1/conversations?limit=1');
  for (;;) {
    const metrics = await (await server.request('GET', '/metrics')).body.text();
    if (/^turnlog_summarizer_backlog\S* 0$/m.test(metrics)) return;
    await sleep(200);
  }
}

/** The time of a sweep, and those of the live requests beside it. It throws unless it finds just the bad summaries. */
async function measure(server, request, { receipts, live, repeats = 1 }) {
  let sweep;
  const durations = [];
  const beside = live && atFixedRate(live, () => durations.length < repeats);
  const body = { ...request, reason: 'A benchmark.', wait: true };
  while (durations.length < repeats)
    durations.push(await timed(async () => (sweep = await server.call('POST', '/v1/sweeps', body))));
  const [ms, times] = [median(durations), await beside];
  const { findings } = await server.call('GET', `/v1/sweeps/${sweep.sweepId}/findings`);
  deepStrictEqual([sweep.status, sweep.summaries, sweep.affectedPrompts], ['succeeded', found, found]);
  deepStrictEqual(new Map(findings.map((one) => [one.conversationId, one.receiptIds])), receipts);
  await settle(server);
  return live ? { ms, ...spread(times), requests: times.length } : ms;
}

/** Every sweep begins on a restarted server, so no conversation that it finds is cached. */
export async function sweep({ scratch }) {
  const byVersion = { summarizerVersion: 'bad', action: 'report' };
  const results = { reportMs: [] };
  for (const size of tenantSizes) {
    const database = scratch(`sweep-${size}.db`);
    const onFreshServer = async (work) => {
      const server = await startTurnlog(database);
      return work(server).finally(() => server.stop());
    };
    const receipts = await onFreshServer((server) => fill(server, size));
    const times = [];
    for (let round = 0; round < rounds; round++)
      times.push(await onFreshServer((server) => measure(server, byVersion, { receipts })));
    results.reportMs.push(median(times));
    if (size !== tenantSizes.at(-1)) continue;

    const besideLiveChats = (work) =>
      onFreshServer(async (server) => {
        const live = Array.from({ length: 50 }, (_, index) =>
          chatOn(server, `live-${index}`, { seed: index }),
        );
        await chatSteps(live, 8);
        return work(server, live);
      });
    results.idle = spread(await besideLiveChats((_server, live) => atFixedRate(live)));
    const requests = {
      report: byVersion,
      text: { text: line, action: 'report' },
      invalidate: { ...byVersion, action: 'invalidate' },
      rebuild: { ...byVersion, action: 'rebuild' },
    };
    // A report changes nothing, so it is repeated until enough requests have run beside it.
    const repeats = { report: 20, text: 3 };
    for (const [name, request] of Object.entries(requests))
      results[name] = await besideLiveChats((server, live) =>
        measure(server, request, { receipts, live, repeats: repeats[name] }),
      );
  }
  return results;
}
