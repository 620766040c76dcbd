import { parseArgs } from 'node:util';
import { simulate } from './simulate.js';

const usage = `usage: npm run simulate -- [--seeds N | --seconds N] [--from SEED] [--keep-going] [--counts]
       npm run simulate -- --replay SEED`;

function refuse(problem: string): never {
  console.error(`${problem}\n${usage}`);
  process.exit(2);
}

function readOptions() {
  const [number, flag] = [{ type: 'string' }, { type: 'boolean' }] as const;
  const options = {
    seeds: number,
    seconds: number,
    from: number,
    replay: number,
    'keep-going': flag,
    counts: flag,
  };
  try {
    return parseArgs({ options }).values;
  } catch (error) {
    return refuse((error as Error).message);
  }
}

const options = readOptions();
const [seeds, seconds, from, replay] = (['seeds', 'seconds', 'from', 'replay'] as const).map((name) => {
  const text = options[name];
  if (text !== undefined && !/^\d{1,9}$/.test(text)) refuse(`--${name} takes a whole number.`);
  return text === undefined ? undefined : Number(text);
});

const first = replay ?? from ?? 1;
const end = first + (replay === undefined ? (seeds ?? (seconds === undefined ? 1000 : Infinity)) : 1);
const startedAt = performance.now();
const elapsedSeconds = () => (performance.now() - startedAt) / 1000;
const totals = new Map<string, number>();
let [seed, failed] = [first, 0];

while (seed < end && elapsedSeconds() < (seconds ?? Infinity) && (failed === 0 || options['keep-going'])) {
  const { error, counts } = await simulate(seed, replay === undefined ? undefined : console.log);
  for (const [what, count] of counts) totals.set(what, (totals.get(what) ?? 0) + count);
  if (error) {
    failed++;
    console.log(
      `Seed ${seed} fails:`,
      replay === undefined && error instanceof Error ? error.message : error,
    );
  }
  if ((++seed - first) % 1000 === 0 && seed < end) console.log(`${seed - first} seeds so far`);
}

if (options.counts) for (const what of [...totals.keys()].sort()) console.log(`${totals.get(what)}\t${what}`);
console.log(`${seed - first - failed} of ${seed - first} seeds passed in ${elapsedSeconds().toFixed(0)} s.`);
if (failed > 0 && replay === undefined)
  console.log('To see each step of one: npm run simulate -- --replay SEED');
process.exitCode = failed > 0 ? 1 : 0;
