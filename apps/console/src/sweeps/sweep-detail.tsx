import { useMutation, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useCan } from '../api/scopes.js';
import { useSession } from '../api/session.js';
import type { Sweep } from '../api/types.js';
import { count, number } from '../ui/format.js';
import { Failure, Loaded } from '../ui/states.js';
import { Time } from '../ui/text.js';
import { Findings } from './findings.js';
import { NextSteps } from './next-steps.js';
import { actionNames, SweepFilters, SweepStatus } from './sweep-labels.js';
import type { OnStarted } from './use-start-sweep.js';

const pollMs = 500;

interface SweepDetailProps {
  readonly sweepId: string;
  readonly typedText: string | undefined;
  readonly onStarted: OnStarted;
}

export function SweepDetail({ sweepId, typedText, onStarted }: SweepDetailProps): ReactNode {
  const { client } = useSession();
  const query = useQuery({
    queryKey: ['sweep', sweepId],
    queryFn: ({ signal }) => client.getSweep({ sweepId }, { signal }),
    select: (sweep) => ({ ...sweep, text: sweep.text ?? typedText }),
    refetchInterval: ({ state }) => state.data?.status === 'running' && pollMs,
  });
  return (
    <Loaded query={query}>
      {(sweep) => (
        <>
          <header>
            <title>Sweep · Turnlog</title>
            <div className="row">
              <h1>Sweep: {actionNames[sweep.action].toLowerCase()}</h1>
              <SweepStatus {...sweep} />
            </div>
            <p className="facts">
              <Time at={sweep.startedAt} />
              <SweepFilters {...sweep} />
              <bdi>{sweep.reason.slice(0, 200)}</bdi>
            </p>
          </header>
          <div className="card stack">
            <Counts {...sweep} />
            {sweep.status === 'running' ? <Progress {...sweep} /> : <p role="status">{outcomeOf(sweep)}</p>}
            {sweep.status !== 'running' && <NextSteps sweep={sweep} onStarted={onStarted} />}
          </div>
          <Findings sweep={sweep} />
        </>
      )}
    </Loaded>
  );
}

function Counts({ conversations, summaries, dependents, affectedPrompts }: Sweep): ReactNode {
  const counts = {
    Conversations: conversations,
    Summaries: summaries,
    'Built on them': dependents,
    'Prompts reached': affectedPrompts,
  };
  return (
    <dl className="sweep-counts">
      {Object.entries(counts).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{number(value)}</dd>
        </div>
      ))}
    </dl>
  );
}

function Progress({ sweepId, examined, candidates }: Sweep): ReactNode {
  const { client } = useSession();
  const canCancel = useCan('repair');
  const cancel = useMutation({ mutationFn: () => client.cancelSweep({ sweepId }) });
  return (
    <>
      <progress
        className="sweep-progress"
        aria-label="Progress"
        value={candidates && examined}
        max={candidates}
      />
      <div className="row">
        <p role="status">
          {candidates === undefined
            ? 'Waiting to begin.'
            : `Examined ${number(examined)} of ${count(candidates, 'conversation')}.`}
        </p>
        {canCancel && (
          <button className="push" disabled={cancel.isPending} onClick={() => cancel.mutate()}>
            Stop the sweep
          </button>
        )}
      </div>
      {cancel.error && <Failure error={cancel.error} />}
    </>
  );
}

/** In the past tense, since the summaries may have changed again. The findings show them as they are now. */
function outcomeOf({
  status,
  action,
  conversations,
  examined,
  candidates,
  failed,
  incomplete,
}: Sweep): string {
  if (status === 'cancelled') {
    const stopped = `It was stopped after ${number(examined)} of ${count(candidates ?? examined, 'conversation')}`;
    return `${stopped}, so there may be more.${action === 'report' ? '' : ' What it changed stays changed.'}`;
  }
  const problems = [
    failed > 0 && `It failed in ${count(failed, 'conversation')}.`,
    incomplete > 0 &&
      `In ${count(incomplete, 'conversation')}, some source turns were erased or had expired.`,
  ].filter(Boolean);
  if (problems.length > 0) return `${problems.join(' ')} They are marked below.`;
  if (conversations === 0) return 'No summary matched.';
  return {
    report: 'It changed nothing.',
    invalidate: 'It took all of these out of prompts. They stay out until they are rebuilt.',
    rebuild: 'It rebuilt all of these from their source turns.',
  }[action];
}
