import { type ReactNode, useState } from 'react';
import { useChat, useChatQuery } from '../api/chat.js';
import { readExact } from '../api/exact.js';
import { useSession } from '../api/session.js';
import type { Summary } from '../api/types.js';
import { TurnCard } from '../transcript/turn-card.js';
import { Loaded } from '../ui/states.js';

const maxMessages = 200;

/** The messages that a span summary covers. A roll-up can cover thousands, so they come a page at a time. */
export function SpanMessages({ summary }: { summary: Summary }): ReactNode {
  const { atRevision } = useChat();
  const { client } = useSession();
  const { firstTurn: turn, firstMessageId, lastMessageId: toMessageId } = summary;
  const [pageStarts, setPageStarts] = useState([firstMessageId]);
  const request = {
    from: turn,
    to: turn,
    fromMessageId: pageStarts.at(-1),
    toMessageId,
    maxMessages,
    atRevision,
    edits: true,
  };
  const page = useChatQuery(['span', request], ({ conversationId }, options) =>
    readExact(client, 'listTurns', { conversationId, ...request }, options),
  );

  return (
    <div
      key={pageStarts.length}
      className="turn-scroller"
      role="region"
      aria-label="Source messages"
      tabIndex={0}
    >
      <Loaded query={page}>
        {({ turns: [found] }) =>
          found && (found.messages.length > 0 || found.erased) ? (
            <>
              <TurnCard turn={found} isHighlighted={false} mark={undefined} actions={undefined} />
              <p className="row loading">
                {pageStarts.length > 1 && (
                  <button onClick={() => setPageStarts(pageStarts.slice(0, -1))}>Earlier messages</button>
                )}
                {found.nextMessageId !== undefined && (
                  <button onClick={() => setPageStarts([...pageStarts, found.nextMessageId])}>
                    Later messages
                  </button>
                )}
              </p>
            </>
          ) : (
            <p className="loading">These messages were retracted.</p>
          )
        }
      </Loaded>
    </div>
  );
}
