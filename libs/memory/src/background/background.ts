import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { UserErasures } from '../erasure/user-erasures.js';
import { Ports } from '../ports.js';
import { ClockRecovery } from './clock-recovery.js';
import { Projector } from './projector.js';
import { leaseMs, type Outcome, type WorkLane } from './work-lane.js';
import { Worker } from './worker.js';

const tickMs = 200;
const recoverMs = 1000;
const resumeMs = 5000;
const pauseAfterProblemMs = 1000;

/** The loops that run unasked. All that they do follows from the store, so they can stop at any point. */
@Injectable()
export class Background implements OnApplicationBootstrap, OnModuleDestroy {
  private loops: Promise<void>[] = [];

  constructor(
    private readonly ports: Ports,
    private readonly projector: Projector,
    private readonly worker: Worker,
    private readonly erasures: UserErasures,
  ) {}

  onApplicationBootstrap(): void {
    if (this.ports.workers === 0) return;
    const recovery = new ClockRecovery(this.ports);
    this.loops = [
      this.repeat('projecting', () => this.project()),
      ...this.worker.lanes.map((lane) => this.repeat('leasing', () => this.lease(lane))),
      this.repeat('leasing', () => recovery.wakeWork().then(() => this.pause(recoverMs))),
      this.repeat('leasing', () => recovery.freeLeases().then(() => this.pause(leaseMs))),
      this.repeat('erasing', () => this.erasures.resume().then(() => this.pause(resumeMs))),
    ];
  }

  onModuleDestroy(): Promise<void> {
    return this.stop();
  }

  async stop(): Promise<void> {
    this.ports.stopping.abort();
    await Promise.all([...this.loops, this.worker.stop()]);
    // A lease may have been granted, or an erasure resumed, while the loops were ending.
    await Promise.all([this.worker.stop(), this.erasures.stopped()]);
  }

  private async repeat(during: string, round: () => Promise<void>): Promise<void> {
    while (!this.ports.stopping.signal.aborted) {
      try {
        await round();
      } catch (error) {
        this.ports.signals.emit('problem', { during, error });
        await this.pause(pauseAfterProblemMs);
      }
    }
  }

  private async project(): Promise<void> {
    const { caughtUp, moved } = await this.projector.advance();
    // Each commit lets the event loop turn. Queueing behind the workers too would let a busy server's log outrun this.
    if (caughtUp || !moved) await this.pause(tickMs);
  }

  private async lease(lane: WorkLane<Outcome>): Promise<void> {
    const shifts = await lane.takeDue();
    const ended = shifts.map((shift) =>
      shift.catch((error: unknown) => this.ports.signals.emit('problem', { during: 'working', error })),
    );
    if (shifts.length === 0) return this.pause(tickMs);
    // More may be due, so the next round begins as soon as there is room for it.
    await Promise.race([Promise.all(ended), this.ports.clock.sleep(tickMs)]);
  }

  private pause(ms: number): Promise<void> {
    return this.ports.clock.sleep(ms, this.ports.stopping.signal);
  }
}
