import type { ResponseOf } from '#contracts';
import { instructionsTurn, resendHistory } from '#conversation';
import { runCounting } from '#threads';
import { type Call, Commits, HandlesCommand, Ports, storedWithUiCopies } from '../core/index.js';
import { receiptRevisionOf } from '../receipts/receipt-log.js';
import { appendedAnswer } from './answers.js';
import { claimFor } from './append-messages.js';
import { newMessages, withLastReply } from './new-messages.js';
import { hiddenVersions } from './read-versions.js';

@HandlesCommand('resendMessages')
export class ResendMessagesHandler {
  constructor(
    private readonly ports: Ports,
    private readonly commits: Commits,
  ) {}

  async execute(call: Call<'resendMessages'>): Promise<ResponseOf<'resendMessages'>> {
    const { userId, receiptId, expectedHistoryRevision, regenerate } = call.request;
    const { limits } = this.ports;
    const sent = await newMessages(call.request, { isResent: true });
    const committed = await this.commits.write(call, {
      decide: async (conversation) => {
        const { state } = conversation;
        const receipt = await receiptRevisionOf(conversation, receiptId);
        const messages = receipt ? withLastReply(sent, { receipt }) : sent;
        const stored = await storedWithUiCopies(conversation, [
          ...state.transcript.standing(instructionsTurn),
        ]);
        const hidden = await hiddenVersions(conversation);
        const command = {
          messages,
          expectedHistoryRevision,
          regenerate,
          maxMessages: limits.messagesPerRequest,
        };
        return [
          ...(await claimFor(conversation, userId)),
          ...(await runCounting(() => resendHistory(state, command, stored, hidden))),
        ];
      },
    });
    return appendedAnswer(committed);
  }
}
