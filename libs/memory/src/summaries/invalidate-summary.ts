import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { ResponseOf } from '#contracts';
import { invalidateByHand } from '#conversation';
import { ApiCommand } from '../api/call.js';
import { Commits } from '../conversations/commits.js';
import { idempotent } from '../conversations/idempotency.js';
import { changedAnswer } from '../turns/answers.js';

export class InvalidateSummary extends ApiCommand<'invalidateSummary'> {}

@CommandHandler(InvalidateSummary)
export class InvalidateSummaryHandler implements ICommandHandler<InvalidateSummary> {
  constructor(private readonly commits: Commits) {}

  async execute({ call }: InvalidateSummary): Promise<ResponseOf<'invalidateSummary'>> {
    const committed = await this.commits.change(call, {
      idempotent: idempotent('invalidateSummary', call.request),
      decide: ({ state }) => invalidateByHand(state, call.request),
    });
    return { invalidated: changedAnswer(committed).invalidated };
  }
}
