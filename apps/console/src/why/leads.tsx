import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { collect } from '#contracts';
import { findingMeta, isQuickToScan, useChat, useChatQuery } from '../api/chat.js';
import { useCan } from '../api/scopes.js';
import { useHref } from '../navigation/route.js';
import { count, number } from '../ui/format.js';
import { ShowMore } from '../ui/show-more.js';
import { Badge, Loaded } from '../ui/states.js';
import { Time } from '../ui/text.js';
import { outcomeOf } from './repair-progress.js';

/** What `drift` finds before anyone asks. */
export function LostRules(): ReactNode {
  const { api, conversation } = useChat();
  const href = useHref();
  const canExplain = useCan('audit');
  const [isAsked, setAsked] = useState(isQuickToScan(conversation));
  const drift = useQuery({
    queryKey: ['drift', api.conversationId],
    queryFn: ({ signal }) => api.drift({}, { signal, timeoutMs: Infinity }),
    enabled: isAsked,
    meta: findingMeta,
  });
  return (
    <section className="stack leads">
      <h2>Rules that summaries have lost</h2>
      {isAsked ? (
        <Loaded query={drift} label="Comparing the summaries with their turns">
          {({ lost }) => (
            <>
              {lost.length === 0 && (
                <p className="muted">
                  None found: the summaries hold every rule that was detected in their turns.
                </p>
              )}
              <ShowMore items={lost} first={10}>
                {({ quote, turn, summaryId }, index) => (
                  <a
                    key={index}
                    className="card row"
                    href={href(
                      canExplain ? { view: 'why', text: quote } : { view: 'summaries', summary: summaryId },
                    )}
                  >
                    <Badge tone="bad">turn {number(turn)}</Badge>
                    <q dir="auto">{quote}</q>
                    <span className="muted">{canExplain ? 'Explain' : 'Open the summary'} →</span>
                  </a>
                )}
              </ShowMore>
            </>
          )}
        </Loaded>
      ) : (
        <p>
          <button onClick={() => setAsked(true)}>Check all {count(conversation.lastTurn, 'turn')}</button>
        </p>
      )}
    </section>
  );
}

export function PastRepairs(): ReactNode {
  const href = useHref();
  const repairs = useChatQuery(['repairs'], (api, options) => collect(api.all('listRepairs', {}, options)));
  return (
    <section className="stack leads">
      <h2>Repairs</h2>
      <Loaded query={repairs}>
        {(all) => (
          <>
            {all.length === 0 && <p className="muted">No summary has been repaired.</p>}
            <ShowMore items={all.toReversed()} first={10}>
              {(repair) => (
                <a
                  key={repair.repairId}
                  className="card row"
                  href={href({ view: 'why', repair: repair.repairId })}
                >
                  <Badge tone={outcomeOf(repair).tone}>{outcomeOf(repair).word}</Badge>
                  <bdi className="clip">{repair.reason.slice(0, 200)}</bdi>
                  <span className="muted">
                    <Time at={repair.startedAt} />
                  </span>
                </a>
              )}
            </ShowMore>
          </>
        )}
      </Loaded>
    </section>
  );
}
