import type { ReactNode } from 'react';
import { useChatQuery } from '../api/chat.js';
import { amendRoute, useHref, useRoute } from '../navigation/route.js';
import { number } from '../ui/format.js';
import { Loaded } from '../ui/states.js';

export function SearchHits(props: { text: string; onChoose: (turn: number) => void }): ReactNode {
  const { text, onChoose } = props;
  const href = useHref();
  const route = useRoute();
  const search = useChatQuery(['search', text], (api, options) =>
    api.searchConversation({ query: text, limit: 30 }, options),
  );
  return (
    <section className="side-list" aria-label="Search results">
      <div className="row">
        <h2 className="caption">Best matches</h2>
        <button className="quiet push" onClick={() => amendRoute({ text: undefined })}>
          Close
        </button>
      </div>
      <p>
        <a href={href({ view: 'why', text })}>Why did it forget this?</a>
      </p>
      <Loaded query={search} label="Searching">
        {({ hits }) =>
          hits.length === 0 ? (
            <p className="muted">No turn has these words.</p>
          ) : (
            <ul className="choices">
              {hits.map(({ messageId, turn, text: excerpt }) => (
                <li key={messageId}>
                  <button aria-current={turn === route.turn || undefined} onClick={() => onChoose(turn)}>
                    <strong>Turn {number(turn)}</strong>
                    <span className="excerpt" dir="auto">
                      {excerpt.slice(0, 400)}
                    </span>
                  </button>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </section>
  );
}
