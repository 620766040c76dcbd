import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { chart } from './chart.js';
import { report, seriesOf } from './report.js';

const here = import.meta.dirname;
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { full: { type: 'boolean' }, chart: { type: 'string' }, store: { type: 'string' } },
});
if (!existsSync(join(here, 'node_modules')))
  execFileSync('npm', ['ci', '--no-audit', '--no-fund'], { cwd: here, stdio: ['ignore', 2, 2] });

const { budget } = await import('./servers.js');
const history = await import('./work/latency.js');
const load = await import('./work/load.js');
const { longTurnRedaction, longTurnStep } = await import('./work/long-turn.js');
const users = await import('./work/user-memory.js');
const { fork } = await import('./work/fork.js');
const { sweep } = await import('./work/sweep.js');
const { stalls } = await import('./work/stalls.js');

const folder = mkdtempSync(join(tmpdir(), 'turnlog-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));
const scratch = (name) => join(folder, name);
const plan = {
  scratch,
  budget,
  store: options.store,
  database: scratch('histories.db'),
  steps: 200,
  ...(options.full
    ? { lengths: [300, 1000, 10_000, 100_000], runs: 5, stored: 100_000, soakSeconds: 600 }
    : { lengths: [300, 1000, 10_000], runs: 1, stored: 10_000, soakSeconds: 60 }),
};

/** For measures that share a store, which the first of them fills. */
function sharing(fill) {
  let filled;
  return (measure) => async () => {
    await (filled ??= fill(plan));
    return measure(plan);
  };
}
const onHistories = sharing(history.fillHistories);
const onUsers = sharing(users.fillUsers);

function peer(name, node, more) {
  const request = JSON.stringify({ ...plan, database: scratch(`${name}.db`), ...more });
  return JSON.parse(
    execFileSync(node, [join(here, 'peers', `${name}.js`), request], {
      stdio: ['ignore', 'pipe', 2],
    }).toString(),
  );
}

const measures = {
  latency: onHistories(history.latency),
  mastra: () => peer('mastra', join(here, 'node_modules/node/bin/node'), { steps: 100 }),
  langchain: () =>
    peer('langchain', process.execPath, { lengths: plan.lengths.filter((turns) => turns <= 10_000) }),
  uncached: onHistories(history.uncached),
  recall: onHistories(history.recall),
  firstPrompt: onHistories(history.firstPrompt),
  repair: onHistories(history.repair),
  proxy: onHistories(async () => (await import('./work/proxy.js')).proxy(plan)),
  longTurnStep: () => longTurnStep(plan),
  longTurnRedaction: () => longTurnRedaction(plan),
  userPrompt: onUsers(users.userPrompt),
  userRecall: onUsers(users.userRecall),
  userRestart: onUsers(users.userRestart),
  fork: () => fork(plan),
  commit: () => load.bareCommit(plan),
  throughput: () => load.throughput(plan),
  disk: () => history.bytesPerTurn(plan),
  sweep: () => sweep(plan),
  stalls: () => stalls(plan),
  soak: () => load.soak(plan),
};

const byDefault = Object.keys(measures).filter(
  (name) => options.full || !['sweep', 'stalls', 'soak'].includes(name),
);
const names = positionals.length > 0 ? positionals : byDefault;
const unknown = names.find((name) => !Object.hasOwn(measures, name));
if (unknown) {
  console.error(`There is no measure "${unknown}". Choose from: ${Object.keys(measures).join(', ')}.`);
  process.exit(2);
}

const results = {};
for (const name of names) {
  const start = performance.now();
  results[name] = await measures[name]();
  console.error(
    `${name} (${Math.round((performance.now() - start) / 1000)} s): ${JSON.stringify(results[name], (_, value) => (typeof value === 'number' ? Number(value.toPrecision(3)) : value))}`,
  );
}
console.log(
  `\n${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}\n\n${report(results, plan.lengths)}`,
);
if (options.chart) {
  const series = seriesOf(results)
    .slice(0, 6)
    .map(([name, figures]) => ({ name, times: figures.map(({ p50 }) => p50) }));
  writeFileSync(options.chart, chart(plan.lengths, series));
}
