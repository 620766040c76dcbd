import type { UseQueryResult } from '@tanstack/react-query';
import { useChat, useChatQuery } from '../api/chat.js';

/** The newest turn that is not retracted at the revision on screen, or 0. */
export function useLastTurn(): UseQueryResult<number> {
  const { atRevision } = useChat();
  return useChatQuery(['lastTurn', atRevision], async (api, options) => {
    const { turns } = await api.listTurns({ atRevision, newestFirst: true, limit: 1 }, options);
    return turns[0]?.turn ?? 0;
  });
}
