import { CommandHandler, EventBus, type ICommandHandler } from '@nestjs/cqrs';
import { BackgroundFailed, type DueWork, type StepResult, WorkCommand } from '../core/index.js';
import { dueSegment } from './keyword-indexer.js';
import { Recall } from './recall.js';

/** Only the store knows how far the indexes have got, so the command is always sent, and often finds nothing to do. */
export const dueIndexing: DueWork = {
  lane: 'model',
  next: (step) => ({ dueAt: step.now, command: new IndexMessages(step) }),
  mayBeNeeded: async ({ embedder }, conversation) =>
    embedder !== undefined || (await dueSegment(conversation)) !== undefined,
};

class IndexMessages extends WorkCommand {}

@CommandHandler(IndexMessages)
export class IndexMessagesHandler implements ICommandHandler<IndexMessages> {
  constructor(
    private readonly recall: Recall,
    private readonly events: EventBus,
  ) {}

  async execute({ step: { conversation, signal } }: IndexMessages): Promise<StepResult> {
    try {
      return (await this.recall.indexStep(conversation, signal)) ? 'worked' : 'idle';
    } catch (error) {
      if (!signal.aborted) this.events.publish(new BackgroundFailed('indexing', error, conversation.streams));
      return 'failed';
    }
  }
}
