import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useEffect, useRef, useState } from 'react';
import type { ConversationHandle } from '#client';
import { chatKey, conversationKey } from '../api/chat.js';
import { queryClient } from '../api/session.js';
import type { Conversation } from '../api/types.js';

const pollMs = 2000;

/**
 * Polls the conversation, and refetches all that is on screen whenever its revision changes. A stream of events would
 * need the audit scope, and would hold one of a browser's six connections for each tab.
 */
export function useLiveConversation(api: ConversationHandle): UseQueryResult<Conversation> {
  const { conversationId } = api;
  const query = useQuery({
    queryKey: conversationKey(conversationId),
    queryFn: ({ signal }) => api.getConversation({}, { signal }),
    refetchInterval: ({ state }) => (state.data ? pollMs : false),
  });

  const revision = query.data?.revision;
  const shown = useRef(revision);
  const [isRefreshing, setRefreshing] = useState(false);
  useEffect(() => {
    shown.current ??= revision;
    // One refresh at a time, or a busy conversation would cancel each slow read before it ends.
    if (isRefreshing || shown.current === revision) return;
    shown.current = revision;
    setRefreshing(true);
    void refresh(conversationId).finally(() => setRefreshing(false));
  }, [conversationId, revision, isRefreshing]);
  return query;
}

async function refresh(conversationId: string): Promise<void> {
  const filters = { queryKey: chatKey(conversationId) };
  // A read in flight may have begun before the change, so it is waited for and then repeated.
  await queryClient.refetchQueries({ ...filters, fetchStatus: 'fetching' }, { cancelRefetch: false });
  await queryClient.invalidateQueries(filters);
}
