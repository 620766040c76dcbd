import { Injectable } from '@nestjs/common';
import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { hasErrorCode, type ResponseOf } from '#contracts';
import { ApiCommand } from '../api/call.js';
import { Commits } from '../conversations/commits.js';
import type { Conversation } from '../conversations/conversation.js';
import { Conversations } from '../conversations/conversations.js';
import { Ports } from '../ports.js';
import { completeDeletion } from './destroy-keys.js';

@Injectable()
export class Deleter {
  constructor(
    private readonly ports: Ports,
    private readonly commits: Commits,
  ) {}

  /** Also finishes a deletion that another caller began. */
  async delete(conversation: Conversation, actor: string): Promise<void> {
    try {
      await this.commits.commit(conversation, actor, {
        decide: () => [{ type: 'ConversationDeleted', data: {} }],
      });
    } catch (error) {
      if (!hasErrorCode(error, 'not_found')) throw error;
    }
    await completeDeletion(this.ports.store, conversation.streams);
  }
}

export class DeleteConversation extends ApiCommand<'deleteConversation'> {}

@CommandHandler(DeleteConversation)
export class DeleteConversationHandler implements ICommandHandler<DeleteConversation> {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly deleter: Deleter,
  ) {}

  async execute({ call }: DeleteConversation): Promise<ResponseOf<'deleteConversation'>> {
    try {
      await this.deleter.delete(await this.conversations.get(call), call.caller.actor);
    } finally {
      // Also before `not_found`, which tells a caller who retries that the deletion is complete.
      await this.ports.store.keys.purged();
    }
    return { deleted: true };
  }
}
