import { setImmediate } from 'node:timers/promises';
import { ConnectionError } from '#client';
import { maxTimerMs } from '#contracts';

/** An app that has made no call for this long may have finished. */
const idleAfterMs = 1000;

/** Turnlog's own timers never keep the process alive, so whatever the app is waiting for must. */
export async function keepingAlive<Value>(work: () => Promise<Value>): Promise<Value> {
  const timer = setInterval(() => {}, maxTimerMs);
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}

/** The calls that are under way. Closing waits for them, so that none meets a closed store. */
export class OpenCalls {
  private readonly running = new Set<Promise<unknown>>();
  private readonly endless = new Set<AbortController>();
  private isClosed = false;
  private lastEndedAt = performance.now();

  get isIdle(): boolean {
    return this.running.size === 0 && performance.now() - this.lastEndedAt > idleAfterMs;
  }

  /** Refuses once closing has begun. */
  async run<Value>(work: () => Promise<Value>): Promise<Value> {
    if (this.isClosed) throw closed();
    // SQLite answers without the event loop, so a loop of calls would starve timers, sockets and background work.
    return this.track(keepingAlive(() => setImmediate().then(work)));
  }

  /** For a call that may never end by itself. Whatever aborts it, `release` is awaited. Call the result when it ends. */
  abortAtClose(call: AbortController, release = async (): Promise<unknown> => undefined): () => void {
    const forget = (): void => void this.endless.delete(call);
    this.endless.add(call);
    call.signal.addEventListener('abort', () => {
      forget();
      this.track(release()).catch(() => {});
    });
    return forget;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const call of this.endless) call.abort(closed());
    await Promise.allSettled(this.running);
  }

  private track<Value>(work: Promise<Value>): Promise<Value> {
    this.running.add(work);
    return work.finally(() => {
      this.running.delete(work);
      this.lastEndedAt = performance.now();
    });
  }
}

function closed(): ConnectionError {
  return new ConnectionError('closed', 'This Turnlog has been closed. Call openTurnlog for a new one.');
}
