import { type ReactNode, useState } from 'react';
import { useChat } from '../api/chat.js';
import type { Summary } from '../api/types.js';
import { useHref } from '../navigation/route.js';
import { ReceiptList } from '../prompts/receipt-list.js';
import { count, messageRange, turnRange } from '../ui/format.js';
import { ShowMore } from '../ui/show-more.js';
import { Badge, Loaded } from '../ui/states.js';
import { Text, Time } from '../ui/text.js';
import { dependentsOf, inputsOf, titleOf } from './lineage.js';
import { RevisionDiff } from './revision-diff.js';
import { InvalidateDialog, RepairDialog } from './summary-dialogs.js';
import { useSummary } from './use-summaries.js';

export function SummaryDetail({ summary, all }: { summary: Summary; all: readonly Summary[] }): ReactNode {
  const { atRevision } = useChat();
  const [opened, setOpened] = useState<'repair' | 'invalidate'>();
  const close = (): void => setOpened(undefined);
  const { summaryId, summaryRevision, status, complete, missingTurns } = summary;

  return (
    <section className="summary-detail stack" aria-label="Selected summary" tabIndex={0}>
      <div className="row">
        <h2>{titleOf(summary)}</h2>
        <Badge tone={status === 'valid' ? 'good' : 'bad'}>{status}</Badge>
        {atRevision === undefined && (
          <span className="row push">
            {status === 'valid' && <button onClick={() => setOpened('invalidate')}>Invalidate…</button>}
            <button onClick={() => setOpened('repair')}>Repair…</button>
          </span>
        )}
      </div>
      <p className="facts">
        <span>revision {summaryRevision}</span>
        <span>{count(summary.tokens, 'token')}</span>
        <bdi>{summary.summarizerVersion}</bdi>
        <Time at={summary.publishedAt} />
        <code>{summaryId}</code>
      </p>
      {status === 'invalid' && (
        <div className="note" data-tone="bad">
          <Text text={`Kept out of prompts (${summary.cause}): ${summary.reason}`} />
        </div>
      )}
      {!complete && (
        <p className="note" data-tone="warn">
          Incomplete: {count(missingTurns.length, 'source turn')} could not be read.
        </p>
      )}
      <div className="summary-links">
        {summary.inputs.length > 0 && <Relatives title="Built on" summaries={inputsOf(all, summary)} />}
        <Relatives title="Dependents" summaries={dependentsOf(all, summaryId)} />
        <h3>In prompts</h3>
        <div>
          <ReceiptList summaryId={summaryId} none="No recorded prompt carried it." />
        </div>
      </div>
      <div className="card">
        <SummaryText summary={summary} />
      </div>
      {summaryRevision > 1 && <Revisions summary={summary} />}
      {opened === 'repair' && <RepairDialog summary={summary} onClose={close} />}
      {opened === 'invalidate' && <InvalidateDialog summary={summary} onClose={close} />}
    </section>
  );
}

export function SummaryText({ summary: { text, erased } }: { summary: Summary }): ReactNode {
  if (text !== '') return <Text text={text} />;
  return <p className="muted">{erased ? 'Its text went with an erasure.' : 'It holds no text.'}</p>;
}

function Relatives(props: { title: string; summaries: readonly Summary[] }): ReactNode {
  const href = useHref();
  return (
    <>
      <h3>{props.title}</h3>
      <div className="row chips">
        {props.summaries.length === 0 && <p className="muted">None.</p>}
        <ShowMore items={props.summaries} first={6}>
          {(summary) => (
            <a key={summary.summaryId} href={href({ view: 'summaries', summary: summary.summaryId })}>
              {chipOf(summary)} · r{summary.summaryRevision}
              {summary.status === 'invalid' && ' · invalid'}
            </a>
          )}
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
