import { ConnectionError } from '#client';

/** A timer fires at once beyond this. */
export const maxTimerMs = 2 ** 31 - 1;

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
  private readonly streams = new Set<AbortController>();
  private isClosed = false;

  /** Refuses once closing has begun. */
  async run<Value>(work: () => Promise<Value>): Promise<Value> {
    if (this.isClosed) throw closed();
    return this.track(keepingAlive(work));
  }

  /** Closing aborts `stream`. When it aborts, for whatever reason, `release` is called and awaited. */
  addStream(stream: AbortController, release: () => Promise<unknown>): void {
    this.streams.add(stream);
    stream.signal.addEventListener('abort', () => {
      this.streams.delete(stream);
      void this.track(release()).catch(() => {});
    });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const stream of this.streams) stream.abort(closed());
    await Promise.allSettled(this.running);
  }

  private track<Value>(work: Promise<Value>): Promise<Value> {
    this.running.add(work);
    return work.finally(() => this.running.delete(work));
  }
}

function closed(): ConnectionError {
  return new ConnectionError('closed', 'This Turnlog has been closed. Call openTurnlog for a new one.');
}
