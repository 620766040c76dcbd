import type { ConversationStreams, Lane, Lease, LeaseTerms } from '#store';
import type { Ports } from '../ports.js';
import { Slots } from './slots.js';

export const leaseMs = 5000;
export const retryMs = 5000;

/** What a shift leaves in the queue. */
export interface Outcome {
  /** When work is next due, if ever. */
  readonly dueAt?: number;
  /** The reading of the clock that `dueAt` was worked out from. */
  readonly decidedAt: number;
  readonly memo?: string;
}

/** Runs the shifts of one lane. A shift is the work on one conversation under one lease. */
export class WorkLane<Ended extends Outcome> {
  readonly slots: Slots;
  private readonly shifts = new Map<Promise<unknown>, AbortController>();

  constructor(
    private readonly ports: Ports,
    private readonly lane: Lane,
    private readonly work: (lease: Lease, signal: AbortSignal) => Promise<Ended>,
  ) {
    this.slots = new Slots(ports.workers);
  }

  /** Starts, for each tenant whose turn it is, on the conversations that have been due the longest. */
  async takeDue(): Promise<Promise<Ended>[]> {
    const { store, clock } = this.ports;
    const offers = this.slots.offer(await store.dueWork.tenantsDue(this.lane, clock.now()));
    const leases = await Promise.all(
      Array.from(offers, ([tenant, limit]) => store.dueWork.lease({ ...this.terms(), tenant, limit })),
    );
    return leases.flat().map((lease) => this.start(lease));
  }

  /** Works on this conversation out of turn. Undefined where another worker has it. */
  async claim(streams: ConversationStreams): Promise<Ended | undefined> {
    const lease = await this.ports.store.dueWork.claim(streams, this.terms());
    return lease && this.start(lease);
  }

  async stop(): Promise<void> {
    for (const ending of this.shifts.values()) ending.abort();
    await Promise.allSettled(this.shifts.keys());
  }

  private terms(): LeaseTerms {
    const { randomBytes, clock } = this.ports;
    return { lane: this.lane, owner: randomBytes(8).toString('hex'), now: clock.now(), leaseMs };
  }

  private start(lease: Lease): Promise<Ended> {
    const { tenant } = lease.streams;
    const ending = new AbortController();
    if (this.ports.stopping.signal.aborted) ending.abort();
    this.slots.take(tenant);
    const shift: Promise<Ended> = this.holding(lease, ending).finally(() => {
      this.shifts.delete(shift);
      this.slots.free(tenant);
    });
    this.shifts.set(shift, ending);
    return shift;
  }

  private async holding(lease: Lease, ending: AbortController): Promise<Ended> {
    const { store, clock } = this.ports;
    const stopRenewing = clock.every(leaseMs / 4, () => {
      // A lease that could not be renewed may still be ours. Publishing is conditional either way.
      store.dueWork.renew(lease, clock.now() + leaseMs).then(
        (isOurs) => isOurs || ending.abort(),
        () => undefined,
      );
    });
    const startedAt = clock.now();
    let outcome: Outcome = { dueAt: startedAt + retryMs, decidedAt: startedAt, memo: lease.memo };
    try {
      const ended = await this.work(lease, ending.signal);
      outcome = ended;
      return ended;
    } finally {
      stopRenewing();
      await store.dueWork.release(lease, outcome.dueAt, outcome);
    }
  }
}
