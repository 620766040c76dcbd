import type { ConversationStreams, Lane, Lease, LeaseTerms } from '#store';
import type { Ports } from '../ports/ports.js';
import { Slots } from './slots.js';

export const leaseMs = 5000;
export const retryMs = 5000;

/** How a run ended, and what it leaves in the queue. A run is the work on one conversation under one lease. */
export interface RunOutcome {
  /** `unfinished` ran out of steps or was stopped. `failing` has nothing left to do but what just failed. */
  readonly status: 'idle' | 'unfinished' | 'failing';
  /** When work is next due, if ever. */
  readonly dueAt?: number;
  /** The reading of the clock that `dueAt` was worked out from. */
  readonly decidedAt: number;
  readonly memo?: string;
}

/** A run. `signal` aborts when its lease is lost or the instance stops. */
export type Work = (lease: Lease, signal: AbortSignal) => Promise<RunOutcome>;

export type OnFailure = (error: unknown, streams: ConversationStreams) => void;

/** Takes leases from one queue, and renews each while its run lasts. */
export class WorkLane {
  readonly slots: Slots;
  private readonly runs = new Map<Promise<unknown>, AbortController>();

  constructor(
    private readonly ports: Ports,
    private readonly lane: Lane,
    readonly work: Work,
  ) {
    this.slots = new Slots(ports.workers);
  }

  /**
   * Fills the free slots, shared among tenants, with the conversations that have been due the longest. None of the
   * runs' promises rejects.
   */
  async takeDue(onFailure: OnFailure, work = this.work): Promise<Promise<unknown>[]> {
    const { store, clock } = this.ports;
    const offers = this.slots.offer(await store.dueWork.tenantsDue(this.lane, clock.now()));
    const leases = await Promise.all(
      Array.from(offers, ([tenant, limit]) => store.dueWork.lease({ ...this.terms(), tenant, limit })),
    );
    return leases
      .flat()
      .map((lease) => this.start(lease, work).catch((error: unknown) => onFailure(error, lease.streams)));
  }

  /** Works on this conversation now, ahead of the queue. Undefined where another worker has it. */
  async claim(streams: ConversationStreams): Promise<RunOutcome | undefined> {
    const lease = await this.ports.store.dueWork.claim(streams, this.terms());
    return lease && this.start(lease, this.work);
  }

  /** The runs that are under way. None of these promises rejects. */
  running(): Promise<unknown>[] {
    return Array.from(this.runs.keys(), (run) => run.catch(() => {}));
  }

  async stop(): Promise<void> {
    for (const ending of this.runs.values()) ending.abort();
    await Promise.allSettled(this.runs.keys());
  }

  private terms(): LeaseTerms {
    const { randomBytes, clock } = this.ports;
    return { lane: this.lane, owner: randomBytes(8).toString('hex'), now: clock.now(), leaseMs };
  }

  private start(lease: Lease, work: Work): Promise<RunOutcome> {
    const { tenant } = lease.streams;
    const ending = new AbortController();
    if (this.ports.stopping.signal.aborted) ending.abort();
    this.slots.take(tenant);
    const run: Promise<RunOutcome> = this.runUnderLease(lease, work, ending).finally(() => {
      this.runs.delete(run);
      this.slots.free(tenant);
    });
    this.runs.set(run, ending);
    return run;
  }

  private async runUnderLease(lease: Lease, work: Work, ending: AbortController): Promise<RunOutcome> {
    const { store, clock } = this.ports;
    const stopRenewing = clock.every(leaseMs / 4, () => {
      // A lease that could not be renewed may still be ours. Publishing is conditional either way.
      store.dueWork.renew(lease, clock.now() + leaseMs).then(
        (isOurs) => isOurs || ending.abort(),
        () => undefined,
      );
    });
    const startedAt = clock.now();
    let outcome: RunOutcome = {
      status: 'failing',
      dueAt: startedAt + retryMs,
      decidedAt: startedAt,
      memo: lease.memo,
    };
    try {
      outcome = await work(lease, ending.signal);
      return outcome;
    } finally {
      stopRenewing();
      await store.dueWork.release(lease, outcome);
    }
  }
}
