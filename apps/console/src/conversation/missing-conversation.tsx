import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect } from 'react';
import { refetchConversation } from '../api/chat.js';
import { useSession } from '../api/session.js';
import { Empty } from '../ui/states.js';

/** Says that an id is unknown, until a conversation is stored under it. */
export function MissingConversation({ conversationId }: { conversationId: string }): ReactNode {
  const { client } = useSession();
  const { data } = useQuery({
    queryKey: ['missing', conversationId],
    queryFn: ({ signal }) => client.getConversations({ conversationIds: [conversationId] }, { signal }),
    refetchInterval: 2000,
  });
  useEffect(() => {
    if (data?.conversations.length) refetchConversation(conversationId);
  }, [data, conversationId]);
  return (
    <Empty title="No such conversation" level={1}>
      Nothing is stored under “<bdi>{conversationId}</bdi>”. Ids are case-sensitive, and it may have been
      erased.
    </Empty>
  );
}
