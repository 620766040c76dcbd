import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { defaultLimits } from '#contracts';
import { conversationsKey } from '../api/chat.js';
import { useSession } from '../api/session.js';
import type { Conversation } from '../api/types.js';

export interface ConversationSearch {
  readonly found: readonly Conversation[];
  /** The owners of those whose user's id has the text, the shortest id first so that an exact one leads. */
  readonly users: readonly string[];
  readonly searched: number;
  readonly isSearching: boolean;
  readonly error: Error | null;
  readonly retry: () => unknown;
  /** Absent once there is nothing more to find. */
  readonly more: (() => void) | undefined;
}

const pageSize = 100;
/** Each step shows this many more matches, and reads at most this many more conversations to find them. */
const step = { shown: 50, searched: 2000 };

/** Ids are encrypted, so the server cannot search them. This filters the newest, and tries the text as a user's id. */
export function useConversationSearch(text: string): ConversationSearch {
  const { client } = useSession();
  const [depth, setDepth] = useState({ text, steps: 1 });
  const steps = depth.text === text ? depth.steps : 1;

  const newest = useInfiniteQuery({
    queryKey: conversationsKey,
    queryFn: ({ pageParam: cursor, signal }) =>
      client.listConversations({ limit: pageSize, cursor }, { signal }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    refetchInterval: ({ state }) => (state.data?.pages.length === 1 ? 10_000 : false),
  });
  const { hasNextPage, isFetching, error, fetchNextPage } = newest;
  const ofUser = useQuery({
    queryKey: [...conversationsKey, text],
    queryFn: ({ signal }) => client.listConversations({ userId: text }, { signal }),
    enabled: hasNextPage && text !== '' && text.length <= defaultLimits.idLength,
  });

  const read = newest.data?.pages.flatMap(({ conversations }) => conversations) ?? [];
  const matches = [...read.filter((one) => mentions(one, text)), ...(ofUser.data?.conversations ?? [])];
  const found = [...new Map(matches.map((one) => [one.conversationId, one])).values()];
  const wanted = steps * step.shown;
  const needsMore = hasNextPage && !error && found.length < wanted && read.length < steps * step.searched;
  useEffect(() => {
    if (needsMore && !isFetching) void fetchNextPage();
  }, [needsMore, isFetching, fetchNextPage, read.length]);

  return {
    found: found.slice(0, wanted),
    users: [...new Set(found.flatMap(({ userId }) => userId ?? []))]
      .filter((userId) => contains(userId, text))
      .toSorted((one, other) => one.length - other.length),
    searched: read.length,
    isSearching: newest.isPending || needsMore,
    error,
    retry: newest.refetch,
    more: hasNextPage || found.length > wanted ? () => setDepth({ text, steps: steps + 1 }) : undefined,
  };
}

function mentions({ conversationId, userId, title, metadata }: Conversation, text: string): boolean {
  const fields = [conversationId, userId, title, ...Object.values(metadata ?? {})];
  return fields.some((field) => typeof field === 'string' && contains(field, text));
}

function contains(field: string, text: string): boolean {
  return field.toLowerCase().includes(text.toLowerCase());
}
