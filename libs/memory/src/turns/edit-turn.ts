import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { ResponseOf } from '#contracts';
import { editTurn, findTurn } from '#conversation';
import { ApiCommand } from '../api/call.js';
import { Commits } from '../conversations/commits.js';
import { idempotent } from '../conversations/idempotency.js';
import { storedMessages } from '../conversations/texts.js';
import { changedAnswer } from './answers.js';
import { newMessages } from './new-messages.js';

export class EditTurn extends ApiCommand<'editTurn'> {}

@CommandHandler(EditTurn)
export class EditTurnHandler implements ICommandHandler<EditTurn> {
  constructor(private readonly commits: Commits) {}

  async execute({ call }: EditTurn): Promise<ResponseOf<'editTurn'>> {
    const { turn, expectedHistoryRevision } = call.request;
    const messages = await newMessages(call.request);
    const committed = await this.commits.change(call, {
      idempotent: idempotent('editTurn', call.request),
      decide: async (conversation) => {
        const stored = await storedMessages(conversation, [findTurn(conversation.state, turn, 'turn')]);
        return editTurn(conversation.state, { turn, messages, expectedHistoryRevision }, stored);
      },
    });
    return changedAnswer(committed);
  }
}
