import { hasErrorCode } from '#contracts';
import { ConnectionError } from '../transport/connection-error.js';

/** A server that is back answers within this time. A call waits no longer for one that hangs. */
const maxProbeWaitMs = 250;

/** No answer came, or a 502, 503 or 504. Any other answer is a refusal, which a fallback must not hide. */
export function isOutage(error: unknown): boolean {
  if (error instanceof ConnectionError) return !['unexpected_answer', 'closed'].includes(error.code);
  return hasErrorCode(error, 'store_unavailable');
}

/** A circuit breaker. Once a request has failed, calls leave the server alone until a probe has reached it. */
export class Reachability {
  #outage: { readonly cause: unknown; readonly at: number } | undefined;
  #probe: { readonly ended: Promise<void>; readonly endedOrSlow: Promise<void> } | undefined;

  constructor(private readonly retryMs: number) {}

  get cause(): unknown {
    return this.#outage?.cause;
  }

  noteOutage(cause: unknown): void {
    this.#outage = { cause, at: performance.now() };
  }

  /** For a call that a user waits for. */
  async isUp(probe: () => Promise<unknown>): Promise<boolean> {
    if (this.#outage && performance.now() - this.#outage.at >= this.retryMs)
      await this.#start(probe).endedOrSlow;
    return !this.#outage;
  }

  /** Probes at once, and waits for the outcome. */
  async isUpNow(probe: () => Promise<unknown>): Promise<boolean> {
    // A probe that is under way may have been sent before the server came back.
    await this.#probe?.ended;
    if (this.#outage) await this.#start(probe).ended;
    return !this.#outage;
  }

  #start(probe: () => Promise<unknown>): { ended: Promise<void>; endedOrSlow: Promise<void> } {
    if (this.#probe) return this.#probe;
    const ended = probe()
      .then(
        () => void (this.#outage = undefined),
        (error: unknown) => (isOutage(error) ? this.noteOutage(error) : void (this.#outage = undefined)),
      )
      .finally(() => void (this.#probe = undefined));
    const endedOrSlow = new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, maxProbeWaitMs);
      void ended.then(resolve).finally(() => clearTimeout(timer));
    });
    return (this.#probe = { ended, endedOrSlow });
  }
}
