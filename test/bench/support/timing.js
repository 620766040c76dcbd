export const sum = (values) => values.reduce((total, value) => total + value, 0);

export const mean = (values) => sum(values) / values.length;

export function percentile(values, share) {
  if (values.length === 0) throw new Error('There are no samples.');
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export const median = (values) => percentile(values, 0.5);

export const spread = (values) => ({
  p50: median(values),
  mean: mean(values),
  p99: percentile(values, 0.99),
  count: values.length,
});

export const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value, name)]));

/** Milliseconds. */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Runs `work` for each number below `count`, so many at a time. */
export async function inParallel(count, width, work) {
  let next = 0;
  const lane = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: width }, lane));
}

/**
 * Runs each of the named cases once in every round, so that drift in the machine's speed reaches all alike. Gives the
 * list of each case's results. The rounds that warm up have negative numbers, and their results are dropped.
 */
export async function alternate(cases, rounds, warmUpRounds = 1) {
  const results = mapValues(cases, () => []);
  for (let round = -warmUpRounds; round < rounds; round++) {
    for (const [name, run] of Object.entries(cases)) {
      const result = await run(round);
      if (round >= 0) results[name].push(result);
    }
  }
  return results;
}
