import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { CommandBus, EventBus } from '@nestjs/cqrs';
import { BackgroundFailed } from '../ports/background-failed.js';
import { Ports } from '../ports/ports.js';
import { Projector, ReportProjector } from '../projections/projector.js';
import { ClockRecovery } from './clock-recovery.js';
import type { PeriodicWork } from './due-work.js';
import { OnDemandRun } from './on-demand-run.js';
import { leaseMs, type OnFailure, type WorkLane } from './work-lane.js';
import { Worker } from './worker.js';

const tickMs = 200;
/** While another instance keeps the projections moving, this one only checks at this interval that it still does. */
const standByMs = 1000;
const recoverMs = 1000;
const restEveryMs = 1000;
const pauseAfterProblemMs = 1000;

/** The background loops. All that they do follows from the store, so they can stop at any point. */
@Injectable()
export class Background implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly periodicWork: PeriodicWork[] = [];
  private loops: Promise<void>[] = [];
  private readonly workFailed: OnFailure = (error, streams) =>
    void this.events.publish(new BackgroundFailed('working', error, streams));

  constructor(
    private readonly ports: Ports,
    private readonly projector: Projector,
    private readonly reportProjector: ReportProjector,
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
      this.repeat('projecting', () => this.project(this.projector)),
      this.repeat('projecting', () => this.project(this.reportProjector)),
      ...Object.values(this.worker.lanes).map((lane) => this.repeat('leasing', () => this.lease(lane))),
      this.repeat('leasing', () => recovery.wakeWork().then(() => this.pause(recoverMs))),
      this.repeat('leasing', () => recovery.freeLeases().then(() => this.pause(leaseMs))),
      ...(this.ports.isAppIdle ? [this.repeat('leasing', () => this.rest())] : []),
      ...this.periodicWork.map(({ during, everyMs, command }) =>
        this.repeat(during, () =>
          this.commands.execute(command(this.ports.stopping.signal)).then(() => this.pause(everyMs)),
        ),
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
   * unfinished work back to the queue and answers false. The caller must abort it at shutdown too.
   */
  async runDue(signal: AbortSignal): Promise<boolean> {
    await new ClockRecovery(this.ports).wakeWork();
    const jobs = await Promise.all(
      this.periodicWork.map(({ command }) => this.commands.execute(command(signal))),
    );
    const run = new OnDemandRun(
      this.ports,
      this.projector,
      Object.values(this.worker.lanes),
      this.workFailed,
    );
    const areJobsDone = (await Promise.all(jobs.flat())).every(Boolean);
    const isDone = (await run.untilNothingIsDue(signal)) && areJobsDone;
    await this.reportProjector.catchUp(signal);
    return isDone;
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

  private async project(projector: Projector | ReportProjector): Promise<void> {
    const { caughtUp, moved, stoodBy } = await projector.advance(undefined, { mayStandBy: true });
    if (stoodBy) return this.pause(standByMs);
    // No `giveWay` here: each commit already frees the event loop, and a busy server's log would outrun the projector.
    if (caughtUp || !moved) await this.pause(tickMs);
  }

  private async lease(lane: WorkLane): Promise<void> {
    const ended = this.worker.isResting ? [] : await lane.takeDue(this.workFailed);
    if (ended.length === 0) return this.pause(tickMs);
    // More may be due, so the next round begins as soon as there is room for it.
    await Promise.race([Promise.all(ended), this.ports.clock.sleep(tickMs)]);
  }

  /**
   * Each run that ends starts the next, so a backlog would keep alive a process whose app has finished. While the
   * app is idle, all runs therefore end together now and then. If nothing else holds the process, it exits here.
   */
  private async rest(): Promise<void> {
    await this.pause(restEveryMs);
    const isWorking = (): boolean =>
      Object.values(this.worker.lanes).some((lane) => lane.running().length > 0);
    if (!this.ports.isAppIdle?.()) return;
    this.worker.wantsRest = true;
    while (this.worker.isResting && isWorking() && !this.ports.stopping.signal.aborted)
      await this.pause(tickMs);
    await this.pause(tickMs);
    this.worker.wantsRest = false;
  }

  private pause(ms: number): Promise<void> {
    return this.ports.clock.sleep(ms, this.ports.stopping.signal);
  }
}
