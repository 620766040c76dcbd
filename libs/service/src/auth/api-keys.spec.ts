import { expect, it, vi } from 'vitest';
import { ApiKeys } from './api-keys.js';

const secretOf = (id: number) => `tl_${id.toString(16).padStart(16, '0')}_${'0'.repeat(48)}`;

it('reads a key once for many calls, and forgets it when the cache is full', async () => {
  vi.spyOn(performance, 'now').mockReturnValue(1);
  let reads = 0;
  const keys = new ApiKeys({ get: async () => void (reads += 1) } as never);
  for (let call = 0; call < 100; call++) await keys.identify(secretOf(0));
  expect(reads).toBe(1);

  for (let id = 1; id <= 11_000; id++) await keys.identify(secretOf(id));
  reads = 0;
  await keys.identify(secretOf(11_000));
  await keys.identify(secretOf(0));
  expect(reads).toBe(1);
});
