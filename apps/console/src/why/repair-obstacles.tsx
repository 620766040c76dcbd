import type { ReactNode } from 'react';
import type { Repair } from '../api/types.js';
import { useHref, useRoute } from '../navigation/route.js';
import { titleOf } from '../summaries/lineage.js';
import { useSummary } from '../summaries/use-summaries.js';
import { NeedsScope } from '../ui/needs-scope.js';
import { ShowMore } from '../ui/show-more.js';
import { RetryButton } from './retry-button.js';

/** The other invalid summaries that keep a repair from rebuilding all that it invalidated. */
export function Blockers({ summaryIds }: { summaryIds: readonly string[] }): ReactNode {
  if (summaryIds.length === 0) return null;
  return (
    <div className="note stack" data-tone="warn">
      <p>
        It is blocked by {summaryIds.length === 1 ? 'another invalid summary' : 'other invalid summaries'}. A
        summary with an invalid input stays out of prompts until you also repair:
      </p>
      <div className="row chips">
        <ShowMore items={summaryIds} first={6}>
          {(summaryId) => <SummaryLink key={summaryId} summaryId={summaryId} />}
        </ShowMore>
      </div>
    </div>
  );
}

function SummaryLink({ summaryId }: { summaryId: string }): ReactNode {
  const href = useHref();
  const { data } = useSummary(summaryId, undefined);
  return (
    <a href={href({ view: 'summaries', summary: summaryId, at: undefined })}>
      {data ? titleOf(data) : summaryId}
    </a>
  );
}

/** What a failed repair was to check, and how to go on. */
export function AfterFailure({ repair }: { repair: Repair }): ReactNode {
  const href = useHref();
  const { text } = useRoute();
  const { repairId, followedBy, mustInclude, mustNotInclude } = repair;
  if (followedBy !== undefined) {
    return (
      <p className="card">
        <a href={href({ view: 'why', text, repair: followedBy })}>A later repair</a> has taken its place.
      </p>
    );
  }
  const checks = [
    ...mustInclude.map((words) => ({ rule: 'Must include', words })),
    ...mustNotInclude.map((words) => ({ rule: 'Must not include', words })),
  ];
  return (
    <div className="card stack remedy">
      <ShowMore items={checks} first={5}>
        {({ rule, words }, index) => (
          <div key={index}>
            {rule} <q dir="auto">{words}</q>
          </div>
        )}
      </ShowMore>
      <div className="row">
        <p className="muted">
          What was not rebuilt stays out of prompts. A retry takes it up with the same checks.
        </p>
        {text !== undefined && <a href={href({ view: 'why', text })}>Other remedies</a>}
        <RetryButton repairId={repairId} />
      </div>
      <NeedsScope scope="repair" to="retry it" />
    </div>
  );
}
