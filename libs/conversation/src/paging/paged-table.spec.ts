import fc from 'fast-check';
import { expect, it } from 'vitest';
import { PagedTable } from './paged-table.js';

const tableOf = () => new PagedTable<number>(4, { weigh: (row) => row, bytesOf: () => 1000 });

it('sums the weights through any key, past gaps and replaced rows', () => {
  const property = fc.property(fc.array(fc.tuple(fc.nat(20), fc.nat(9))), fc.nat(30), (writes, last) => {
    const table = tableOf();
    for (const [key, row] of writes) table.set(key, row, 1);
    const wanted = [...new Map(writes)].reduce((sum, [key, row]) => (key <= last ? sum + row : sum), 0);
    expect(table.weightThrough(last)).toBe(wanted);
  });
  fc.assert(property, { seed: 8 });
});

it('counts the memory of a restored page once it is read', () => {
  const [table, restored] = [tableOf(), tableOf()];
  for (let key = 0; key < 12; key++) table.set(key, 1, 1);
  for (const [index, packed] of table.packSince(0)) restored.restore(index, packed, 1);
  const packedBytes = restored.estimatedBytes;
  expect(packedBytes).toBeLessThan(1000);
  restored.get(0);
  expect(restored.estimatedBytes - packedBytes).toBeGreaterThanOrEqual(4000);
});
