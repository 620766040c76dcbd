import { maxClockSkewMs } from '#conversation';
import type { Ports } from '../ports/ports.js';
import { leaseMs } from './work-lane.js';

/** A clock that is set back finds every recent due time in its future, and must not wake them all at once. */
const wakesPerRound = 256;

/** Undoes what a clock that ran ahead has left in the work queues, where it would block until its time came. */
export class ClockRecovery {
  private lastSeen = new Set<string>();

  constructor(private readonly ports: Ports) {}

  /** Waking a conversation for nothing is harmless: its worker decides again what is due. */
  async wakeWork(): Promise<void> {
    const now = this.ports.clock.now();
    await this.ports.store.dueWork.wakeDecidedAfter(now + maxClockSkewMs, { now, limit: wakesPerRound });
  }

  /**
   * Call it every `leaseMs`. The wrong clock may be our own, so a lease that lasts too long is
   * freed only if its holder has not renewed it since the last call.
   */
  async freeLeases(): Promise<void> {
    const { store, clock } = this.ports;
    const now = clock.now();
    const seen = new Set<string>();
    for (const { lease, until } of await store.dueWork.leasesBeyond(now + leaseMs + maxClockSkewMs)) {
      const key = `${lease.lane} ${lease.streams.events.id} ${lease.owner} ${until}`;
      if (this.lastSeen.has(key))
        await store.dueWork.release(lease, { dueAt: now, decidedAt: now, memo: lease.memo });
      seen.add(key);
    }
    this.lastSeen = seen;
  }
}
