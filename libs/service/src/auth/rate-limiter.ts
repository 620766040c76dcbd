import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { TurnlogError } from '#contracts';
import { Ports } from '#memory';
import { AccessRules } from './access-rules.js';
import type { KeyHolder } from './authenticator.js';

const minuteMs = 60_000;
/** Only an authenticated caller gets a bucket. Beyond this, the longest idle key loses its own and starts full again. */
const maxBuckets = 100_000;

/** A token bucket for each key, on this instance. It holds a minute's calls and refills evenly. */
@Injectable()
export class RateLimiter {
  private readonly buckets = new LRUCache<string, { calls: number; at: number }>({
    // With `max`, the memory for all of them would be allocated at once.
    maxSize: maxBuckets,
    sizeCalculation: () => 1,
  });

  constructor(
    private readonly rules: AccessRules,
    private readonly ports: Ports,
  ) {}

  take({ actor, requestsPerMinute: limit = this.rules.requestsPerMinute }: KeyHolder): void {
    if (limit === 0) return;
    const at = this.ports.clock.now();
    const before = this.buckets.get(actor) ?? { calls: limit, at };
    const calls = Math.min(limit, before.calls + (Math.max(0, at - before.at) * limit) / minuteMs);
    // Saved on a refusal too, or a bucket emptied under a clock that was ahead would not refill until that time.
    this.buckets.set(actor, { calls: calls < 1 ? calls : calls - 1, at });
    if (calls < 1) {
      const retryAfterMs = Math.ceil(((1 - calls) * minuteMs) / limit);
      const detail = `This key may make ${limit} calls a minute. Try again in ${retryAfterMs} ms.`;
      throw new TurnlogError('rate_limited', detail, { retryAfterMs });
    }
  }
}
