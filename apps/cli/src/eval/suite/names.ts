/** The benchmarks of the suite, in the order in which they run. */
export const benchmarkNames = [
  'longmemeval',
  'locomo',
  'answers',
  'cache',
  'rules',
  'preferences',
  'passing',
  'agent',
  'continue',
  'airline',
] as const;

export type BenchmarkName = (typeof benchmarkNames)[number];
