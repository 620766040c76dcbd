import { maxTimerMs } from '#contracts';
import type { Background } from '#memory';
import type { RunOptions, RunResult } from './embedded-turnlog.js';
import type { OpenCalls } from './open-calls.js';
import { readRunOptions } from './read-options.js';

const maxRunMs = 15 * 60_000;

/** Stops at its time limit, at the caller's signal, or when Turnlog closes. */
export async function runBackgroundWork(
  background: Background,
  calls: OpenCalls,
  options: RunOptions,
): Promise<RunResult> {
  const { timeoutMs = maxRunMs, signal } = readRunOptions(options);
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const timer = setTimeout(abort, Math.min(timeoutMs, maxTimerMs));
  const forget = calls.abortAtClose(stop);
  if (signal?.aborted) abort();
  signal?.addEventListener('abort', abort);
  try {
    return { isDone: await calls.run(() => background.runDue(stop.signal)) };
  } finally {
    clearTimeout(timer);
    forget();
    signal?.removeEventListener('abort', abort);
  }
}
