import type { ReactNode } from 'react';
import { number } from '../ui/format.js';
import { hrefOf } from './route.js';

/** A link to a conversation other than the open one, at a turn if that is known. */
export function TurnLink({ conversationId, turn }: { conversationId: string; turn?: number }): ReactNode {
  return (
    <a href={hrefOf({ conversation: conversationId, turn })}>
      <bdi>{conversationId}</bdi>
      {turn !== undefined && `, turn ${number(turn)}`}
    </a>
  );
}
