import type { Lease } from '#store';
import type { Ports } from '../ports/ports.js';
import type { Projector } from '../projections/projector.js';
import { type OnFailure, retryMs, type RunOutcome, type Work, type WorkLane } from './work-lane.js';

const pollMs = 200;

/** Does what the background loops would, for a caller who waits until nothing is due. */
export class OnDemandRun {
  /** What this run has started and not yet seen end. None of these promises rejects. */
  private readonly own = new Set<Promise<unknown>>();
  /** When each conversation that this run has worked on is next due, by lane. */
  private readonly nextDue = new Map<string, number>();

  constructor(
    private readonly ports: Ports,
    private readonly projector: Projector,
    private readonly lanes: readonly WorkLane[],
    private readonly onFailure: OnFailure,
  ) {}

  /** False if `signal` aborted first. Either way its own work has ended, and what is left is in the queue. */
  async untilNothingIsDue(signal: AbortSignal): Promise<boolean> {
    try {
      while (!signal.aborted) {
        // Work that ends during this round may make more work due, so only a round that began idle can be the last.
        const wasIdle = this.running().length === 0;
        await this.projector.catchUp(signal);
        const started = await this.startDue(signal);
        if (wasIdle && started === 0) return !signal.aborted;
        const running = this.running();
        if (running.length > 0) await Promise.race([...running, this.ports.clock.sleep(pollMs)]);
      }
      return false;
    } finally {
      await Promise.all(this.own);
    }
  }

  /** Also the runs of other callers in this process, which take up slots and may be stopped half way. */
  private running(): Promise<unknown>[] {
    return this.lanes.flatMap((lane) => lane.running());
  }

  private async startDue(signal: AbortSignal): Promise<number> {
    let started = 0;
    for (const lane of this.lanes) {
      const work: Work = (lease, ending) =>
        this.workOnce(lane.work, lease, AbortSignal.any([signal, ending]));
      for (const run of await lane.takeDue(this.onFailure, work)) {
        const ended: Promise<unknown> = run.finally(() => this.own.delete(ended));
        this.own.add(ended);
        started++;
      }
    }
    return started;
  }

  /** A retry is left to a later run. Otherwise a model that fails slowly would always have a conversation due. */
  private async workOnce(work: Work, lease: Lease, signal: AbortSignal): Promise<RunOutcome> {
    const key = `${lease.lane} ${lease.streams.events.id}`;
    const now = this.ports.clock.now();
    if ((this.nextDue.get(key) ?? Infinity) <= now)
      return { status: 'failing', dueAt: now + retryMs, decidedAt: now, memo: lease.memo };
    // This stands if the work throws.
    this.nextDue.set(key, now);
    const outcome = await work(lease, signal);
    if (outcome.status === 'unfinished' || outcome.dueAt === undefined) this.nextDue.delete(key);
    else this.nextDue.set(key, outcome.dueAt);
    return outcome;
  }
}
