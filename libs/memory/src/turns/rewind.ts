import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { ResponseOf } from '#contracts';
import { rewind } from '#conversation';
import { ApiCommand } from '../api/call.js';
import { Commits } from '../conversations/commits.js';
import { idempotent } from '../conversations/idempotency.js';
import { changedAnswer } from './answers.js';

export class Rewind extends ApiCommand<'rewind'> {}

@CommandHandler(Rewind)
export class RewindHandler implements ICommandHandler<Rewind> {
  constructor(private readonly commits: Commits) {}

  async execute({ call }: Rewind): Promise<ResponseOf<'rewind'>> {
    const committed = await this.commits.change(call, {
      idempotent: idempotent('rewind', call.request),
      decide: ({ state }) => rewind(state, call.request),
    });
    return changedAnswer(committed);
  }
}
