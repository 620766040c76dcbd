import { useInfiniteQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useRef } from 'react';
import { hasErrorCode } from '#contracts';
import { useSession } from '../api/session.js';
import type { Memory } from '../api/types.js';
import { userKey } from '../api/user.js';
import { hrefOf } from '../navigation/route.js';
import { NeedsScope } from '../ui/needs-scope.js';
import { ShowMore } from '../ui/show-more.js';
import { Failure, Loading } from '../ui/states.js';
import { Time } from '../ui/text.js';
import { type MemoryActions, MemoryCard } from './memory-card.js';

interface MemoryDetailProps {
  readonly userId: string;
  readonly memoryId: string;
  readonly memories: readonly Memory[];
  readonly actions: MemoryActions;
}

/** One memory, with those that it superseded and the prompts that carried it. */
export function MemoryDetail({ userId, memoryId, memories, actions }: MemoryDetailProps): ReactNode {
  const memory = memories.find((one) => one.memoryId === memoryId);
  const successor = memories.find((one) => one.memoryId === memory?.supersededBy);
  const earlier = memories.filter((one) => one.supersededBy === memoryId);
  // The link that led here has left the page, and the keyboard's focus would go with it.
  const page = useRef<HTMLDivElement>(null);
  useEffect(() => page.current?.focus(), []);

  return (
    <div ref={page} className="page memories" tabIndex={-1}>
      <div className="row">
        <h2>Memory</h2>
        <code className="muted">{memoryId}</code>
        <a className="push" href={hrefOf({ user: userId })}>
          All memories
        </a>
      </div>
      {memory ? (
        <MemoryCard userId={userId} memory={memory} successor={successor} isOpen actions={actions} />
      ) : (
        <p className="note" data-tone="warn" role="status">
          The user has no memory with this id now. It may have been forgotten, or said again under a new id,
          or its source was changed, erased or is no longer shared.
        </p>
      )}
      {earlier.length > 0 && <h3>It superseded</h3>}
      <ShowMore items={earlier} first={3}>
        {(one) => (
          <MemoryCard key={one.memoryId} userId={userId} memory={one} successor={memory} actions={actions} />
        )}
      </ShowMore>
      <h3>Prompts that carried it</h3>
      <NeedsScope scope="audit" to="list them">
        <MemoryPrompts userId={userId} memoryId={memoryId} />
      </NeedsScope>
    </div>
  );
}

function MemoryPrompts({ userId, memoryId }: { userId: string; memoryId: string }): ReactNode {
  const { client } = useSession();
  const pages = useInfiniteQuery({
    queryKey: [...userKey(userId), 'receipts', memoryId],
    queryFn: ({ pageParam: cursor, signal }) =>
      client.listMemoryReceipts({ userId, memoryId, limit: 30, cursor }, { signal }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
  });
  if (hasErrorCode(pages.error, 'not_found')) return <p className="muted">They are not known for this id.</p>;
  if (pages.error) return <Failure error={pages.error} onRetry={pages.refetch} />;
  if (!pages.data) return <Loading />;
  const receipts = pages.data.pages.flatMap((page) => page.receipts);
  if (receipts.length === 0 && !pages.hasNextPage)
    return <p className="muted">No recorded prompt carried it.</p>;
  return (
    <>
      <ul className="choices card memory-prompts">
        {receipts.map(({ conversationId, receiptId, recordedAt }) => (
          <li key={receiptId}>
            <a href={hrefOf({ conversation: conversationId, view: 'prompts', receipt: receiptId })}>
              <strong className="clip">
                <bdi>{conversationId}</bdi>
              </strong>
              <span className="facts">
                <Time at={recordedAt} />
                <code>{receiptId}</code>
              </span>
            </a>
          </li>
        ))}
      </ul>
      {pages.hasNextPage && (
        <button className="link" onClick={() => void pages.fetchNextPage({ cancelRefetch: false })}>
          More prompts
        </button>
      )}
    </>
  );
}
