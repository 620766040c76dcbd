import { useInfiniteQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useChat } from '../api/chat.js';
import { useHref, useRoute } from '../navigation/route.js';
import { number } from '../ui/format.js';
import { NeedsScope } from '../ui/needs-scope.js';
import { Failure, Loading } from '../ui/states.js';
import { Time } from '../ui/text.js';
import { receiptPollMs } from './use-next-prompt.js';

interface ReceiptListProps {
  readonly summaryId?: string;
  readonly summaryRevision?: number;
  readonly none: string;
}

/** Recorded prompts, newest first: all of them, or those that carried a summary. */
export function ReceiptList(props: ReceiptListProps): ReactNode {
  return (
    <NeedsScope scope="audit" to="list recorded prompts">
      <Receipts {...props} />
    </NeedsScope>
  );
}

function Receipts({ summaryId, summaryRevision, none }: ReceiptListProps): ReactNode {
  const { api } = useChat();
  const href = useHref();
  const route = useRoute();
  const limit = summaryId === undefined ? 30 : 3;
  const pages = useInfiniteQuery({
    queryKey: ['receipts', api.conversationId, summaryId, summaryRevision],
    queryFn: ({ pageParam: cursor, signal }) =>
      api.listReceipts({ summaryId, summaryRevision, newestFirst: true, limit, cursor }, { signal }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    refetchInterval: ({ state }) => (state.data?.pages.length === 1 ? receiptPollMs : false),
  });
  if (pages.error) return <Failure error={pages.error} onRetry={pages.refetch} />;
  if (!pages.data) return <Loading />;
  const receipts = pages.data.pages.flatMap((page) => page.receipts);
  if (receipts.length === 0) return <p className="muted">{none}</p>;
  return (
    <>
      <ul className="choices">
        {receipts.map(({ receiptId, recordedAt, strategy, tokens, budget, parts }) => {
          const carried = parts.find((part) => summaryId !== undefined && part.summaryId === summaryId);
          return (
            <li key={receiptId}>
              <a
                href={href({ view: 'prompts', receipt: receiptId })}
                aria-current={receiptId === route.receipt || undefined}
              >
                <strong>
                  <Time at={recordedAt} />
                </strong>
                <span className="facts">
                  <span>{strategy}</span>
                  <span>
                    {number(tokens)} of {number(budget)} tokens
                  </span>
                  {carried && <span>carried revision {carried.summaryRevision}</span>}
                </span>
              </a>
            </li>
          );
        })}
      </ul>
      {pages.hasNextPage && (
        <button
          className="link"
          disabled={pages.isFetchingNextPage}
          onClick={() => void pages.fetchNextPage()}
        >
          Older prompts
        </button>
      )}
    </>
  );
}
