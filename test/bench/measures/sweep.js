import { deepStrictEqual } from 'node:assert';
import { chatOn, startTurnlog } from '../support/servers.js';
import { latencyBeside } from '../support/small-requests.js';
import { copyOf, throughServer } from '../support/stores.js';
import { inParallel } from '../support/timing.js';

/** Conversation number N has a summary of version N modulo this. So one sweep finds one in twenty, evenly spread. */
const versions = 20;
const lineOf = (version) => `The customer is approved for a refund of kind ${version}.`;

/** Each conversation has one summary, which one prompt has carried. */
function fill(bench) {
  return throughServer(bench, async (server) => {
    await server.call('PUT', '/v1/settings', { autoSummarize: false });
    await inParallel(bench.sizes.sweptChats, 32, async (index) => {
      const [chat, version] = [
        chatOn(server, `chat-${index}`, bench.text.short(8 * index)),
        index % versions,
      ];
      await chat.append(chat.text.turns(8));
      const summary = { text: lineOf(version), summarizerVersion: `v${version}` };
      await chat.post('summaries', { firstTurn: 1, lastTurn: 7, sourceHistoryRevision: 1, ...summary });
      const { messages } = await chat.context({ strategy: 'hybrid', keepTurns: 1 });
      if (!JSON.stringify(messages).includes(summary.text)) throw new Error('A prompt lacks the summary.');
    });
    // This waits for the reports.
    await server.call('GET', '/v1/summarizers?countUse=true');
  });
}

export async function sweep(bench) {
  const server = await startTurnlog(bench, await copyOf(bench, 'sweep', fill(bench)));
  const found = bench.sizes.sweptChats / versions;
  const done = [];

  async function run(version, request) {
    const answer = await server.call('POST', '/v1/sweeps', {
      ...request,
      reason: 'A benchmark.',
      wait: true,
    });
    deepStrictEqual([answer.status, answer.summaries, answer.affectedPrompts], ['succeeded', found, found]);
    done.push({ version, sweepId: answer.sweepId });
  }
  const byVersion = (version, action) => run(version, { summarizerVersion: `v${version}`, action });

  // Reports leave version 0 as it is. Each rebuild uses up another version.
  let rebuilt = 0;
  const figures = await latencyBeside(bench, server, {
    byVersion: () => () => byVersion(0, 'report'),
    byText: () => () => run(0, { text: lineOf(0), action: 'report' }),
    rebuild: () => async () => {
      await byVersion(++rebuilt, 'invalidate');
      await byVersion(rebuilt, 'rebuild');
    },
  });

  for (const { version, sweepId } of done) {
    const { findings } = await server.call('GET', `/v1/sweeps/${sweepId}/findings`);
    const expected = Array.from({ length: found }, (_, index) => `chat-${version + index * versions}`);
    deepStrictEqual(new Set(findings.map(({ conversationId }) => conversationId)), new Set(expected));
  }
  await server.stop();
  return { ...figures, found };
}
