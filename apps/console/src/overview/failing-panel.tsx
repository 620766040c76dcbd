import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { Item } from '#client';
import { maxPageSize } from '#contracts';
import { useSession } from '../api/session.js';
import { hrefOf } from '../navigation/route.js';
import { count, historyRange, number } from '../ui/format.js';
import { Badge, Loaded } from '../ui/states.js';
import { Time } from '../ui/text.js';

const firstShown = 5;

export function FailingPanel(): ReactNode {
  const { client } = useSession();
  const [limit, setLimit] = useState(firstShown);
  const query = useQuery({
    queryKey: ['failing', limit],
    queryFn: ({ signal }) => client.listFailingConversations({ limit }, { signal }),
    placeholderData: keepPreviousData,
    refetchInterval: 5000,
  });

  return (
    <section className="stack" aria-labelledby="failing-heading">
      <h2 id="failing-heading">Failing conversations</h2>
      <Loaded query={query}>
        {({ conversations, nextCursor }) =>
          conversations.length === 0 ? (
            <p className="card muted">No conversation has a summary that is failing.</p>
          ) : (
            <>
              <ul className="card failing">
                {conversations.map((failing) => (
                  <Failing key={failing.stream} {...failing} />
                ))}
              </ul>
              {nextCursor !== undefined && (
                <p className="row caption">
                  These are the newest {number(conversations.length)}. More are failing.
                  {limit < maxPageSize ? (
                    <button onClick={() => setLimit(Math.min(limit * 5, maxPageSize))}>
                      Show more failing
                    </button>
                  ) : (
                    <span>
                      <code>turnlog failing</code> lists all.
                    </span>
                  )}
                </p>
              )}
            </>
          )
        }
      </Loaded>
    </section>
  );
}

function Failing({ conversationId, stream, failures }: Item<'listFailingConversations'>): ReactNode {
  const last = failures.at(-1)!;
  return (
    <li>
      <p className="row">
        <a className="clip" href={hrefOf({ conversation: conversationId, view: 'summaries' })}>
          <bdi>{conversationId}</bdi>
        </a>
        <Badge tone="bad">{last.code.replaceAll('_', ' ')}</Badge>
      </p>
      <p className="text" dir="auto">
        {last.detail}
      </p>
      <p className="facts">
        <span>
          Failed {count(last.attempts, 'time')} on {historyRange(last)}
          {failures.length > 1 && `, and on ${count(failures.length - 1, 'other range')}`}
        </span>
        <Time at={last.failedAt} />
        <span>
          Stream <code>{stream}</code>
        </span>
      </p>
    </li>
  );
}
