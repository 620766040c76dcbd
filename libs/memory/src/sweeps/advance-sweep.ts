import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import pMap from 'p-map';
import { advanceSweep, endSweep, sizeSweep, sweepOf } from '#conversation';
import type { SummaryFilter } from '#store';
import {
  type Change,
  type DueWork,
  Ports,
  ReportProjector,
  type StepResult,
  systemActor,
  Timeout,
  WorkCommand,
  Worker,
  type WorkStep,
} from '../core/index.js';
import { Eraser } from '../erasure/eraser.js';
import { wordsOf } from './sweep-log.js';
import { SweepRepairs } from './sweep-repairs.js';
import { Sweeper, type Visit } from './sweeper.js';

/** Progress is recorded after this many conversations, or this long. A crash repeats those since. */
const conversationsPerStep = 32;
const maxStepMs = 10_000;
/** Enough for their writes to share a commit. */
const concurrentVisits = 4;

/** It is upkeep, so that it goes on while every call of the model hangs. */
export const dueSweep: DueWork = {
  lane: 'upkeep',
  // The model lane does upkeep too, and must leave a sweep to the worker who has this lane's lease.
  next: (step) =>
    step.lane === 'upkeep' && step.conversation.state.head.sweep?.status === 'running'
      ? { dueAt: step.now, command: new AdvanceSweep(step) }
      : undefined,
};

/** Takes a sweep through its next few conversations, or ends it. */
class AdvanceSweep extends WorkCommand {}

@CommandHandler(AdvanceSweep)
export class AdvanceSweepHandler implements ICommandHandler<AdvanceSweep> {
  constructor(
    private readonly ports: Ports,
    private readonly projector: ReportProjector,
    private readonly sweeper: Sweeper,
    private readonly repairs: SweepRepairs,
    private readonly worker: Worker,
    private readonly eraser: Eraser,
  ) {}

  /** A step that was stopped answers `worked` too, which leaves the sweep due. */
  async execute({ step }: AdvanceSweep): Promise<StepResult> {
    const { conversation: log, signal } = step;
    const sweep = sweepOf(log.state);
    const { summarizerVersion, since, until, through: after } = sweep;
    const filter: SummaryFilter = { tenant: log.streams.tenant, summarizerVersion, since, until };
    const record = (decide: Change['decide']): Promise<unknown> =>
      this.eraser.commit(log, systemActor, decide);

    await this.projector.catchUp(signal);
    if (signal.aborted) return 'worked';
    if (sweep.candidates === undefined) {
      const candidates = await this.projector.read((reports) => reports.countWithSummaries(filter));
      await record(({ state }) => sizeSweep(state, candidates));
    }

    // Each page is read afresh, so a fork that is made meanwhile, with a higher id, is swept too.
    const page = { afterStreamId: after, limit: conversationsPerStep };
    const streamIds = await this.projector.read((reports) => reports.withSummaries(filter, page));
    const visits = await this.visitAll(step, streamIds);
    if (signal.aborted) return 'worked';
    const { isCancelled } = sweepOf(log.state);

    // What follows an unfinished visit is left to a later step, and a cancelled sweep has none.
    const firstUnfinished = isCancelled ? -1 : visits.findIndex(isUnfinished);
    const recorded = firstUnfinished === -1 ? visits : visits.slice(0, firstUnfinished);
    const through = streamIds[recorded.length - 1];
    if (through !== undefined) {
      const findings = await this.sweeper.findingsOf(recorded);
      const examined = recorded.filter((visit) => !isUnfinished(visit)).length;
      await record(({ state }) => advanceSweep(state, after, { through, examined, findings }));
    }
    if (streamIds.length === 0 || isCancelled) await record(({ state }) => endSweep(state));
    return !isCancelled && visits.includes('postponed') ? 'failed' : 'worked';
  }

  private async visitAll(
    { conversation: log, signal }: WorkStep,
    streamIds: readonly number[],
  ): Promise<Visit[]> {
    const running = { log, signal, ...(await wordsOf(log)) };
    const timeout = new Timeout(this.ports.clock, maxStepMs);
    let isPostponed = false;
    const visit = async (streamId: number): Promise<Visit> => {
      if ((isPostponed || timeout.isOver) && !sweepOf(log.state).isCancelled) return 'skipped';
      const visited = await this.sweeper.visit(running, streamId);
      isPostponed ||= visited === 'postponed';
      return visited;
    };
    // A rebuild waits for the model, which must hold up no upkeep.
    const visits =
      sweepOf(log.state).action === 'rebuild'
        ? this.worker.lanes.upkeep.slots.lend(log.streams.tenant, () =>
            pMap(streamIds, visit, { concurrency: this.repairs.maxRunning }),
          )
        : pMap(streamIds, visit, { concurrency: concurrentVisits });
    return visits.finally(() => timeout.cancel());
  }
}

function isUnfinished(visit: Visit): boolean {
  return visit === 'skipped' || visit === 'postponed';
}
