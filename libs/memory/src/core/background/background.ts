import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { CommandBus, EventBus } from '@nestjs/cqrs';
import { BackgroundFailed } from '../ports/background-failed.js';
import { Ports } from '../ports/ports.js';
import { Projector } from '../projections/projector.js';
import { ClockRecovery } from './clock-recovery.js';
import type { PeriodicWork } from './due-work.js';
import { leaseMs, type WorkLane } from './work-lane.js';
import { Worker } from './worker.js';

const tickMs = 200;
const recoverMs = 1000;
const pauseAfterProblemMs = 1000;

/** The background loops. All that they do follows from the store, so they can stop at any point. */
@Injectable()
export class Background implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly periodicWork: PeriodicWork[] = [];
  private loops: Promise<void>[] = [];

  constructor(
    private readonly ports: Ports,
    private readonly projector: Projector,
    private readonly worker: Worker,
    private readonly commands: CommandBus,
    private readonly events: EventBus,
  ) {}

  register(work: PeriodicWork): void {
    this.periodicWork.push(work);
  }

  onApplicationBootstrap(): void {
    if (this.ports.workers === 0 || this.ports.worksOnDemand) return;
    const recovery = new ClockRecovery(this.ports);
    this.loops = [
      this.repeat('projecting', () => this.project()),
      ...Object.values(this.worker.lanes).map((lane) => this.repeat('leasing', () => this.lease(lane))),
      this.repeat('leasing', () => recovery.wakeWork().then(() => this.pause(recoverMs))),
      this.repeat('leasing', () => recovery.freeLeases().then(() => this.pause(leaseMs))),
      ...this.periodicWork.map(({ during, everyMs, command }) =>
        this.repeat(during, () => this.commands.execute(command()).then(() => this.pause(everyMs))),
      ),
    ];
  }

  async onModuleDestroy(): Promise<void> {
    this.ports.stopping.abort();
    await Promise.all([...this.loops, this.worker.stop()]);
    // A lease may have been granted while the loops were ending.
    await this.worker.stop();
  }

  /**
   * Does what the loops would, until nothing is due, and answers true. If `signal` aborts first, it hands the
   * unfinished work back to the queue and answers false.
   */
  async runDue(signal: AbortSignal): Promise<boolean> {
    const { clock, stopping } = this.ports;
    const lanes = Object.values(this.worker.lanes);
    await new ClockRecovery(this.ports).wakeWork();
    const started = await Promise.all(
      this.periodicWork.map(({ command }) => this.commands.execute(command())),
    );
    const jobs = new Set(started.flat());
    for (const job of jobs) void job.then(() => jobs.delete(job));
    const running = (): Promise<unknown>[] => [...jobs, ...lanes.flatMap((lane) => lane.running())];

    while (!signal.aborted && !stopping.signal.aborted) {
      // Work that ends during this round may have made more work due, so only a round that began idle can be the last.
      const wasIdle = running().length === 0;
      const { caughtUp, moved } = await this.projector.advance();
      const taken = (await Promise.all(lanes.map((lane) => this.takeDue(lane)))).flat();
      if (wasIdle && caughtUp && taken.length === 0) return true;
      const canGoOn = (moved && !caughtUp) || (caughtUp && running().length === 0);
      if (!canGoOn) await Promise.race([...running(), clock.sleep(tickMs)]);
    }
    await this.worker.stop();
    return false;
  }

  private async repeat(during: string, round: () => Promise<void>): Promise<void> {
    while (!this.ports.stopping.signal.aborted) {
      try {
        await round();
      } catch (error) {
        this.events.publish(new BackgroundFailed(during, error));
        await this.pause(pauseAfterProblemMs);
      }
    }
  }

  private async project(): Promise<void> {
    const { caughtUp, moved } = await this.projector.advance();
    // No `giveWay` here: each commit already frees the event loop, and a busy server's log would outrun the projector.
    if (caughtUp || !moved) await this.pause(tickMs);
  }

  private async lease(lane: WorkLane): Promise<void> {
    const ended = await this.takeDue(lane);
    if (ended.length === 0) return this.pause(tickMs);
    // More may be due, so the next round begins as soon as there is room for it.
    await Promise.race([Promise.all(ended), this.ports.clock.sleep(tickMs)]);
  }

  private async takeDue(lane: WorkLane): Promise<Promise<unknown>[]> {
    return (await lane.takeDue()).map((run) =>
      run.catch((error: unknown) => this.events.publish(new BackgroundFailed('working', error))),
    );
  }

  private pause(ms: number): Promise<void> {
    return this.ports.clock.sleep(ms, this.ports.stopping.signal);
  }
}
