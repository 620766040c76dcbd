import './users.css';
import { type ReactNode, useId } from 'react';
import { useCan } from '../api/scopes.js';
import type { Memory } from '../api/types.js';
import { hrefOf } from '../navigation/route.js';
import { TurnLink } from '../navigation/turn-link.js';
import { Badge } from '../ui/states.js';
import { Text, Time } from '../ui/text.js';

export type MemoryAction = 'Correct' | 'Forget';
export type MemoryActions = (action: MemoryAction, memory: Memory) => void;

interface MemoryCardProps {
  readonly userId: string;
  readonly memory: Memory;
  /** The memory that superseded it. */
  readonly successor?: Memory;
  readonly mark?: string;
  /** Set on the memory's own page, which needs no link to itself. */
  readonly isOpen?: boolean;
  readonly actions: MemoryActions;
}

export function MemoryCard({ userId, memory, successor, mark, isOpen, actions }: MemoryCardProps): ReactNode {
  const { memoryId, status, supersededBy } = memory;
  // Every card has the same controls, so a screen reader gives the memory's words with each.
  const wordsId = useId();
  const canWrite = useCan('write');
  return (
    <article className="card memory" data-status={status}>
      <div id={wordsId}>
        <MemoryWords memory={memory} mark={mark} />
      </div>
      {status === 'superseded' && (
        <p className="successor">
          <Badge tone="warn">superseded</Badge>
          {supersededBy !== undefined && (
            <span className="clip">
              by{' '}
              <a href={hrefOf({ user: userId, memory: supersededBy })}>
                <bdi>{successor?.text.slice(0, 200) ?? 'a later memory'}</bdi>
              </a>
            </span>
          )}
        </p>
      )}
      <div className="row">
        <MemorySource memory={memory} />
        <span className="memory-actions push">
          {!isOpen && (
            <a href={hrefOf({ user: userId, memory: memoryId })} aria-describedby={wordsId}>
              Prompts
            </a>
          )}
          {canWrite && status === 'current' && (
            <button className="quiet" aria-describedby={wordsId} onClick={() => actions('Correct', memory)}>
              Correct
            </button>
          )}
          {canWrite && (
            <button className="quiet" aria-describedby={wordsId} onClick={() => actions('Forget', memory)}>
              Forget
            </button>
          )}
        </span>
      </div>
    </article>
  );
}

export function MemoryWords({ memory, mark }: { memory: Memory; mark?: string }): ReactNode {
  return (
    <>
      <Text text={memory.text} mark={mark} />
      {memory.paraphrase !== undefined && (
        <div className="paraphrase">
          <span>Paraphrase</span>
          <Text text={memory.paraphrase} mark={mark} />
        </div>
      )}
    </>
  );
}

export function MemorySource({ memory }: { memory: Memory }): ReactNode {
  const { sentAt, conversationId, turn, speaker } = memory;
  return (
    <p className="facts">
      <Time at={sentAt} />
      {conversationId === undefined ? (
        <span>asserted</span>
      ) : (
        <span>
          said{' '}
          {speaker !== undefined && (
            <>
              by <bdi>{speaker}</bdi>{' '}
            </>
          )}
          in <TurnLink conversationId={conversationId} turn={turn} />
        </span>
      )}
    </p>
  );
}
