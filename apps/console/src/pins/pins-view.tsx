import { keepPreviousData } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { collect } from '#contracts';
import { useCommand, useChat, useChatQuery } from '../api/chat.js';
import { useSendOnce } from '../api/idempotency.js';
import { useCan } from '../api/scopes.js';
import { useHref } from '../navigation/route.js';
import { count, number } from '../ui/format.js';
import { ShowMore } from '../ui/show-more.js';
import { Empty, Failure, Loaded } from '../ui/states.js';
import { Text, Time } from '../ui/text.js';
import { PinDialog } from './pin-dialog.js';

export function PinsView(): ReactNode {
  const { atRevision } = useChat();
  const href = useHref();
  const [isAdding, setAdding] = useState(false);
  const pins = useChatQuery(
    ['pins', atRevision],
    (api, options) => collect(api.all('listPins', { atRevision }, options)),
    { placeholderData: keepPreviousData },
  );
  const sendOnce = useSendOnce();
  const remove = useCommand((api, pinId: string) => sendOnce({ pinId }, (request) => api.removePin(request)));
  const canChange = useCan('write') && atRevision === undefined;

  return (
    <div className="page" tabIndex={0}>
      <div className="row">
        <h2>Pins</h2>
        <p className="muted">Each is in every prompt, word for word.</p>
        {canChange && (
          <button className="primary push" onClick={() => setAdding(true)}>
            Add a pin
          </button>
        )}
      </div>
      {remove.error && <Failure error={remove.error} />}
      <Loaded query={pins}>
        {(all) =>
          all.length === 0 ? (
            <Empty title="Nothing is pinned">
              Pin a rule that must hold whatever the budget or the summaries.
            </Empty>
          ) : (
            <ShowMore items={all} first={50}>
              {({ pinId, text, tokens, sourceTurn, createdAt }) => (
                <article key={pinId} className="card stack">
                  <Text text={text} />
                  <div className="row">
                    <p className="facts">
                      <Time at={createdAt} />
                      <span>{count(tokens, 'token')}</span>
                      {sourceTurn !== undefined && (
                        <a href={href({ view: 'transcript', turn: sourceTurn })}>
                          from turn {number(sourceTurn)}
                        </a>
                      )}
                    </p>
                    {canChange && (
                      <button
                        className="push"
                        disabled={remove.isPending}
                        onClick={() => remove.mutate(pinId)}
                      >
                        Unpin
                      </button>
                    )}
                  </div>
                </article>
              )}
            </ShowMore>
          )
        }
      </Loaded>
      {isAdding && <PinDialog onClose={() => setAdding(false)} />}
    </div>
  );
}
