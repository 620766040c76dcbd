import type { ResponseOf } from '#contracts';
import { invalidateByHand } from '#conversation';
import { type Call, Commits, HandlesCommand, idempotent } from '../core/index.js';
import { changedAnswer } from '../turns/answers.js';

@HandlesCommand('invalidateSummary')
export class InvalidateSummaryHandler {
  constructor(private readonly commits: Commits) {}

  async execute(call: Call<'invalidateSummary'>): Promise<ResponseOf<'invalidateSummary'>> {
    const committed = await this.commits.change(call, {
      idempotent: idempotent('invalidateSummary', call.request),
      decide: ({ state }) => invalidateByHand(state, call.request),
    });
    return { invalidated: changedAnswer(committed).invalidated };
  }
}
