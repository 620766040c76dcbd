import { type ReactNode, useState } from 'react';
import { useChat } from '../api/chat.js';
import { useCan } from '../api/scopes.js';
import type { Summary } from '../api/types.js';
import { useHref, useRoute } from '../navigation/route.js';
import { ReceiptList } from '../prompts/receipt-list.js';
import { count, messageRange, turnRange } from '../ui/format.js';
import { ShowMore } from '../ui/show-more.js';
import { Badge, Loaded } from '../ui/states.js';
import { Text, Time } from '../ui/text.js';
import { dependentsOf, inputsOf, titleOf } from './lineage.js';
import { RevisionDiff } from './revision-diff.js';
import { InvalidateDialog, RepairDialog } from './summary-dialogs.js';
import { useSummary } from './use-summaries.js';

interface SummaryDetailProps {
  /** Its latest revision. */
  readonly summary: Summary;
  readonly all: readonly Summary[];
}

/** A summary at the revision that the route names, or else its latest. */
export function SummaryDetail({ summary, all }: SummaryDetailProps): ReactNode {
  const { summaryRevision = summary.summaryRevision } = useRoute();
  return summaryRevision < summary.summaryRevision ? (
    <EarlierRevision summary={summary} all={all} summaryRevision={summaryRevision} />
  ) : (
    <Revision shown={summary} summary={summary} all={all} />
  );
}

function EarlierRevision({
  summary,
  all,
  summaryRevision,
}: SummaryDetailProps & { summaryRevision: number }): ReactNode {
  return (
    <Loaded query={useSummary(summary.summaryId, summary.summaryRevision)}>
      {({ revisions }) => {
        const shown = revisions.find((revision) => revision.summaryRevision === summaryRevision);
        return <Revision shown={shown ?? summary} summary={summary} all={all} />;
      }}
    </Loaded>
  );
}

function Revision({ shown, summary: latest, all }: SummaryDetailProps & { shown: Summary }): ReactNode {
  const { atRevision } = useChat();
  const href = useHref();
  const isLatest = shown.summaryRevision === latest.summaryRevision;
  const canChange = useCan('repair') && isLatest && atRevision === undefined;
  const [opened, setOpened] = useState<'repair' | 'invalidate'>();
  const close = (): void => setOpened(undefined);
  const { summaryId, summaryRevision, status, complete, missingTurns } = shown;

  return (
    <section className="summary-detail stack" aria-label="Selected summary" tabIndex={0}>
      <div className="row">
        <h2>{titleOf(shown)}</h2>
        {isLatest ? (
          <Badge tone={status === 'valid' ? 'good' : 'bad'}>{status}</Badge>
        ) : (
          <Badge tone="warn">replaced</Badge>
        )}
        {canChange && (
          <span className="row push">
            {status === 'valid' && <button onClick={() => setOpened('invalidate')}>Invalidate…</button>}
            <button onClick={() => setOpened('repair')}>Repair…</button>
          </span>
        )}
      </div>
      <p className="facts">
        <span>revision {summaryRevision}</span>
        <span>{count(shown.tokens, 'token')}</span>
        <bdi>{shown.summarizerVersion}</bdi>
        <Time at={shown.publishedAt} />
        <code>{summaryId}</code>
      </p>
      {!isLatest && (
        <p className="note" data-tone="warn">
          This is an earlier text, which prompts no longer get.{' '}
          <a href={href({ view: 'summaries', summary: summaryId })}>
            Open the latest, r{latest.summaryRevision}
          </a>
        </p>
      )}
      {status === 'invalid' && (
        <div className="note" data-tone="bad">
          <Text text={`Kept out of prompts (${shown.cause}): ${shown.reason}`} />
        </div>
      )}
      {!complete && (
        <p className="note" data-tone="warn">
          Incomplete: {count(missingTurns.length, 'source turn')} could not be read.
        </p>
      )}
      <div className="summary-links">
        {shown.inputs.length > 0 && (
          <Relatives title="Built on" summaries={inputsOf(all, shown)} revisions={shown.inputs} />
        )}
        <Relatives title="Dependents" summaries={dependentsOf(all, summaryId)} />
        <h3>In prompts</h3>
        <div>
          <ReceiptList
            summaryId={summaryId}
            summaryRevision={isLatest ? undefined : summaryRevision}
            none="No recorded prompt carried it."
          />
        </div>
      </div>
      <div className="card">
        <SummaryText summary={shown} />
      </div>
      {isLatest && summaryRevision > 1 && <Revisions summary={shown} />}
      {opened === 'repair' && <RepairDialog summary={shown} onClose={close} />}
      {opened === 'invalidate' && <InvalidateDialog summary={shown} onClose={close} />}
    </section>
  );
}

export function SummaryText({ summary: { text, erased } }: { summary: Summary }): ReactNode {
  if (text !== '') return <Text text={text} />;
  return <p className="muted">{erased ? 'Its text went with an erasure.' : 'It holds no text.'}</p>;
}

interface RelativesProps {
  readonly title: string;
  readonly summaries: readonly Summary[];
  /** Those to link to. Default: the latest. */
  readonly revisions?: Summary['inputs'];
}

function Relatives({ title, summaries, revisions }: RelativesProps): ReactNode {
  const href = useHref();
  return (
    <>
      <h3>{title}</h3>
      <div className="row chips">
        {summaries.length === 0 && <p className="muted">None.</p>}
        <ShowMore items={summaries} first={6}>
          {(summary) => {
            const { summaryId } = summary;
            const { summaryRevision } = revisions?.find((input) => input.summaryId === summaryId) ?? summary;
            const isLatest = summaryRevision === summary.summaryRevision;
            const route = { summary: summaryId, summaryRevision: isLatest ? undefined : summaryRevision };
            return (
              <a key={summaryId} href={href({ view: 'summaries', ...route })}>
                {chipOf(summary)} · r{summaryRevision}
                {isLatest ? summary.status === 'invalid' && ' · invalid' : ' · replaced'}
              </a>
            );
          }}
        </ShowMore>
      </div>
    </>
  );
}

function chipOf(summary: Summary): string {
  const messages = messageRange(summary);
  return messages === undefined ? turnRange(summary) : `messages ${messages}`;
}

function Revisions({ summary }: { summary: Summary }): ReactNode {
  const detail = useSummary(summary.summaryId, summary.summaryRevision);
  return (
    <>
      <h3>Revisions</h3>
      <Loaded query={detail}>
        {({ revisions }) => (
          <ShowMore
            items={revisions.filter(({ summaryRevision }) => summaryRevision > 1).toReversed()}
            first={3}
          >
            {({ summaryRevision }) => (
              <RevisionDiff key={summaryRevision} revisions={revisions} summaryRevision={summaryRevision} />
            )}
          </ShowMore>
        )}
      </Loaded>
    </>
  );
}
