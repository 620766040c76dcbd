import { CommandHandler, EventsHandler, type ICommandHandler } from '@nestjs/cqrs';
import { endRepairs } from '#conversation';
import { Commits, EventsCommitted, systemActor, Waits, WorkCommand } from '../core/index.js';
import type { DueWork, StepResult } from '../core/index.js';

// A repair's summaries are rebuilt like any others that are due. These two begin and end that work.

/** Starts a repair at once. Otherwise the projector and the queue would start it a little later. */
@EventsHandler(EventsCommitted)
export class StartRepairsSoon {
  constructor(private readonly waits: Waits) {}

  handle({ streams, events }: EventsCommitted): void {
    if (events.some(({ type }) => type === 'RepairStarted')) this.waits.startSoon(streams);
  }
}

export const dueRepairEnds: DueWork = {
  lane: 'upkeep',
  next: (step) =>
    endRepairs(step.conversation.state).length > 0
      ? { dueAt: step.now, command: new EndRepairs(step) }
      : undefined,
};

class EndRepairs extends WorkCommand {}

@CommandHandler(EndRepairs)
export class EndRepairsHandler implements ICommandHandler<EndRepairs> {
  constructor(private readonly commits: Commits) {}

  async execute({ step }: EndRepairs): Promise<StepResult> {
    await this.commits.commit(step.conversation, systemActor, { decide: ({ state }) => endRepairs(state) });
    return 'worked';
  }
}
