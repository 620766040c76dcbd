import { usageError } from '../terminal/exit.js';
import { note, report } from '../terminal/output.js';
import type { EvalOptions } from './options.js';
import type { SuiteRun } from './suite/benchmark.js';
import { dataFile } from './suite/data-files.js';
import { describeBriefly, describeSuite, meetsGoal } from './suite/describe-suite.js';
import { benchmarkNames } from './suite/names.js';
import { type BenchmarkResult, dataOf, runBenchmark } from './suite/suite.js';
import { withRun } from './with-run.js';

export async function runSuite(folders: readonly string[], options: EvalOptions): Promise<void> {
  const { only, limit, concurrency, strategy: [strategy = 'hybrid', another] = [] } = options;
  if (another) throw usageError('--suite measures one --strategy at a time.');
  const names = benchmarkNames.filter((name) => only?.includes(name) ?? true);
  // A file that is missing must stop the run now, and not after minutes.
  for (const data of names.flatMap(dataOf)) dataFile(folders, data);

  const embedder = options.url === undefined ? process.env.TURNLOG_EMBEDDER?.trim() || 'none' : undefined;
  const results = await withRun(options, async (run) => {
    const suiteRun: SuiteRun = {
      ...run,
      pathOf: (name) => dataFile(folders, name),
      setupOf: (budget, query) => ({ strategy, budget, query: query === 'query' }),
      hasEmbedder: embedder !== undefined && embedder !== 'none',
      concurrency,
    };
    const done: BenchmarkResult[] = [];
    for (const name of names) {
      const result = await runBenchmark(suiteRun, name, limit);
      done.push(result);
      // The table comes only at the end, which is minutes away.
      if (done.length < names.length) note(describeBriefly(result));
    }
    return done;
  });

  const benchmarks = results.map(({ rows, ...result }) => ({
    ...result,
    rows: rows.map((row) => ({
      ...row,
      met: meetsGoal(row),
      misses: options.misses ? row.misses : undefined,
    })),
  }));
  report(options, { embedder, benchmarks }, () => describeSuite(results, options));
}
