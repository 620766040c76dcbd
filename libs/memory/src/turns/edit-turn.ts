import type { ResponseOf } from '#contracts';
import { editTurn, findTurn } from '#conversation';
import { type Call, Commits, HandlesCommand, idempotent, storedMessages } from '../core/index.js';
import { changedAnswer } from './answers.js';
import { newMessages } from './new-messages.js';

@HandlesCommand('editTurn')
export class EditTurnHandler {
  constructor(private readonly commits: Commits) {}

  async execute(call: Call<'editTurn'>): Promise<ResponseOf<'editTurn'>> {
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
