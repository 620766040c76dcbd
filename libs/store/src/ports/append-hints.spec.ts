import { setImmediate as nextTick } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { AppendHints } from './append-hints.js';

it('wakes the listeners of the streams that grew, and those of all streams, once each', async () => {
  const hints = new AppendHints();
  const woken: (number | undefined)[] = [];
  for (const streamId of [2, 4, 6, undefined]) hints.listen(() => woken.push(streamId), streamId);
  for (const streamId of [2, 2, 6, 8]) hints.notify(streamId);
  await nextTick();
  expect(woken.splice(0)).toEqual([2, undefined, 6]);

  hints.notify();
  await nextTick();
  expect(woken).toEqual([2, 4, 6, undefined]);
});
