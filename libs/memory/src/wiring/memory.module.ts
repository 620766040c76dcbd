import { type DynamicModule, Module } from '@nestjs/common';
import { CqrsModule } from '@nestjs/cqrs';
import {
  Background,
  Caches,
  Commits,
  Conversations,
  Memory,
  type MemoryOptions,
  PastStates,
  Ports,
  Projector,
  ReportProjector,
  Waits,
  Worker,
} from '../core/index.js';
import { ReplyFinder } from '../turns/find-replies.js';
import { LatestTurn } from '../turns/latest-turn.js';
import { capabilities } from './capabilities.js';

const core = [
  Background,
  Caches,
  Commits,
  Conversations,
  Memory,
  PastStates,
  Projector,
  ReportProjector,
  Waits,
  Worker,
];

/** The core, with every capability plugged in. */
@Module({})
export class MemoryModule {
  constructor(
    projector: Projector,
    reportProjector: ReportProjector,
    worker: Worker,
    background: Background,
  ) {
    for (const { projections = [], reports = [], dueWork = [], periodicWork = [] } of capabilities) {
      for (const projection of projections) projector.register(projection);
      for (const report of reports) reportProjector.register(report);
      for (const work of dueWork) worker.register(work);
      for (const work of periodicWork) background.register(work);
    }
  }

  /** Whoever opened the store closes it, after this module has stopped. */
  static register(options: MemoryOptions): DynamicModule {
    return {
      module: MemoryModule,
      // Nest starts global modules first. This one is not, so the buses know the handlers before its loops begin.
      imports: [CqrsModule.forRoot()],
      providers: [
        { provide: Ports, useValue: new Ports(options) },
        ...core,
        ...capabilities.flatMap(({ providers }) => providers),
      ],
      exports: [Memory, LatestTurn, ReplyFinder, Ports],
    };
  }
}
