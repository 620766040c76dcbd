// The parts of the docs that a run writes. Each gives nothing if the run lacks its measures.
import { ms, number, percent, table } from './format.js';
import { longTurn, main, rowsOf, stallKinds, stepCpuMs, sweepKinds, users, ways } from './targets.js';
import { bestOfMastra } from './verdict.js';

const systems = {
  embedded: 'Turnlog in process',
  http: 'Turnlog over HTTP',
  mastraTokens: 'Mastra by tokens',
  mastraCount: 'Mastra by count',
};

const three = ({ p50, mean, p99 }) => [p50, mean, p99].map(number).join(' / ');

function setupLine({ setup: { machine, node, peers, text }, date }) {
  const versions = Object.entries(peers).map(([name, version]) => `${name} ${version}`);
  const about =
    text.kind === 'real'
      ? `real: ${number(text.turns)} turns, with ${number(text.questions)} different questions`
      : 'seeded';
  return `Measured on ${date}, on ${machine}, shared by the clients and all servers.\nNode ${node}; ${versions.join(', ')}.\nThe text was ${about}.`;
}

const targetsTable = (group) => (results) => {
  const rows = rowsOf(group, results).map(({ work, measured, ratio, target, result }) => [
    work,
    measured,
    number(ratio),
    target,
    result,
  ]);
  return rows.length > 0 && table([['Work', 'Measured', 'Ratio', 'Target', 'Result'], ...rows]);
};

function comparisonTable(figures, turns, more = '') {
  const index = figures.lengths.indexOf(turns);
  const caption = `**A budget of ${number(figures.budget)} tokens, at ${number(turns)} turns of ${number(Math.round(figures.turnTokens))} tokens${more}**`;
  const rows = Object.entries(systems).map(([system, name]) => {
    const { append, context, twoCalls, threeCalls, cpuMs, tokens } = figures[system][index];
    return [name, ...[context, append, twoCalls, threeCalls].map(three), number(cpuMs), number(tokens)];
  });
  const heading = [
    'Median / mean / p99 in ms',
    'Context',
    'Append',
    'Step of two calls',
    'Step of three calls',
    'CPU for a step',
    'Tokens in a prompt',
  ];
  return `${caption}\n\n${table([heading, ...rows])}`;
}

function comparisons({ figures: { latency, largePrompt, recall }, setup: { sizes } }) {
  return [
    latency && comparisonTable(latency, sizes.turns),
    latency &&
      `The floor is ${three(latency.emptyRoute)} ms for an empty Nest route, and ${three(latency.bareCommit)} ms for a bare SQLite commit.`,
    largePrompt && comparisonTable(largePrompt, sizes.turns),
    recall && comparisonTable(recall, sizes.lengths.at(-1), ', with recall for Turnlog'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

const longMessages = ({ figures, setup: { sizes } }) =>
  [figures.longMessages, figures.longMessagesLargePrompt]
    .filter(Boolean)
    .map((own) => comparisonTable(own, sizes.wholeTurns))
    .join('\n\n');

/** Medians by the length of the history. */
export function seriesOf({ latency, langchain }) {
  const ofWork = (work) => [
    ...Object.keys(ways).map((way) => ({
      name: `${systems[way]}, ${work}`,
      times: latency[way].map((own) => own[work].p50),
    })),
    {
      name: `Mastra, ${work}`,
      times: latency.lengths.map((_, index) => bestOfMastra(latency, (own) => own[index][work].p50)),
    },
  ];
  const ofLangchain = (name, work) => ({ name, times: langchain.map((own) => own[work].p50) });
  return [
    ...ofWork('context'),
    ...ofWork('append'),
    ...(langchain
      ? [ofLangchain('LangChain trimMessages', 'trim'), ofLangchain('LangGraph, append', 'append')]
      : []),
  ];
}

function byLength({ figures }) {
  if (!figures.latency) return undefined;
  const { lengths } = figures.latency;
  const rows = seriesOf(figures).map(({ name, times }) => [
    name,
    ...lengths.map((_, index) => (index < times.length ? number(times[index]) : 'not run')),
  ]);
  return table([['Median in ms, by turns', ...lengths.map(number)], ...rows]);
}

function besideTable(figures, kinds) {
  const rows = Object.entries({ idle: 'nothing', ...kinds }).map(([kind, name]) => {
    const { workMs, longest, count } = figures[kind];
    return [
      name,
      kind === 'idle' ? '' : ms(workMs),
      three(figures[kind]),
      ms(longest),
      count.toLocaleString('en'),
    ];
  });
  return table([
    ['Small requests beside', 'Which takes', 'Median / mean / p99 in ms', 'Longest', 'Requests'],
    ...rows,
  ]);
}

function sweeps({ figures: { sweep }, setup: { sizes } }) {
  if (!sweep) return undefined;
  return `Each sweep finds ${number(sweep.found)} of ${number(sizes.sweptChats)} conversations.\n\n${besideTable(sweep, sweepKinds)}`;
}

function cycling({ figures, setup: { sizes } }) {
  if (!figures.cycling) return undefined;
  const { ample, small } = figures.cycling;
  const megabytes = (bytes) => `${number(bytes / 2 ** 20)} MiB`;
  const rows = Object.entries({ states: 'States', prompts: 'Last prompts', text: 'Text' }).map(
    ([cache, name]) => [
      name,
      `${number(ample[cache].entries)} in ${megabytes(ample[cache].bytes)}`,
      `${number(small[cache].entries)} in ${megabytes(small[cache].maxBytes)}`,
      `${percent(small[cache].misses / small[cache].count)} against ${percent(ample[cache].misses / ample[cache].count)}`,
    ],
  );
  const heading = [
    'Cache',
    `Entries for ${number(sizes.cycledChats)} conversations of ${number(sizes.cycledTurns)} turns`,
    'Entries in the smaller cache',
    'Look-ups that miss',
  ];
  return table([heading, ...rows]);
}

function soak({ figures, setup: { sizes } }) {
  if (!figures.soak) return undefined;
  const { steps, quartersMb } = figures.soak;
  return `The soak stores ${number(sizes.storedChats)} conversations, and makes ${number(steps)} chat steps on ${number(sizes.activeChats)} of them in ${sizes.soakSeconds} seconds.\nThe median resident size in each quarter of that time is ${quartersMb.map(number).join(', ')} MB.`;
}

function postgres({ figures, setup, date }) {
  if (!figures.postgres) return undefined;
  const { version, one, three: several } = figures.postgres;
  const row = (name, valueOf) => [name, number(valueOf(one)), number(valueOf(several))];
  const rows = [
    ['For each chat step', 'One instance', 'Three instances'],
    row('CPU time of the instances, in ms', (own) => own.instancesMs),
    row('CPU time of PostgreSQL, in ms', (own) => own.databaseMs),
    row('Round trips, without background work', (own) => own.ownTrips),
    row('Round trips, with background work and its polling', (own) => own.allTrips),
    row('Steps a second', (own) => own.rate),
  ];
  return `${table(rows)}\n\nMeasured on ${date}, with PostgreSQL ${version} and Node ${setup.node}. All processes shared ${setup.machine}.`;
}

function estimate({ figures: { disk, postgres: cluster } }) {
  if (!disk || !cluster) return undefined;
  const [turns, peakRate] = [2e9, 1200];
  const cores = (cpuMs) => Math.ceil((peakRate * cpuMs) / 1000);
  return table([
    ['Need', 'Estimate', 'From'],
    [
      'Disk',
      `${Math.round((turns * disk.turnlog) / 1e12)} TB, before replicas and backups`,
      '2 billion turns at the [size measured on SQLite](benchmarks.md#targets)',
    ],
    [
      'Rows',
      'Over 6 billion events, and a key for each that has text',
      'Two messages and a receipt for each turn',
    ],
    ['Load', `230 chat steps a second, and ${number(peakRate)} at the peak`, '20 million turns a day'],
    [
      'Cores',
      `${cores(stepCpuMs(cluster.three))} at the peak, of which ${cores(cluster.three.databaseMs)} for the database`,
      'The [CPU time of a step](#the-cost-of-a-step) with three instances',
    ],
  ]);
}

/** For the README. It has no figure that the benchmarks' page lacks. */
function headline(results) {
  const { latency, largePrompt, start, disk, soak: memory } = results.figures;
  if (!(latency && largePrompt && start && disk && memory)) return undefined;
  const { turns } = results.setup.sizes;
  const row = (name, figures, figureOf) => [
    name,
    ...[figureOf(figures.embedded), figureOf(figures.http), bestOfMastra(figures, figureOf)].map(ms),
  ];
  const medianRow = (name, figures, work) =>
    row(name, figures, (own) => own[figures.lengths.indexOf(turns)][work].p50);
  const judged = [main, longTurn, users]
    .flatMap((group) => rowsOf(group, results))
    .filter(({ result }) => result);
  const met = judged.filter(({ result }) => result === 'met');
  const rows = [
    [`Median at ${number(turns)} turns`, 'Turnlog in process', 'Turnlog over HTTP', 'Mastra in process'],
    ...[latency, largePrompt].map((figures) =>
      medianRow(`A prompt of ${number(figures.budget)} tokens`, figures, 'context'),
    ),
    medianRow('An append', latency, 'append'),
    medianRow('A chat step, as in the program above', latency, 'twoCalls'),
    row("From a process's start to its first prompt", start, ({ prompt }) => prompt),
  ];
  return `${table(rows)}\n\nA turn takes ${number(disk.turnlog)} bytes of disk, and ${number(disk.mastra)} bytes in Mastra. A busy server peaks at ${number(memory.peakMb)} MB.\nThe [benchmarks](docs/benchmarks.md#targets) give the method, and ${judged.length} targets, of which ${met.length} are met.`;
}

/** By page, and by the name in the section's markers. */
export const sections = {
  'docs/benchmarks.md': {
    setup: setupLine,
    targets: targetsTable(main),
    comparisons,
    'long-messages': longMessages,
    'by-length': byLength,
    stalls: ({ figures, setup }) => figures.stalls && besideTable(figures.stalls, stallKinds(setup.sizes)),
    sweeps,
    cycling,
    soak,
    'long-turn': targetsTable(longTurn),
    users: targetsTable(users),
    fork: ({ figures: { fork }, setup }) =>
      fork && `A fork of ${number(setup.sizes.turns)} turns, with their summaries, takes ${ms(fork.ms)}.`,
  },
  'docs/scaling.md': { postgres, estimate },
  'README.md': { headline },
};
