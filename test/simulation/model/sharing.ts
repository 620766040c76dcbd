import type { Chat } from './chat.js';
import type { Text } from './text.js';

/** The conversation that gave a turn its number. */
function beginnerOf(chat: Chat, turn: number): Chat {
  const { forkedFrom } = chat;
  return forkedFrom && turn <= forkedFrom.lastTurn ? beginnerOf(forkedFrom.chat, turn) : chat;
}

/** What a conversation has in common with others of its family, and so loses when they are redacted. */
export class Shared {
  constructor(
    private readonly chat: Chat,
    private readonly others: readonly Chat[],
  ) {}

  /** Whether the number means the same turn, though each may have changed it since. */
  hasTurn(turn: number | undefined) {
    if (turn === undefined) return false;
    return this.others.some((other) => beginnerOf(other, turn) === beginnerOf(this.chat, turn));
  }

  hasText({ origin }: Text) {
    return this.others.some(({ texts }) => texts.some((text) => text.origin === origin));
  }
}
