import { setImmediate as nextTick } from 'node:timers/promises';
import { expect, it, onTestFinished, vi } from 'vitest';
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

it('skips steps on request, for no longer than the last step took', async () => {
  let now = performance.now() + 1000;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  /** Each tick takes a millisecond. */
  const skipsAfterStep = async (stepMs: number, requests: number) => {
    await giveWay().then(() => (now += stepMs));
    await nextTick();
    let hasStepped = false;
    void giveWay().then(() => (hasStepped = true));
    for (let ticks = 0; ; ticks++, now++) {
      if (ticks < requests) skipStep();
      await nextTick();
      if (hasStepped) return ticks;
    }
  };
  expect(await skipsAfterStep(20, 0)).toBe(0);
  expect(await skipsAfterStep(20, 3)).toBe(3);
  expect(await skipsAfterStep(20, Infinity)).toBe(20);
  expect(await skipsAfterStep(0, Infinity)).toBe(0);
});
