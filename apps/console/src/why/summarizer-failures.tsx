import type { ReactNode } from 'react';
import { useChat } from '../api/chat.js';
import { useHref, useRoute } from '../navigation/route.js';
import { count, historyRange } from '../ui/format.js';
import { Time } from '../ui/text.js';
import { RetryButton } from './retry-button.js';

/** The banner over every view of a conversation whose summarizer fails. It names an attempt only if one will come. */
export function SummarizerFailures(): ReactNode {
  const { failures } = useChat().conversation;
  const href = useHref();
  const shownRepair = useRoute().repair;
  // One that waits for the operator comes before those that are retried anyway.
  const first = failures.find(({ willRetry }) => !willRetry) ?? failures[0];
  if (!first) return null;
  const { attempts, detail, willRetry, retryAt, repairId, summaryId } = first;
  return (
    <div className="banner row" role="status">
      <p>
        The summarizer has failed {count(attempts, 'time')} on {historyRange(first)}
        {failures.length > 1 && `, and on ${count(failures.length - 1, 'other range')}`}.{' '}
        {willRetry ? (
          <>
            Next attempt: <Time at={retryAt} />.
          </>
        ) : (
          <>
            It will not try again by itself, and{' '}
            <a href={href({ view: 'summaries', summary: summaryId, at: undefined })}>the summary</a> stays out
            of prompts.
          </>
        )}{' '}
        {detail}
      </p>
      {repairId !== undefined && repairId !== shownRepair && (
        <RetryButton key={repairId} repairId={repairId} />
      )}
    </div>
  );
}
