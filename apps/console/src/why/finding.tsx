import type { ReactNode } from 'react';
import { useChat } from '../api/chat.js';
import { Message } from '../messages/message.js';
import { useHref } from '../navigation/route.js';
import { overBudgetText, PreviewBasis } from '../prompts/preview-basis.js';
import { SummaryText } from '../summaries/summary-detail.js';
import { count, number, historyRange } from '../ui/format.js';
import { ShowMore } from '../ui/show-more.js';
import type { Diagnosis } from './diagnose.js';
import { MemoryRemedy, MemorySteps } from './memory-finding.js';
import { Remedy } from './remedy.js';
import { areInstructionsReplaced, needsNoRemedy, useVerdict } from './verdict.js';

interface FindingProps {
  readonly diagnosis: Diagnosis;
  readonly text: string;
  readonly isBeingRepaired: boolean;
}

/** The trail of a phrase: where it was said, what dropped or superseded it, and the prompts that lacked it. */
export function Finding({ diagnosis, text, isBeingRepaired }: FindingProps): ReactNode {
  const { userId } = useChat().conversation;
  const { cause, detail, turn, memory, conversationId, receiptIds, basis } = diagnosis;
  const { headline, tone, isOfUserMemory } = useVerdict(diagnosis, text);
  const isHeld = needsNoRemedy(diagnosis);
  const isSaidElsewhere = userId !== undefined && (memory ?? conversationId) !== undefined;
  // The server checks the recorded prompts only for a phrase that stands in this conversation's turns.
  const arePromptsChecked = (turn !== undefined && cause !== 'superseded') || receiptIds.length > 0;

  return (
    <section className="stack" aria-label="Finding">
      <div className="row">
        {/* Beside a repair, only the repair's own outcome may look like success. */}
        <h2 className="verdict" data-tone={isBeingRepaired && tone === 'good' ? 'plain' : tone}>
          {headline}
        </h2>
        {cause !== 'in_prompt' && cause !== 'summary_dropped' && <p className="muted">{detail}</p>}
        {cause === 'in_prompt' && diagnosis.sentenceInPrompt && !isHeld && (
          <p className="muted">Prompts hold the turn itself only while it fits.</p>
        )}
      </div>
      {!isHeld && basis.notReproduced.length > 0 && <PreviewBasis basis={basis} />}
      {basis.requiredTokens !== undefined && (
        <p className="note" data-tone="bad">
          No prompt fits the budget. {overBudgetText(basis)}
        </p>
      )}
      {(turn !== undefined || isSaidElsewhere) && (
        <ol className="trail">
          {turn !== undefined && <TurnSteps diagnosis={diagnosis} turn={turn} text={text} />}
          {isSaidElsewhere && <MemorySteps diagnosis={diagnosis} userId={userId} text={text} />}
          {arePromptsChecked && <PromptsStep receiptIds={receiptIds} text={text} />}
        </ol>
      )}
      {!isOfUserMemory && !isBeingRepaired && <Remedy diagnosis={diagnosis} text={text} />}
      {isOfUserMemory && userId !== undefined && (
        <MemoryRemedy diagnosis={diagnosis} userId={userId} text={text} />
      )}
    </section>
  );
}

function TurnSteps({
  diagnosis,
  turn,
  text,
}: {
  diagnosis: Diagnosis;
  turn: number;
  text: string;
}): ReactNode {
  const href = useHref();
  const { cause, message, sourceTurns, summary } = diagnosis;
  const others = sourceTurns.filter((other) => other !== turn && other > 0);
  const linkTo = (other: number): string => href({ view: 'transcript', turn: other, text, at: undefined });
  return (
    <>
      <li className="card stack">
        <h3>Said in {turn === 0 ? 'the instructions' : <a href={linkTo(turn)}>turn {number(turn)}</a>}</h3>
        {message && <Message message={message} mark={text} />}
        {cause === 'superseded' && !areInstructionsReplaced(diagnosis) && (
          <p className="muted">Move the revision slider back to read it.</p>
        )}
        {others.length > 0 && (
          <div className="row chips">
            Also in
            <ShowMore items={others} first={5}>
              {(other) => (
                <a key={other} href={linkTo(other)}>
                  turn {number(other)}
                </a>
              )}
            </ShowMore>
          </div>
        )}
      </li>
      {summary && !needsNoRemedy(diagnosis) && (
        <li className="card stack">
          <h3>
            {summary.status === 'invalid' ? 'Covered by the invalid' : 'Dropped by the'}{' '}
            <a href={href({ view: 'summaries', summary: summary.summaryId, at: undefined })}>
              summary of {historyRange(summary)}
            </a>
          </h3>
          <div className="evidence" tabIndex={0}>
            <SummaryText summary={summary} />
          </div>
        </li>
      )}
    </>
  );
}

function PromptsStep({ receiptIds, text }: { receiptIds: readonly string[]; text: string }): ReactNode {
  const href = useHref();
  return (
    <li className="card stack">
      <h3>Missing from {count(receiptIds.length, 'recent prompt')}</h3>
      {receiptIds.length === 0 && <p className="muted">No recent recorded prompt lacked it.</p>}
      <div className="row chips">
        <ShowMore items={receiptIds.toReversed()} first={4}>
          {(receipt) => (
            <a key={receipt} href={href({ view: 'prompts', receipt, text })}>
              <code>{receipt}</code>
            </a>
          )}
        </ShowMore>
      </div>
    </li>
  );
}
