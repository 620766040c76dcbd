import type { ResponseOf } from '#contracts';
import { rewind } from '#conversation';
import { type Call, Commits, HandlesCommand, idempotent } from '../core/index.js';
import { changedAnswer } from './answers.js';

@HandlesCommand('rewind')
export class RewindHandler {
  constructor(private readonly commits: Commits) {}

  async execute(call: Call<'rewind'>): Promise<ResponseOf<'rewind'>> {
    const committed = await this.commits.change(call, {
      idempotent: idempotent('rewind', call.request),
      decide: ({ state }) => rewind(state, call.request),
    });
    return changedAnswer(committed);
  }
}
