import { expect, it } from 'vitest';
import { RateLimiter } from './rate-limiter.js';

it('keeps the buckets of the 100,000 keys that called last, and no more', () => {
  const limiter = new RateLimiter({ requestsPerMinute: 1 } as never, { clock: { now: () => 0 } } as never);
  const callAs = (key: number) => limiter.take({ tenant: 'default', actor: `key_${key}`, scopes: [] });
  for (let key = 0; key <= 100_000; key++) callAs(key);
  expect(() => callAs(1)).toThrow('may make 1 calls a minute');
  expect(() => callAs(0)).not.toThrow();
});
