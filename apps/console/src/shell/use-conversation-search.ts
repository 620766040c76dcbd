import { useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { conversationsKey } from '../api/chat.js';
import { queryClient, useSession } from '../api/session.js';
import type { Conversation } from '../api/types.js';
import { contains, refreshSearch, type Search, searchFurther, startSearch } from './conversation-search.js';

export interface ConversationSearch {
  readonly found: readonly Conversation[];
  /** The owners of those whose user's id has the text, the shortest id first so that an exact one leads. */
  readonly users: readonly string[];
  readonly searched: number;
  readonly isSearching: boolean;
  readonly error: Error | null;
  readonly refresh: () => unknown;
  /** Absent once there is nothing more to find. */
  readonly more: (() => void) | undefined;
}

/** Each step shows this many more matches, and reads at most this many more conversations to find them. */
const step = { shown: 50, searched: 2000 };
const pollMs = 5000;

/** Searches a page at a time until it has enough, and from then on keeps what it found up to date. */
export function useConversationSearch(text: string): ConversationSearch {
  const { client } = useSession();
  const [depth, setDepth] = useState({ text, steps: 1 });
  const steps = depth.text === text ? depth.steps : 1;
  const wanted = steps * step.shown;
  const isShort = ({ cursor, found, searched }: Search): boolean =>
    cursor !== undefined && found.length < wanted && searched < steps * step.searched;

  const queryKey = [...conversationsKey, text];
  const { data, error, isPending, isFetching, refetch } = useQuery({
    queryKey,
    queryFn: ({ signal }) => {
      const search = queryClient.getQueryData<Search>(queryKey);
      if (!search) return startSearch(client, text, { signal });
      if (isShort(search)) return searchFurther(client, search, { signal });
      return refreshSearch(client, { search, wanted }, { signal });
    },
    refetchInterval: pollMs,
    refetchOnWindowFocus: true,
  });
  const needsMore = data !== undefined && !error && isShort(data);
  useEffect(() => {
    if (needsMore && !isFetching) void refetch({ cancelRefetch: false });
  }, [needsMore, isFetching, refetch, data]);

  const found = data?.found ?? [];
  const hasMore = data?.cursor !== undefined || found.length > wanted;
  return {
    found: found.slice(0, wanted),
    users: [...new Set(found.flatMap(({ userId }) => userId ?? []))]
      .filter((userId) => contains(userId, text))
      .toSorted((one, other) => one.length - other.length),
    searched: data?.searched ?? 0,
    isSearching: isPending || needsMore,
    error,
    refresh: refetch,
    more: hasMore ? () => setDepth({ text, steps: steps + 1 }) : undefined,
  };
}
