import { hasErrorCode, type ResponseOf, TurnlogError } from '#contracts';
import { type Call, Conversations, HandlesCommand, Ports } from '../core/index.js';
import { Eraser } from './eraser.js';

@HandlesCommand('deleteConversation')
export class DeleteConversationHandler {
  constructor(
    private readonly ports: Ports,
    private readonly conversations: Conversations,
    private readonly eraser: Eraser,
  ) {}

  async execute(call: Call<'deleteConversation'>): Promise<ResponseOf<'deleteConversation'>> {
    try {
      await this.eraser.delete(await this.conversations.get(call), call.caller.actor);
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
