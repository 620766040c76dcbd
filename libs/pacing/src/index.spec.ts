import { setImmediate as nextTick } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { endOfTick, giveWay, skipStep } from './index.js';

it('lets one step go in each tick of the event loop, and the jobs alternate', async () => {
  const seen: string[] = [];
  const job = async (name: string, pause: () => Promise<void>, steps: number) => {
    for (let step = 0; step < steps; step++) await pause().then(() => seen.push(name));
  };
  await Promise.all([job('a', giveWay, 2), job('b', giveWay, 2), job('.', nextTick, 4)]);
  expect(seen.join('')).toBe('a.b.a.b.');
});

it('finishes short work ahead of a step that was waiting before it', async () => {
  const seen: string[] = [];
  const answer = async () => {
    await endOfTick();
    for (let hops = 0; hops < 10; hops++) await Promise.resolve();
    seen.push('answer');
  };
  await Promise.all([giveWay().then(() => seen.push('step')), answer()]);
  expect(seen).toEqual(['answer', 'step']);
});

it('skips the step of a tick that asks for it, but not for ever', async () => {
  const ticksBeforeStep = async (skips: number) => {
    let hasStepped = false;
    void giveWay().then(() => (hasStepped = true));
    for (let ticks = 0; ; ticks++) {
      if (ticks < skips) skipStep();
      await nextTick();
      if (hasStepped) return ticks;
    }
  };
  expect([await ticksBeforeStep(0), await ticksBeforeStep(3), await ticksBeforeStep(1000)]).toEqual([
    0, 3, 32,
  ]);
});
