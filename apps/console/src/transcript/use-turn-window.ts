import { type InfiniteData, useInfiniteQuery, type UseInfiniteQueryResult } from '@tanstack/react-query';
import { chatKey, useChat } from '../api/chat.js';
import { readExact } from '../api/exact.js';
import { useSession } from '../api/session.js';
import type { Turn } from '../api/types.js';
import type { TurnRange } from '../ui/format.js';

type Place = { readonly from: number } | { readonly to: number };

export interface TurnPage {
  readonly turns: readonly Turn[];
  /** The turn numbers that it accounts for, the retracted ones among them. */
  readonly from: number;
  readonly to: number;
}

const pageTurns = 25;
const maxPages = 6;
export const windowTurns = pageTurns * maxPages;

/**
 * A few pages of turns around the reader. Nothing is drawn or reserved for the rest, so neither the cost nor
 * the height of the page grows with the conversation: browsers cap an element at some millions of pixels.
 */
export function useTurnWindow(
  { firstTurn, lastTurn }: TurnRange,
  start: number | undefined,
  identity: string,
): UseInfiniteQueryResult<InfiniteData<TurnPage>> {
  const { api, atRevision } = useChat();
  const { client } = useSession();
  const read = async (place: Place, signal: AbortSignal): Promise<TurnPage> => {
    const request = { from: firstTurn, to: lastTurn, ...place, atRevision, limit: pageTurns };
    const { turns, nextCursor } = await readExact(
      client,
      'listTurns',
      {
        ...request,
        conversationId: api.conversationId,
        edits: true,
        uiCopies: true,
        newestFirst: 'to' in place,
      },
      { signal },
    );
    const reached = turns.at(-1)?.turn;
    if ('from' in place)
      return { turns, from: place.from, to: nextCursor ? (reached ?? lastTurn) : lastTurn };
    return { turns: turns.toReversed(), from: nextCursor ? (reached ?? firstTurn) : firstTurn, to: place.to };
  };
  return useInfiniteQuery({
    queryKey: [...chatKey(api.conversationId), 'turns', atRevision, identity],
    queryFn: ({ pageParam, signal }) => read(pageParam, signal),
    initialPageParam: (start === undefined ? { to: lastTurn } : { from: Math.min(start, lastTurn) }) as Place,
    getNextPageParam: ({ to }) => (to < lastTurn ? { from: to + 1 } : undefined),
    getPreviousPageParam: ({ from }) => (from > firstTurn ? { to: from - 1 } : undefined),
    maxPages,
  });
}
