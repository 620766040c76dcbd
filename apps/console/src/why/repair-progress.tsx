import { type ReactNode, useEffect } from 'react';
import { redactionMark } from '#contracts';
import { refetchConversation, useChat, useChatQuery } from '../api/chat.js';
import type { Repair } from '../api/types.js';
import { useHref } from '../navigation/route.js';
import { titleOf } from '../summaries/lineage.js';
import { RevisionDiff } from '../summaries/revision-diff.js';
import { useSummary } from '../summaries/use-summaries.js';
import { count, number } from '../ui/format.js';
import { ShowMore } from '../ui/show-more.js';
import { Badge, Loaded, Loading, type Tone } from '../ui/states.js';
import { Text } from '../ui/text.js';
import { NextPromptCheck } from './next-prompt-check.js';
import { AfterFailure, Blockers } from './repair-obstacles.js';

const repairTones: Record<Repair['status'], Tone> = {
  running: 'warn',
  succeeded: 'good',
  incomplete: 'warn',
  failed: 'bad',
};

const pollMs = 400;

/** The API says `succeeded` of a repair that did all that it could, though some of its summaries are still invalid. */
export function outcomeOf({ status, blockedBy }: Repair): { word: string; tone: Tone } {
  const isBlocked = status === 'succeeded' && blockedBy.length > 0;
  return isBlocked ? { word: 'blocked', tone: 'warn' } : { word: status, tone: repairTones[status] };
}

/** A repair's cascade, live while it runs, with what changed in each summary. */
export function RepairProgress({ repairId }: { repairId: string }): ReactNode {
  const { conversationId } = useChat().api;
  const query = useChatQuery(['repair', repairId], (api, options) => api.getRepair({ repairId }, options), {
    refetchInterval: ({ state }) => (state.data?.status === 'running' ? pollMs : false),
  });
  const status = query.data?.status;
  useEffect(() => refetchConversation(conversationId), [conversationId, status]);
  return <Loaded query={query}>{(repair) => <Cascade repair={repair} />}</Loaded>;
}

function Cascade({ repair }: { repair: Repair }): ReactNode {
  const { status, rebuilt, invalidated, affectedPrompts, missingTurns, error, mustInclude, reason } = repair;
  const revisions = new Map(rebuilt.map(({ summaryId, summaryRevision }) => [summaryId, summaryRevision]));
  const steps = [...new Set([...invalidated, ...revisions.keys()])];
  const current = status === 'running' ? steps.find((summaryId) => !revisions.has(summaryId)) : undefined;
  const quotes = mustInclude.filter((quote) => !quote.includes(redactionMark));
  const { word, tone } = outcomeOf(repair);

  return (
    <section className="stack" aria-label="Repair">
      <div className="row" role="status">
        <h2 className="verdict" data-tone={tone}>
          Repair {word}
        </h2>
        <p className="facts">
          <span>
            {number(revisions.size)} of {count(steps.length, 'summary', 'summaries')} rebuilt
          </span>
          <span>the fault reached {count(affectedPrompts, 'prompt')}</span>
          <bdi className="clip">{reason.slice(0, 200)}</bdi>
        </p>
      </div>
      {error !== undefined && (
        <div className="note" data-tone={tone} role="alert">
          <Text text={error} />
        </div>
      )}
      <Blockers summaryIds={repair.blockedBy} />
      {status === 'failed' && <AfterFailure repair={repair} />}
      {missingTurns.length > 0 && (
        <p className="note" data-tone="warn">
          {count(missingTurns.length, 'source turn')} could not be read: erased or expired.
        </p>
      )}
      {(word === 'succeeded' || word === 'incomplete') && quotes.length > 0 && (
        <NextPromptCheck quotes={quotes} />
      )}
      <div className="cascade">
        <ShowMore items={steps} first={12}>
          {(summaryId) => (
            <Step
              key={summaryId}
              summaryId={summaryId}
              rebuiltAs={revisions.get(summaryId)}
              state={summaryId === current ? 'rebuilding' : status === 'running' ? 'waiting' : 'not rebuilt'}
              quote={quotes[0]}
              rebuiltTone={status === 'failed' ? 'plain' : 'good'}
            />
          )}
        </ShowMore>
      </div>
    </section>
  );
}

interface StepProps {
  readonly summaryId: string;
  readonly rebuiltAs: number | undefined;
  /** Until it is rebuilt. */
  readonly state: 'waiting' | 'rebuilding' | 'not rebuilt';
  readonly quote: string | undefined;
  readonly rebuiltTone: Tone;
}

function Step({ summaryId, rebuiltAs, state, quote, rebuiltTone }: StepProps): ReactNode {
  const href = useHref();
  const isRebuilt = rebuiltAs !== undefined;
  return (
    <article className="card stack">
      <Loaded query={useSummary(summaryId, rebuiltAs)}>
        {(summary) => (
          <>
            <div className="row">
              <h3>
                <a href={href({ view: 'summaries', summary: summaryId, at: undefined })}>
                  {titleOf(summary)}
                </a>
              </h3>
              <span className="push">
                {isRebuilt ? (
                  <Badge tone={rebuiltTone}>rebuilt</Badge>
                ) : state === 'not rebuilt' && summary.status === 'valid' ? (
                  <Badge tone="plain">rebuilt later</Badge>
                ) : (
                  <Badge tone={state === 'not rebuilt' ? 'bad' : 'warn'}>{state}</Badge>
                )}
              </span>
            </div>
            {isRebuilt && (
              <RevisionDiff
                revisions={summary.revisions}
                summaryRevision={rebuiltAs}
                mark={quote}
                first={4}
              />
            )}
            {!isRebuilt && state === 'rebuilding' && <Loading label="Reading its sources" />}
            {!isRebuilt && state === 'waiting' && (
              <p className="muted">Kept out of prompts until its inputs are rebuilt.</p>
            )}
          </>
        )}
      </Loaded>
    </article>
  );
}
