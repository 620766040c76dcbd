import type { Finish } from '#contracts';
import { type Message, restoreMessage } from '#messages';
import type { Admitted } from '../../gateway/gateway.js';

export interface StoredMessage {
  readonly messageId: string;
  readonly message: Message;
  readonly finish?: Finish | undefined;
  readonly model?: string | undefined;
  readonly masked?: boolean | undefined;
}

export interface StoredTurn {
  readonly turn: number;
  readonly messages: readonly StoredMessage[];
  readonly erased?: boolean | undefined;
}

export interface StoredTurns {
  /** Oldest first. */
  readonly turns: readonly StoredTurn[];
  readonly historyRevision: number;
}

export async function readTurns(
  { execute }: Admitted,
  query: { conversationId: string; limit: number; newestFirst?: boolean; from?: number },
): Promise<StoredTurns> {
  const { turns, historyRevision } = await execute('listTurns', query);
  const restored = turns.map((turn) => ({
    ...turn,
    messages: turn.messages.map((stored) => ({
      ...stored,
      message: restoreMessage(stored.format, stored.message.text, stored.tokens),
    })),
  }));
  return { turns: query.newestFirst ? restored.reverse() : restored, historyRevision };
}

/**
 * Whether a reply broke off on its way, so that the same request again is a retry. One that ran into its cap is
 * `stopped` too, but it did arrive, and "Continue." may follow it twice. Only a reply that arrived names its model.
 */
export function brokeOff({ finish, model }: StoredMessage): boolean {
  return finish === 'error' || (finish === 'stopped' && model === undefined);
}
