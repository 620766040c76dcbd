// The comparisons of a run. Each group has a function for each measure, from its figures and the sizes to its rows.
import { number } from './format.js';
import { anyFaster, aThird, bestOfMastra, faster, judge, noTarget, under, within } from './verdict.js';

const [soakLimitMb, proxyLimitMs] = [500, 10];
export const ways = { embedded: 'In process', http: 'Over HTTP' };

/** Medians of one way to run Turnlog against Mastra's, at one length. */
function againstMastra(figures, way, turns, work, name, target) {
  const medianOf = (byLength) => byLength[figures.lengths.indexOf(turns)][work].p50;
  const [ours, theirs] = [medianOf(figures[way]), bestOfMastra(figures, medianOf)];
  return judge(`${ways[way]}: ${name}, against Mastra`, ours, theirs, 'ms', target);
}

const contextOf = ({ budget }) => `context of ${number(budget)} tokens`;

function latencyRows(figures, { turns, lengths }) {
  const row = (way, work, name, target) => againstMastra(figures, way, turns, work, name, target);
  const steps = (way, times) => [
    row(way, 'twoCalls', 'chat step of two calls', faster(times)),
    row(way, 'threeCalls', 'chat step of three calls', faster(times)),
  ];
  const { http, emptyRoute, bareCommit } = figures;
  const flat = (work) =>
    judge(
      `Over HTTP: ${work} at ${number(lengths.at(-1))} turns, against ${number(lengths[0])}`,
      http.at(-1)[work].p50,
      http[0][work].p50,
      'ms',
      within(1.3),
    );
  return [
    row('embedded', 'context', contextOf(figures), faster(8)),
    row('embedded', 'append', 'append', faster(1)),
    ...steps('embedded', 4),
    row('http', 'context', contextOf(figures), faster(5)),
    ...steps('http', 3),
    judge(
      'Over HTTP: append, against the floor',
      http[lengths.indexOf(turns)].append.p50,
      emptyRoute.p50 + bareCommit.p50,
      'ms',
      within(2),
    ),
    flat('append'),
    flat('context'),
  ];
}

const stalled = (figures, kinds) =>
  Object.entries(kinds).map(([kind, name]) =>
    judge(
      `p99 of small requests beside ${name}, against idle`,
      figures[kind].p99,
      figures.idle.p99,
      'ms',
      within(3),
    ),
  );

export const stallKinds = ({ importedChats, largeMessageBytes, redactedTurns }) => ({
  import: `an import of ${number(importedChats)} conversations`,
  largeMessage: `a message of ${number(largeMessageBytes / 1e6)} MB`,
  redaction: `a redaction in ${number(redactedTurns)} turns`,
});

export const sweepKinds = {
  byVersion: "a sweep's report by version",
  byText: "a sweep's report by text",
  rebuild: 'sweeps that invalidate and rebuild',
};

export const stepCpuMs = ({ instancesMs, databaseMs }) => instancesMs + databaseMs;

export const main = {
  latency: latencyRows,
  largePrompt: (figures, { turns }) => [
    againstMastra(figures, 'embedded', turns, 'context', contextOf(figures), faster(15)),
  ],
  recall: (figures, { lengths }) =>
    Object.entries(ways).map(([way, name]) =>
      judge(
        `${name}: context with recall at ${number(lengths.at(-1))} turns, against Mastra's without`,
        figures[way][0].context.p50,
        bestOfMastra(figures, ([{ context }]) => context.p50),
        'ms',
        anyFaster,
      ),
    ),
  start: (figures, sizes) => [
    judge(
      'In process: from the start to the first prompt, against Mastra',
      figures.embedded.prompt,
      bestOfMastra(figures, ({ prompt }) => prompt),
      'ms',
      faster(1),
    ),
    judge(
      `The same at ${sizes.lengths.at(-1).toLocaleString('en')} turns, against ${sizes.turns.toLocaleString('en')}`,
      figures.longest.prompt,
      figures.embedded.prompt,
      'ms',
      noTarget,
    ),
    judge(
      'Server: from the start to ready, against an empty Nest app',
      figures.http.ready,
      figures.emptyApp.ready,
      'ms',
      within(2),
    ),
    judge(
      'Server: from the start to the first prompt, against ready',
      figures.http.prompt,
      figures.http.ready,
      'ms',
      noTarget,
    ),
  ],
  throughput: ({ appendRate, sustainedRate, emptyRate }) => [
    judge('Appends from 64 clients, against the empty route', appendRate, emptyRate, 'a second', aThird),
    judge('The same, until their background work has ended', sustainedRate, emptyRate, 'a second', noTarget),
  ],
  stalls: (figures, sizes) => stalled(figures, stallKinds(sizes)),
  sweep: (figures) => stalled(figures, sweepKinds),
  cycling: (figures) =>
    Object.entries(ways).map(([way, name]) =>
      judge(
        `${name}: chat steps over 5 times what the caches hold, against cached`,
        figures[`${way}Cycling`],
        figures[`${way}Cached`],
        'a second',
        aThird,
      ),
    ),
  postgres: ({ one, three }) => [
    judge(
      'PostgreSQL: CPU time of a chat step with three instances, against one',
      stepCpuMs(three),
      stepCpuMs(one),
      'ms',
      within(1.3),
    ),
  ],
  repair: ({ short, long }, { lengths }) => [
    judge(
      `Repair of a leaf at ${number(lengths.at(-1))} turns, against ${number(lengths[1])}`,
      long,
      short,
      'ms',
      within(3),
    ),
  ],
  disk: ({ turnlog, mastra }) => [
    judge('Disk for a turn, against Mastra', turnlog, mastra, 'bytes', within(3)),
  ],
  soak: ({ peakMb, quartersMb }) => [
    judge('Peak memory in the soak, against the limit', peakMb, soakLimitMb, 'MB', under),
    judge(
      "Memory in the soak's last quarter, against its second",
      quartersMb[3],
      quartersMb[1],
      'MB',
      within(1.1),
    ),
  ],
  proxy: ({ addedMs }) => [
    judge(
      'What the proxy adds before the first token, against the limit',
      addedMs,
      proxyLimitMs,
      'ms',
      under,
    ),
  ],
};

function inLongTurn(work, [short, long], { callCounts }, times) {
  const name = `${work}, in a turn of ${number(callCounts[1])} tool calls against ${number(callCounts[0])}`;
  return judge(name, long, short, 'ms', within(times));
}

export const longTurn = {
  longTurnStep: ({ onlyNew, whole, api }, sizes) => [
    inLongTurn('A proxy step that sends the new result', onlyNew, sizes, 1.5),
    inLongTurn('A proxy step that resends the whole turn', whole, sizes, 1.5),
    inLongTurn('Two appends and a context', api, sizes, 1.5),
  ],
  longTurnRedaction: (times, sizes) => [inLongTurn('Redacting a text in every result', times, sizes, 12)],
};

const ofLargeUser = (work, { few, many }, { userChats }, target) =>
  judge(`${work}, for a user with ${number(userChats)} conversations against 10`, many, few, 'ms', target);
const acrossUser = (work, { single, many }, { userChats }, target) =>
  judge(
    `${work}, across ${number(userChats)} conversations against one with the same text`,
    many,
    single,
    'ms',
    target,
  );

export const users = {
  userPrompt: ({ going, first }, sizes) => [
    ofLargeUser('A prompt in a going conversation', going, sizes, within(1.5)),
    ofLargeUser('The first prompt of a new conversation', first, sizes, within(1.5)),
  ],
  userRecall: (times, sizes) => [acrossUser('A prompt with a query', times, sizes, within(2))],
  userRestart: (times, sizes) => [
    ofLargeUser('The first prompt after a restart', times, sizes, noTarget),
    acrossUser(
      'The same with a query',
      { single: times.singleQuery, many: times.manyQuery },
      sizes,
      noTarget,
    ),
  ],
};

/** The rows of a group, for the measures that the run has. */
export const rowsOf = (group, { figures, setup }) =>
  Object.entries(group).flatMap(([name, rows]) => (figures[name] ? rows(figures[name], setup.sizes) : []));
