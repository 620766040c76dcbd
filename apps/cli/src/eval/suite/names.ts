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
  'user-longmemeval',
  'user-updates',
  'user-passing',
  'user-passing-long',
  'user-cache',
  'user-cache-short',
] as const;

export type BenchmarkName = (typeof benchmarkNames)[number];
