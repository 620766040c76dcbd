import type { Finish } from '#contracts';
import type { TurnEnd } from '#memory';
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

/** The way to the stored history, for a caller who has been let in. */
export interface History extends Admitted {
  readonly latestTurnEnd: (conversationId: string, messageCount: number) => Promise<TurnEnd>;
}

/** The latest turn, with only its last `messageCount` messages. */
export async function readEnd(
  { latestTurnEnd }: History,
  conversationId: string,
  messageCount: number,
): Promise<StoredTurns & Pick<TurnEnd, 'isWhole' | 'usesCall'>> {
  const end = await latestTurnEnd(conversationId, messageCount);
  return { ...end, turns: restoreTurns(end.turns) };
}

export async function readTurns(
  { execute }: Admitted,
  query: { conversationId: string; limit: number; newestFirst?: boolean; from?: number },
): Promise<StoredTurns> {
  const { turns, historyRevision } = await execute('listTurns', query);
  const restored = restoreTurns(turns);
  return { turns: query.newestFirst ? restored.reverse() : restored, historyRevision };
}

function restoreTurns(turns: TurnEnd['turns']): StoredTurn[] {
  return turns.map((turn) => ({
    ...turn,
    messages: turn.messages.map((stored) => ({
      ...stored,
      message: restoreMessage(stored.format, stored.message.text, stored.tokens),
    })),
  }));
}

/**
 * Whether a reply broke off on its way, so that the same request again is a retry. One that ran into its cap is
 * `stopped` too, but it did arrive, and "Continue." may follow it twice. Only a reply that arrived names its model.
 */
export function brokeOff({ finish, model }: StoredMessage): boolean {
  return finish === 'error' || (finish === 'stopped' && model === undefined);
}
