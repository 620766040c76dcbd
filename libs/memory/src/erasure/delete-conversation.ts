import { Injectable } from '@nestjs/common';
import { hasErrorCode, type ResponseOf, TurnlogError } from '#contracts';
import { Commits, completeDeletion, Conversations, HandlesCommand, Ports } from '../core/index.js';
import type { Call, Conversation } from '../core/index.js';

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

@HandlesCommand('deleteConversation')
export class DeleteConversationHandler {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly deleter: Deleter,
  ) {}

  async execute(call: Call<'deleteConversation'>): Promise<ResponseOf<'deleteConversation'>> {
    try {
      await this.deleter.delete(await this.conversations.get(call), call.caller.actor);
    } catch (error) {
      if (hasErrorCode(error, 'not_found')) await this.awaitEarlierDeletion();
      throw error;
    }
    await this.ports.store.keys.purged();
    return { deleted: true };
  }

  /**
   * `not_found` tells a caller who retries that the deletion is complete. A deleted id leaves no trace, so one
   * that never existed must wait too.
   */
  private async awaitEarlierDeletion(): Promise<void> {
    try {
      await this.ports.store.keys.purged();
    } catch (error) {
      if (!hasErrorCode(error, 'store_unavailable')) throw error;
      const detail = `There is no such conversation. If it was deleted, its keys may remain. ${error.message}`;
      throw new TurnlogError('store_unavailable', detail, {}, { cause: error });
    }
  }
}
