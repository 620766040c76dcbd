import { type Benchmark, sampleOf, type SuiteRun } from './benchmark.js';
import type { DataName } from './data-files.js';
import type { BenchmarkName } from './names.js';
import { answers, locomo, longMemEval, passing, preferences, rules } from './question-benchmarks.js';
import { afterContinue, agent, airline, cache } from './replay-benchmarks.js';
import type { Row } from './rows.js';
import {
  userCache,
  userCacheShort,
  userLongMemEval,
  userPassing,
  userPassingLong,
  userUpdates,
} from './user-benchmarks.js';

const benchmarks: Record<BenchmarkName, Benchmark> = {
  longmemeval: longMemEval,
  locomo,
  answers,
  cache,
  rules,
  preferences,
  passing,
  agent,
  continue: afterContinue,
  airline,
  'user-longmemeval': userLongMemEval,
  'user-updates': userUpdates,
  'user-passing': userPassing,
  'user-passing-long': userPassingLong,
  'user-cache': userCache,
  'user-cache-short': userCacheShort,
};

export interface BenchmarkResult {
  readonly name: BenchmarkName;
  /** How many cases were measured. */
  readonly cases: number;
  /** How many of its file's cases it can use. */
  readonly available: number;
  readonly seconds: number;
  readonly rows: readonly Row[];
}

export function dataOf(name: BenchmarkName): DataName[] {
  const { data, filler = [] } = benchmarks[name];
  return [data, ...filler];
}

export async function runBenchmark(
  run: SuiteRun,
  name: BenchmarkName,
  limit?: number,
): Promise<BenchmarkResult> {
  const startedAt = Date.now();
  const benchmark = benchmarks[name];
  const onProgress = (status: string): void => run.onProgress(`${name}, ${status}`);
  onProgress('reading');
  const sample = await sampleOf(run.pathOf(benchmark.data), benchmark, limit);
  const rows = await benchmark.measure(
    { ...run, onProgress, promptFolder: run.promptFolder?.within(name) },
    sample,
  );
  const seconds = Math.round((Date.now() - startedAt) / 1000);
  return { name, cases: sample.cases.length, available: sample.available, seconds, rows };
}
