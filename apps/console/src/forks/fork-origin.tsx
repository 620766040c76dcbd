import type { ReactNode } from 'react';
import type { Conversation } from '../api/types.js';
import { TurnLink } from '../navigation/turn-link.js';
import { number } from '../ui/format.js';

/** Where a fork came from. Nothing for any other conversation. */
export function ForkOrigin({ conversation: { forkedFrom } }: { conversation: Conversation }): ReactNode {
  if (!forkedFrom) return null;
  const { conversationId } = forkedFrom;
  // A fork at turn 0 copied the instructions alone.
  const turn = forkedFrom.turn || undefined;
  return (
    <span>
      Forked from{' '}
      {conversationId === undefined ? (
        `a deleted conversation${turn === undefined ? '' : `, turn ${number(turn)}`}`
      ) : (
        <TurnLink conversationId={conversationId} turn={turn} />
      )}
    </span>
  );
}
