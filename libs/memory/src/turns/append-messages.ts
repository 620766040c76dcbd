import { Injectable } from '@nestjs/common';
import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { fieldPath, type RequestOf, type ResponseOf } from '#contracts';
import { appendMessages, claimForUser, type Proposed } from '#conversation';
import { ApiCommand } from '../api/call.js';
import { Commits, type Committed } from '../conversations/commits.js';
import type { Conversation } from '../conversations/conversation.js';
import type { Addressed } from '../conversations/conversations.js';
import { idempotent } from '../conversations/idempotency.js';
import { userIdOf } from '../conversations/texts.js';
import { ReceiptLog } from '../receipts/receipt-log.js';
import { appendedAnswer } from './answers.js';
import { isReply, newMessages } from './new-messages.js';

export interface AppendOptions {
  /** Where the fields stand in the request, for errors. */
  readonly base?: readonly string[];
  /** Can refuse the events before they are stored. */
  readonly vet?: (conversation: Conversation, events: readonly Proposed[]) => Promise<void>;
}

/** Appending, which building a prompt can also begin with. */
@Injectable()
export class Appender {
  constructor(
    private readonly commits: Commits,
    private readonly receipts: ReceiptLog,
  ) {}

  async append(
    call: Addressed & { readonly request: RequestOf<'appendMessages'> },
    { base = [], vet }: AppendOptions = {},
  ): Promise<Committed> {
    const { userId, receiptId, expectedHistoryRevision } = call.request;
    const sent = await newMessages(call.request, { base });
    return this.commits.write(call, {
      idempotent: idempotent('appendMessages', call.request),
      decide: async (conversation) => {
        const receipt = await this.receipts.revisionOf(
          conversation,
          receiptId,
          fieldPath([...base, 'receiptId']),
        );
        const messages = receipt
          ? sent.map((added) => (isReply(added) ? { ...added, receipt } : added))
          : sent;
        const events = [
          ...(await claimFor(conversation, userId)),
          ...appendMessages(conversation.state, { messages, expectedHistoryRevision }),
        ];
        await vet?.(conversation, events);
        return events;
      },
    });
  }
}

export async function claimFor(conversation: Conversation, userId: string | undefined): Promise<Proposed[]> {
  return userId === undefined ? [] : claimForUser(await userIdOf(conversation), userId);
}

export class AppendMessages extends ApiCommand<'appendMessages'> {}

@CommandHandler(AppendMessages)
export class AppendMessagesHandler implements ICommandHandler<AppendMessages> {
  constructor(private readonly appender: Appender) {}

  async execute({ call }: AppendMessages): Promise<ResponseOf<'appendMessages'>> {
    return appendedAnswer(await this.appender.append(call));
  }
}
