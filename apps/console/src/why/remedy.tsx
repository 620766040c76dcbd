import { type ReactNode, useState } from 'react';
import { useCommand } from '../api/chat.js';
import { useSendOnce } from '../api/idempotency.js';
import { useCan } from '../api/scopes.js';
import type { Summary } from '../api/types.js';
import { amendRoute, useHref } from '../navigation/route.js';
import { PinWarning } from '../pins/pin-warning.js';
import { usePin } from '../pins/use-pin.js';
import { submitting } from '../ui/form.js';
import { NeedsScope } from '../ui/needs-scope.js';
import { Failure } from '../ui/states.js';
import { useDebounced } from '../ui/use-debounced.js';
import type { Diagnosis } from './diagnose.js';
import { NextPromptCheck } from './next-prompt-check.js';
import { ReadOn } from './read-on.js';
import { needsNoRemedy } from './verdict.js';

interface RemedyProps {
  readonly diagnosis: Diagnosis;
  readonly text: string;
}

/** What the operator can do about a finding. */
export function Remedy({ diagnosis, text }: RemedyProps): ReactNode {
  const href = useHref();
  const { cause, sentence = text, message } = diagnosis;
  if (cause === 'never_said') {
    return <a href={href({ view: 'transcript', text, at: undefined })}>Search the turns for similar words</a>;
  }
  if (cause === 'superseded') return null;
  if (needsNoRemedy(diagnosis)) {
    return (
      <>
        <NextPromptCheck quotes={[sentence]} />
        {message && <ReadOn message={message} sentence={sentence} />}
      </>
    );
  }
  return <KeepForm key={sentence} diagnosis={diagnosis} text={text} />;
}

/** The sentence to keep, which the operator may edit, and the ways to keep it. */
function KeepForm({ diagnosis, text }: RemedyProps): ReactNode {
  const href = useHref();
  const { cause, sentence = text, message, turn, revision } = diagnosis;
  const summary = diagnosis.summary ?? diagnosis.holder;
  const [canRepair, canWrite] = [useCan('repair'), useCan('write')];
  const [settled, setSettled] = useState(sentence);
  const [kept, setKept] = useDebounced(settled, setSettled);
  const sendOnce = useSendOnce();
  const repair = useCommand((api, { summaryId, summaryRevision }: Summary) => {
    const asked = {
      summaryId,
      expectedSummaryRevision: summaryRevision,
      reason: `Lost what was said in turn ${turn}`,
      // A text field drops carriage returns, and a quote must be exact.
      mustInclude: [
        sentence.includes('\r\n') && kept !== sentence ? kept.trim().replaceAll('\n', '\r\n') : kept.trim(),
      ],
    };
    return sendOnce(asked, (request) => api.repairSummary(request));
  });
  const pin = usePin(turn || undefined, revision);
  const compact = useCommand((api, _input: void) => api.compact({ wait: true }));
  const changes = [repair, pin, compact];
  const isOff = changes.some(({ isPending }) => isPending) || kept.trim() === '';
  const { error } = changes.reduce((latest, change) =>
    change.submittedAt > latest.submittedAt ? change : latest,
  );
  if (pin.isSuccess) return <NextPromptCheck quotes={[pin.data]} />;

  return (
    <form className="card stack remedy" onSubmit={submitting((form) => pin.mutate(form))}>
      <label>
        Keep this, word for word
        <textarea name="text" dir="auto" value={kept} onChange={({ target }) => setKept(target.value)} />
      </label>
      {message && <ReadOn message={message} sentence={settled} />}
      <div className="row">
        <p className="muted">
          {summary
            ? 'A repair needs an exact quote. It rebuilds the summary from its turns, then all that was built on it.'
            : 'A pin is in every prompt, and takes its share of every budget.'}
        </p>
        <a href={href({ view: 'prompts', text: kept.trim() })}>Compare strategies</a>
        {canWrite && cause === 'not_summarized' && (
          <button type="button" disabled={isOff} onClick={() => compact.mutate()}>
            Summarize now
          </button>
        )}
        {canWrite && (
          <button className={summary && canRepair ? undefined : 'primary'} disabled={isOff}>
            Pin it
          </button>
        )}
        {summary && canRepair && (
          <button
            type="button"
            className="primary"
            disabled={isOff}
            onClick={() =>
              repair.mutate(summary, { onSuccess: ({ repairId }) => amendRoute({ repair: repairId }) })
            }
          >
            Repair the summary
          </button>
        )}
      </div>
      {summary ? (
        <NeedsScope scope="repair" to="repair the summary" />
      ) : (
        <NeedsScope scope="write" to="pin it" />
      )}
      {canWrite && <PinWarning text={settled} />}
      {error && <Failure error={error} />}
      {compact.isSuccess && <NextPromptCheck quotes={[settled.trim()]} />}
    </form>
  );
}
