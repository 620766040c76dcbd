import type { ReactNode } from 'react';
import { useChat } from '../api/chat.js';
import { useShownConversation } from '../api/shown-conversation.js';
import type { Conversation } from '../api/types.js';
import { ForkOrigin } from '../forks/fork-origin.js';
import { hrefOf } from '../navigation/route.js';
import { count, number } from '../ui/format.js';
import { Time } from '../ui/text.js';
import { MemorySwitch } from '../users/memory-switch.js';

export function Heading(): ReactNode {
  const { conversation, atRevision } = useChat();
  const { conversationId, userId } = conversation;
  const shown = useShownConversation();
  return (
    <div className="row">
      <title>{`${conversationId} · Turnlog`}</title>
      <h1 className="clip">
        <bdi>{conversationId}</bdi>
      </h1>
      <p className="facts">
        {atRevision !== undefined && <strong className="past">At revision {number(atRevision)}</strong>}
        {shown && <Facts conversation={shown} />}
      </p>
      {userId !== undefined && atRevision === undefined && (
        <MemorySwitch conversation={conversation} userId={userId} />
      )}
    </div>
  );
}

function Facts({ conversation }: { conversation: Conversation }): ReactNode {
  const { userId, lastTurn, tokens, updatedAt } = conversation;
  return (
    <>
      {userId !== undefined && (
        <span className="clip">
          user{' '}
          <a href={hrefOf({ user: userId })}>
            <bdi>{userId}</bdi>
          </a>
        </span>
      )}
      <span>{count(lastTurn, 'turn')}</span>
      <span>{count(tokens, 'token')}</span>
      <span>
        changed <Time at={updatedAt} />
      </span>
      <ForkOrigin conversation={conversation} />
    </>
  );
}
