import { expect, it } from 'vitest';
import { Slots } from './slots.js';

function slotsWith(size: number, running: string[]) {
  const slots = new Slots(size);
  for (const tenant of running) slots.take(tenant);
  return slots;
}

it.each([
  ['gives a lone tenant every slot', [], ['a'], { a: 4 }],
  ['splits the slots evenly', [], ['a', 'b'], { a: 2, b: 2 }],
  ['gives a free slot to the tenant with the fewest', ['a', 'a', 'b'], ['a', 'b'], { b: 1 }],
  ['gives a tenant with none one beyond the full slots', ['a', 'a', 'a', 'a'], ['a', 'b'], { b: 1 }],
  ['gives no tenant a second one beyond them', ['a', 'a', 'a', 'a', 'b'], ['a', 'b'], {}],
  ['never runs more than twice the slots', ['a', 'a', 'a', 'a', 'b', 'c', 'd'], ['e', 'f'], { e: 1 }],
])('%s', (_, running, waiting, offers) => {
  expect(Object.fromEntries(slotsWith(4, running).offer(waiting))).toEqual(offers);
});

it('serves tenants round robin where there are more of them than slots', () => {
  const slots = slotsWith(1, ['hanging']);
  const served = [1, 2, 3, 4].flatMap(() => [...slots.offer(['c', 'a', 'b']).keys()]);
  expect(served).toEqual(['a', 'b', 'c', 'a']);
});

it('offers nothing without slots', () => {
  expect(new Slots(0).offer(['a']).size).toBe(0);
});
