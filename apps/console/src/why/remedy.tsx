import type { ReactNode } from 'react';
import { useCommand } from '../api/chat.js';
import { amendRoute, useHref } from '../navigation/route.js';
import { Failure } from '../ui/states.js';
import type { Diagnosis } from './diagnose.js';
import { NextPromptCheck } from './next-prompt-check.js';

/** What the operator can do about a finding. */
export function Remedy({ diagnosis, text }: { diagnosis: Diagnosis; text: string }): ReactNode {
  const href = useHref();
  const { cause, summary, sentence, turn } = diagnosis;
  const repair = useCommand((api, { summaryId, summaryRevision }: NonNullable<typeof summary>) =>
    api.repairSummary({
      summaryId,
      expectedSummaryRevision: summaryRevision,
      reason: `Lost what was said in turn ${turn}`,
      mustInclude: [sentence ?? text],
    }),
  );
  const pin = useCommand((api, _input: void) =>
    api.addPin({ text: sentence ?? text, sourceTurn: turn || undefined }),
  );
  const compact = useCommand((api, _input: void) => api.compact({ wait: true }));
  const changes = [repair, pin, compact];
  const isBusy = changes.some(({ isPending }) => isPending);
  const error = changes.find((change) => change.error)?.error;

  if (cause === 'never_said') {
    return <a href={href({ view: 'transcript', text, at: undefined })}>Search the turns for similar words</a>;
  }
  if (cause === 'superseded') return null;
  if (cause === 'in_prompt' || pin.isSuccess) return <NextPromptCheck phrase={text} />;

  const repairable = cause === 'summary_dropped' || cause === 'summary_invalid' ? summary : undefined;
  return (
    <>
      <div className="card row remedy">
        <p>
          Keep <q dir="auto">{sentence}</q> word for word.{' '}
          <span className="muted">
            {repairable
              ? 'A repair rebuilds the summary from its turns, then all that was built on it.'
              : 'A pin is in every prompt, whatever the budget.'}
          </span>
        </p>
        <a href={href({ view: 'prompts', text })}>Compare strategies</a>
        {cause === 'not_summarized' && (
          <button disabled={isBusy} onClick={() => compact.mutate()}>
            Summarize now
          </button>
        )}
        <button className={repairable ? undefined : 'primary'} disabled={isBusy} onClick={() => pin.mutate()}>
          Pin it
        </button>
        {repairable && (
          <button
            className="primary"
            disabled={isBusy}
            onClick={() =>
              repair.mutate(repairable, { onSuccess: ({ repairId }) => amendRoute({ repair: repairId }) })
            }
          >
            Repair the summary
          </button>
        )}
      </div>
      {error && <Failure error={error} />}
      {compact.isSuccess && <NextPromptCheck phrase={text} />}
    </>
  );
}
