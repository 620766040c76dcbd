import { errorTable } from '#contracts';
import { createStore, useStore } from './store.js';

/** A key at its limit has some calls served and some refused, and the notice should not blink with them. */
const lingerMs = 5000;

const isLimited = createStore(false);
let timer: ReturnType<typeof setTimeout> | undefined;

/** The client waits out a rate limit in silence, for up to a minute, so the console watches the answers itself. */
export const fetchNoticingRateLimit: typeof fetch = async (...request) => {
  const response = await fetch(...request);
  if (response.status === errorTable.rate_limited.http) {
    const waitMs = Number(response.headers.get('retry-after')) * 1000;
    isLimited.set(true);
    clearTimeout(timer);
    timer = setTimeout(forgetRateLimit, waitMs + lingerMs);
  }
  return response;
};

export function forgetRateLimit(): void {
  isLimited.set(false);
}

export function useIsRateLimited(): boolean {
  return useStore(isLimited);
}
