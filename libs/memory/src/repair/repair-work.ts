import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { endRepairs } from '#conversation';
import { Commits, type DueWork, type StepResult, systemActor, WorkCommand } from '../core/index.js';

/** A repair's summaries are rebuilt like any others that are due. This records its end once none is left. */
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
