import type { Format } from '#contracts';
import type { CallOptions, ConversationHandle, Item } from './calls.js';

export interface LastTurns {
  readonly turns: Item<'listTurns'>[];
  /** At or before the moment when they were read. */
  readonly historyRevision: number;
}

/** The newest `count` turns, oldest first. */
export async function lastTurns(
  chat: ConversationHandle,
  { count, format }: { count: number; format?: Format | undefined },
  options?: CallOptions,
): Promise<LastTurns> {
  const { lastTurn, historyRevision } = await chat.getConversation({}, options);
  if (count < 1) return { turns: [], historyRevision };
  // A rewind leaves gaps in the numbers, so the range grows until it holds enough turns.
  for (let span = count; ; span *= 2) {
    const turns: Item<'listTurns'>[] = [];
    const range = { from: Math.max(1, lastTurn - span + 1), format };
    for await (const turn of chat.all('listTurns', range, options)) turns.push(turn);
    if (turns.length >= count || span >= lastTurn) return { turns: turns.slice(-count), historyRevision };
  }
}
