import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import pMap from 'p-map';
import { advanceSweep, endSweep, sizeSweep, sweepOf } from '#conversation';
import { lanes, type SummaryFilter } from '#store';
import { type Change, type DueWork, Ports, ReportProjector, type StepResult } from '../core/index.js';
import { systemActor, WorkCommand, type WorkStep } from '../core/index.js';
import { Eraser } from '../erasure/eraser.js';
import { laneOf, wordsOf } from './sweep-log.js';
import { Sweeper, type Visit } from './sweeper.js';

/** Progress is recorded after this many conversations. A crash repeats those since. */
const conversationsPerStep = 32;
/** Enough for their writes to share a commit. */
const concurrentVisits = 4;

export const dueSweeps: DueWork[] = lanes.map((lane) => ({
  lane,
  next(step) {
    const { sweep } = step.conversation.state.head;
    // The model lane does upkeep too, and must leave a sweep to the worker who has the upkeep lane's lease.
    const isOurs = sweep && laneOf(sweep) === lane && (lane === 'model' || step.lane === lane);
    return isOurs && sweep.status === 'running'
      ? { dueAt: step.now, command: new AdvanceSweep(step) }
      : undefined;
  },
}));

/** Takes a sweep through its next few conversations, or ends it. */
class AdvanceSweep extends WorkCommand {}

@CommandHandler(AdvanceSweep)
export class AdvanceSweepHandler implements ICommandHandler<AdvanceSweep> {
  constructor(
    private readonly ports: Ports,
    private readonly projector: ReportProjector,
    private readonly sweeper: Sweeper,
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
    if (!isCancelled && visits.includes('postponed')) return 'failed';

    const through = streamIds.at(-1);
    if (through !== undefined) {
      const findings = await this.sweeper.findingsOf(visits);
      const examined = visits.filter((visit) => visit !== 'skipped').length;
      await record(({ state }) => advanceSweep(state, after, { through, examined, findings }));
    }
    if (through === undefined || isCancelled) await record(({ state }) => endSweep(state));
    return 'worked';
  }

  private async visitAll(
    { conversation: log, signal }: WorkStep,
    streamIds: readonly number[],
  ): Promise<Visit[]> {
    const words = await wordsOf(log);
    // A rebuild leaves half of the model's slots to live conversations.
    const concurrency =
      sweepOf(log.state).action === 'rebuild'
        ? Math.max(1, Math.floor(this.ports.workers / 2))
        : concurrentVisits;
    let isPostponed = false;
    const visit = async (streamId: number): Promise<Visit> => {
      if (isPostponed && !sweepOf(log.state).isCancelled) return 'postponed';
      const visited = await this.sweeper.visit({ log, ...words, signal }, streamId);
      isPostponed ||= visited === 'postponed';
      return visited;
    };
    return pMap(streamIds, visit, { concurrency });
  }
}
