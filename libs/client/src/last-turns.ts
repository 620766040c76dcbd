import { collect, type Format, maxPageSize } from '#contracts';
import type { ConversationHandle, Item } from './calls.js';
import type { CallOptions } from './transport/options.js';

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
  const { historyRevision } = await chat.getConversation({}, options);
  if (count < 1) return { turns: [], historyRevision };
  const request = { format, newestFirst: true, limit: Math.min(count, maxPageSize) };
  const turns = await collect(chat.all('listTurns', request, options), count);
  return { turns: turns.reverse(), historyRevision };
}
