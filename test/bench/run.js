import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Command } from 'commander';
import { reportOf, writeDocs } from './report/write.js';
import { full, smoke } from './sizes.js';
import { installPeers, installTurnlog, root } from './support/install.js';
import { killAll } from './support/processes.js';
import { describeSetup } from './support/setup.js';
import { loadText } from './support/text.js';

installPeers();
const { measures } = await import('./measures/index.js');

const program = new Command('npm run bench --')
  .argument('[measures...]', `by default all: ${Object.keys(measures).join(', ')}`)
  .option('--write', 'write a whole run at full size into the docs and the README')
  .option('--smoke', 'use small sizes, to check that the measures work')
  .option(
    '--resume <file>',
    'go on with saved results: run the named measures, or else those that are missing',
  )
  .option('--render <file>', 'report saved results, and measure nothing')
  .option('--stores <folder>', 'keep the filled stores here, for later runs')
  .option(
    '--data <folder>',
    'the real chat text; without it, the text is seeded',
    join(root, '../shared/data'),
  )
  .option('--checkout <folder>', 'measure the build of another checkout', root)
  .option('--profiles <folder>', 'write a CPU profile of each process')
  .parse();
const options = program.opts();
const unknown = program.args.find((name) => !Object.hasOwn(measures, name));
if (unknown)
  program.error(`There is no measure "${unknown}". Choose from: ${Object.keys(measures).join(', ')}.`);
if (options.write && options.smoke) program.error('The docs take only a run at full size.');

const read = (file) => JSON.parse(readFileSync(file, 'utf8'));
const missingFrom = ({ figures }) => Object.keys(measures).filter((name) => !figures[name]);

/** What every measure is given. */
function prepare(folder) {
  const text = loadText(options.data);
  const size = options.smoke ? 'smoke' : 'full';
  return {
    text,
    sizes: { full, smoke }[size],
    install: installTurnlog(resolve(options.checkout), folder),
    stores: resolve(options.stores ?? folder, `${size}-${text.about.kind}`),
    profiles: options.profiles && resolve(options.profiles),
    scratch: (name) => join(folder, 'scratch', name),
    newFolder: () => mkdtempSync(join(folder, 'scratch', 'store-')),
  };
}

/** Saves the results after each measure. One that fails is reported, and the others still run. */
async function run() {
  const folder = mkdtempSync(join(tmpdir(), 'turnlog-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
  const bench = prepare(folder);
  const setup = describeSetup(bench);
  const file = options.resume ?? `${folder}.json`;
  const results = options.resume
    ? read(file)
    : { setup, date: new Date().toISOString().slice(0, 10), figures: {} };
  if (!isDeepStrictEqual(results.setup, setup))
    program.error(`${file} is of another build, size, text or machine.`);
  console.error(`The text is ${setup.text.kind}. Results are saved in ${file}.`);

  const failed = [];
  for (const name of program.args.length > 0 ? program.args : missingFrom(results)) {
    const start = performance.now();
    mkdirSync(bench.scratch(''));
    delete results.figures[name];
    try {
      results.figures[name] = await measures[name](bench);
      console.error(`${name}: ${Math.round((performance.now() - start) / 1000)} s`);
    } catch (error) {
      console.error(`${name} FAILED:`, error);
      failed.push(name);
      killAll();
    }
    writeFileSync(`${file}.partial`, JSON.stringify(results, undefined, 2));
    renameSync(`${file}.partial`, file);
    rmSync(bench.scratch(''), { recursive: true, maxRetries: 5 });
  }
  return { results, failed };
}

const { results, failed } = options.render ? { results: read(options.render), failed: [] } : await run();
console.log(await reportOf(results));
if (failed.length > 0) program.error(`FAILED: ${failed.join(', ')}. Use --resume to run these again.`);
if (options.write) {
  if (!isDeepStrictEqual(results.setup.sizes, full)) program.error('The docs take only a run at full size.');
  if (missingFrom(results).length > 0) program.error(`The run lacks ${missingFrom(results).join(', ')}.`);
  await writeDocs(results, root);
}
