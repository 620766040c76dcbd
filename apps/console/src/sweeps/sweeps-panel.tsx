import './sweeps.css';
import { useInfiniteQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useCan } from '../api/scopes.js';
import { useSession } from '../api/session.js';
import type { Sweep } from '../api/types.js';
import { hrefOf } from '../navigation/route.js';
import { count } from '../ui/format.js';
import { Loaded } from '../ui/states.js';
import { Time } from '../ui/text.js';
import { actionNames, SweepFilters, SweepStatus } from './sweep-labels.js';

export function SweepsPanel(): ReactNode {
  const { client } = useSession();
  const canSweep = useCan('repair');
  const query = useInfiniteQuery({
    queryKey: ['sweeps'],
    queryFn: ({ pageParam: cursor, signal }) => client.listSweeps({ limit: 5, cursor }, { signal }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    select: ({ pages }) => pages.flatMap(({ sweeps }) => sweeps),
    refetchInterval: 5000,
  });
  return (
    <section className="stack" aria-labelledby="sweeps-heading">
      <div className="row">
        <h2 id="sweeps-heading">Sweeps</h2>
        {canSweep && (
          <a className="push" href={hrefOf({ sweep: 'new' })}>
            New sweep
          </a>
        )}
      </div>
      <Loaded query={query}>
        {(sweeps) =>
          sweeps.length === 0 ? (
            <p className="card muted">
              None yet. A sweep finds the summaries of a bad release in every conversation, and takes them
              out.
            </p>
          ) : (
            <ul className="card choices sweeps">
              {sweeps.map((sweep) => (
                <SweepRow key={sweep.sweepId} sweep={sweep} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {query.hasNextPage && (
        <button
          className="link"
          disabled={query.isFetchingNextPage}
          onClick={() => void query.fetchNextPage()}
        >
          Older sweeps
        </button>
      )}
    </section>
  );
}

function SweepRow({ sweep }: { sweep: Sweep }): ReactNode {
  return (
    <li>
      <a href={hrefOf({ sweep: sweep.sweepId })}>
        <span className="row">
          <strong>{actionNames[sweep.action]}</strong>
          <SweepStatus {...sweep} />
          <span className="push">
            {count(sweep.summaries, 'summary', 'summaries')} in {count(sweep.conversations, 'conversation')}
          </span>
        </span>
        <span className="facts">
          <Time at={sweep.startedAt} />
          <SweepFilters {...sweep} />
          <bdi className="clip">{sweep.reason.slice(0, 200)}</bdi>
        </span>
      </a>
    </li>
  );
}
