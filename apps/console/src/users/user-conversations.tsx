import { useInfiniteQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useSession } from '../api/session.js';
import type { Conversation } from '../api/types.js';
import { userKey } from '../api/user.js';
import { ForkOrigin } from '../forks/fork-origin.js';
import { TurnLink } from '../navigation/turn-link.js';
import { count, number } from '../ui/format.js';
import { Failure, Loading } from '../ui/states.js';
import { Time } from '../ui/text.js';
import { MemorySwitch } from './memory-switch.js';

/** The user's conversations, newest first. On a narrow screen they start folded, to leave room for the memories. */
export function UserConversations({ userId }: { userId: string }): ReactNode {
  const { client } = useSession();
  const [startsOpen] = useState(() => matchMedia('(width >= 1100px)').matches);
  const pages = useInfiniteQuery({
    queryKey: [...userKey(userId), 'conversations'],
    queryFn: ({ pageParam: cursor, signal }) =>
      client.listConversations({ userId, limit: 50, cursor }, { signal }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    refetchInterval: 5000,
    refetchOnWindowFocus: true,
  });
  const conversations = pages.data?.pages.flatMap((page) => page.conversations) ?? [];
  return (
    <details className="user-conversations" open={startsOpen}>
      <summary>
        <strong>Conversations</strong> {pages.data && number(conversations.length)}
        {pages.hasNextPage && '+'}
      </summary>
      {pages.error && <Failure error={pages.error} onRetry={pages.refetch} />}
      {pages.isPending && <Loading />}
      {pages.isSuccess && conversations.length === 0 && (
        <p className="muted">No conversation has this user. Ids are case-sensitive.</p>
      )}
      <ul>
        {conversations.map((conversation) => (
          <Entry key={conversation.conversationId} conversation={conversation} userId={userId} />
        ))}
      </ul>
      {pages.hasNextPage && (
        <button className="link" onClick={() => void pages.fetchNextPage({ cancelRefetch: false })}>
          Older conversations
        </button>
      )}
    </details>
  );
}

function Entry({ conversation, userId }: { conversation: Conversation; userId: string }): ReactNode {
  const { conversationId, title, lastTurn, updatedAt } = conversation;
  return (
    <li>
      <strong className="clip">
        <TurnLink conversationId={conversationId} />
      </strong>
      {title !== undefined && (
        <span className="clip">
          <bdi>{title}</bdi>
        </span>
      )}
      <p className="facts">
        <span>{count(lastTurn, 'turn')}</span>
        <Time at={updatedAt} />
        <ForkOrigin conversation={conversation} />
      </p>
      <MemorySwitch conversation={conversation} userId={userId} />
    </li>
  );
}
