import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useCan } from '../api/scopes.js';
import { useSession } from '../api/session.js';
import { hrefOf } from '../navigation/route.js';
import { count } from '../ui/format.js';
import { ShowMore } from '../ui/show-more.js';
import { Badge, Loaded } from '../ui/states.js';

export function VersionsPanel(): ReactNode {
  const { client } = useSession();
  const canSweep = useCan('repair');
  const query = useQuery({
    queryKey: ['summarizers'],
    queryFn: ({ signal }) => client.listSummarizers({ countUse: true }, { signal }),
    refetchInterval: 15_000,
  });

  return (
    <section className="stack" aria-labelledby="versions-heading">
      <h2 id="versions-heading">Summarizer versions in use</h2>
      <Loaded query={query}>
        {({ current, inUse }) => (
          <div className="card versions">
            <ShowMore items={inUse} first={10}>
              {({ summarizerVersion: version, summaries, conversations }) => (
                <p key={version} className="row">
                  {canSweep ? (
                    <a href={hrefOf({ sweep: 'new', version })} title="Sweep the summaries of this version">
                      <bdi>{version}</bdi>
                    </a>
                  ) : (
                    <bdi>{version}</bdi>
                  )}
                  {version === current && <Badge tone="plain">current</Badge>}
                  <span className="push muted">
                    {count(summaries, 'valid summary', 'valid summaries')} in{' '}
                    {count(conversations, 'conversation')}
                  </span>
                </p>
              )}
            </ShowMore>
            {!inUse.some(({ summarizerVersion }) => summarizerVersion === current) && (
              <p className="muted">
                The current version, <bdi>{current}</bdi>, has no valid summary.
              </p>
            )}
          </div>
        )}
      </Loaded>
    </section>
  );
}
