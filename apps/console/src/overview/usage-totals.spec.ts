import { expect, it } from 'vitest';
import { byDay, byModel, lastDays, totalOf } from './usage-totals.js';

const row = (day: string, model: string | undefined, promptTokensSent: number) => ({
  ...totalOf([]),
  day,
  model,
  promptTokensSent,
});
const rows = [row('2028-02-28', 'a', 1), row('2028-02-28', undefined, 20), row('2028-03-02', 'a', 4)];

it("fills quiet UTC days with zeros, and keeps a day that is ahead of the browser's clock", () => {
  const days = lastDays(3, Date.parse('2028-03-01T23:30:00Z'));
  expect(byDay(rows, days).map(({ day, promptTokensSent }) => [day, promptTokensSent])).toEqual([
    ['2028-02-28', 21],
    ['2028-02-29', 0],
    ['2028-03-01', 0],
    ['2028-03-02', 4],
  ]);
});

it('adds up each model, the largest first', () => {
  expect(byModel(rows).map(({ model, promptTokensSent }) => [model, promptTokensSent])).toEqual([
    [undefined, 20],
    ['a', 5],
  ]);
});
