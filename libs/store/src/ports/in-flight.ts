import { unavailable } from './errors.js';

/** The calls that are under way, so that closing can wait for them and refuse new ones. */
export class InFlight {
  private readonly calls = new Set<Promise<unknown>>();
  private isClosed = false;

  async run<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.isClosed) throw unavailable('The store is closed');
    const call = work();
    this.calls.add(call);
    try {
      return await call;
    } finally {
      this.calls.delete(call);
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.allSettled(this.calls);
  }
}
