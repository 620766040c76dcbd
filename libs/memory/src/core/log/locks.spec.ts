import { expect, it } from 'vitest';
import { Locks } from './locks.js';

it('runs the tasks of one key in order, past one that fails, and holds up no other key', async () => {
  const locks = new Locks();
  const ran: string[] = [];
  let fail = (_error: Error) => {};
  const first = locks.run(1, () => new Promise((_, reject) => (fail = reject)));
  const second = locks.run(1, async () => ran.push('second'));
  await locks.run(2, async () => ran.push('other'));
  fail(new Error('It failed.'));
  await expect(first).rejects.toThrow('It failed.');
  await Promise.all([second, locks.run(1, async () => ran.push('third'))]);
  expect(ran).toEqual(['other', 'second', 'third']);
});
