import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { type DueWork, type StepResult, WorkCommand } from '../../core/index.js';
import { Recall } from '../../recall/recall.js';
import { restMs } from '../../recall/shared-index.js';
import { StatementIndex } from './statement-index.js';

/** Once a conversation rests, its indexes are stored, so that the user's next one need not read all their text. */
export const dueIndexStorage: DueWork = {
  lane: 'upkeep',
  next(step) {
    const { userRevision, revision, updatedAt } = step.conversation.state.head;
    const lends = step.settings.userMemory && userRevision !== undefined;
    if (!lends || step.lane !== 'upkeep' || step.memo['indexesStoredAt'] === revision) return undefined;
    return { dueAt: updatedAt + restMs, command: new StoreIndexes(step) };
  },
};

class StoreIndexes extends WorkCommand {}

@CommandHandler(StoreIndexes)
export class StoreIndexesHandler implements ICommandHandler<StoreIndexes> {
  constructor(
    private readonly statements: StatementIndex,
    private readonly recall: Recall,
  ) {}

  async execute({ step: { conversation, memo } }: StoreIndexes): Promise<StepResult> {
    const { revision } = conversation.state.head;
    await this.statements.store(conversation);
    await this.recall.storeIndex(conversation);
    memo['indexesStoredAt'] = revision;
    return 'idle';
  }
}
