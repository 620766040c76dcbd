import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { giveWay } from './give-way.js';

it('lets one step go in each turn of the event loop, and the jobs take turns', async () => {
  const seen: string[] = [];
  const job = async (name: string, pause: () => Promise<void>, steps: number) => {
    for (let step = 0; step < steps; step++) await pause().then(() => seen.push(name));
  };
  await Promise.all([job('a', giveWay, 2), job('b', giveWay, 2), job('.', nextTurn, 4)]);
  expect(seen.join('')).toBe('a.b.a.b.');
});
