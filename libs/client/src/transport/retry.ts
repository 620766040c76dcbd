import { hasErrorCode, TurnlogError } from '#contracts';
import { ConnectionError } from './connection-error.js';

const firstDelayMs = 200;
const maxDelayMs = 5000;
/** If the server asks for a longer wait than this, the call fails instead, so that the caller knows. */
const maxRetryAfterMs = 60_000;

export function mayRetry(error: unknown, isRepeatable: boolean): boolean {
  if (retryAfterMs(error) > maxRetryAfterMs) return false;
  const hadNoEffect =
    hasErrorCode(error, 'rate_limited') || (error instanceof ConnectionError && error.code === 'unreachable');
  const isTemporary =
    hasErrorCode(error, 'store_unavailable') ||
    (error instanceof ConnectionError && ['timeout', 'interrupted'].includes(error.code));
  return hadNoEffect || (isRepeatable && isTemporary);
}

/** Waits before retry number `retries`, counted from 0. Jitter keeps clients from returning all at once. */
export async function backOff(
  error: unknown,
  retries: number,
  signal: AbortSignal | undefined,
): Promise<void> {
  signal?.throwIfAborted();
  const delayMs = Math.min(maxDelayMs, firstDelayMs * 2 ** retries) * (0.5 + Math.random() / 2);
  await new Promise<void>((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, retryAfterMs(error) + delayMs);
    signal?.addEventListener('abort', wake);
  });
  signal?.throwIfAborted();
}

function retryAfterMs(error: unknown): number {
  return (error instanceof TurnlogError && error.facts.retryAfterMs) || 0;
}
