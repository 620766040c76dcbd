import type { DailyUsage } from '../api/types.js';

export type Counts = Omit<DailyUsage, 'day' | 'model'>;
export type DayCounts = Counts & { readonly day: string };

const dayMs = 24 * 60 * 60 * 1000;

const noCounts: Counts = {
  summarizerCalls: 0,
  summarizerInputTokens: 0,
  summarizerOutputTokens: 0,
  summarizerFailures: 0,
  prompts: 0,
  promptTokensSent: 0,
  promptTokensSaved: 0,
};
const countNames = Object.keys(noCounts) as (keyof Counts)[];

function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

/** The last `count` UTC days, oldest first. */
export function lastDays(count: number, now: number): string[] {
  return Array.from({ length: count }, (_, index) => dayOf(now - (count - 1 - index) * dayMs));
}

export function totalOf(rows: readonly Counts[]): Counts {
  const total = { ...noCounts };
  for (const row of rows) for (const name of countNames) total[name] += row[name];
  return total;
}

function totalsBy<Key>(rows: readonly DailyUsage[], keyOf: (row: DailyUsage) => Key): Map<Key, Counts> {
  const totals = new Map<Key, Counts>();
  for (const row of rows) totals.set(keyOf(row), totalOf([totals.get(keyOf(row)) ?? noCounts, row]));
  return totals;
}

/** Each of the days, with zeros where nothing happened, and any later day that the server's clock has reached. */
export function byDay(rows: readonly DailyUsage[], days: readonly string[]): DayCounts[] {
  const totals = totalsBy(rows, ({ day }) => day);
  return [...new Set([...days, ...totals.keys()])].map((day) => ({ day, ...(totals.get(day) ?? noCounts) }));
}

/** The model with the most tokens first. */
export function byModel(rows: readonly DailyUsage[]): (Counts & { model: string | undefined })[] {
  const tokensOf = (counts: Counts): number =>
    counts.summarizerInputTokens + counts.summarizerOutputTokens + counts.promptTokensSent;
  const totals = totalsBy(rows, ({ model }) => model);
  return Array.from(totals, ([model, counts]) => ({ model, ...counts })).sort(
    (a, b) => tokensOf(b) - tokensOf(a),
  );
}
