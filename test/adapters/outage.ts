import { afterAll, afterEach, beforeAll, beforeEach } from 'vitest';
import { Fallback, type FallbackOptions, type FallbackPrompt, type LostMessages, Turnlog } from '#client';
import type { useAdapterWorld } from './fixtures.js';
import { type Fault, Gateway } from './gateway.js';

/** A gateway before the world's server, and a new `Fallback` for each test. It writes its queue only when asked to. */
export function useOutages(world: ReturnType<typeof useAdapterWorld>) {
  const outage = {
    gateway: undefined as unknown as Gateway,
    fallback: undefined as unknown as Fallback,
    prompts: [] as FallbackPrompt[],
    lost: [] as LostMessages[],
    /** With a new client each time, as in an app that keeps nothing between requests. */
    get options() {
      const turnlog = new Turnlog({ url: outage.gateway.url, apiKey: '', maxRetries: 0 });
      return { ...world.options, turnlog, fallback: outage.fallback };
    },
    configure(options: FallbackOptions = {}) {
      outage.fallback = new Fallback({
        onPrompt: (prompt) => outage.prompts.push(prompt),
        onLost: (lost) => outage.lost.push(lost),
        retryMs: 600_000,
        timeoutMs: 60_000,
        ...options,
      });
    },
    begin: (fault: Fault = 'break') => void (outage.gateway.fault = fault),
    end: () => void (outage.gateway.fault = undefined),
    /** Ends the outage and writes the queue. */
    recover: () => (outage.end(), outage.fallback.flush()),
  };
  beforeAll(async () => void (outage.gateway = await Gateway.start(() => world.options.turnlog.url)));
  beforeEach(() => {
    outage.end();
    outage.prompts.length = outage.lost.length = outage.gateway.requests.length = 0;
    outage.configure();
  });
  afterEach(() => (outage.end(), outage.fallback.close()));
  afterAll(() => outage.gateway.close());
  return outage;
}
