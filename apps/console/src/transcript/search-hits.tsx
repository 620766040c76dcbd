import type { ReactNode } from 'react';
import { parseIfJson } from '#readable';
import { useCan } from '../api/scopes.js';
import { outlineOf, withoutEscapes } from '../messages/outline.js';
import { amendRoute, useHref } from '../navigation/route.js';
import { number } from '../ui/format.js';
import { bestStretchIn, type Mark } from '../ui/marks.js';
import { Loaded } from '../ui/states.js';
import { Marked } from '../ui/text.js';
import { type Hit, maxHits, type Search } from './use-search.js';

interface SearchHitsProps {
  readonly text: string;
  readonly search: Search;
  readonly onChoose: (turn: number, messageId: string) => void;
}

/** The list shows three short lines of each hit, so the match must be near the start of them. */
const excerpt = { leadLength: 24, length: 300 };

export function SearchHits({ text, search: { query, mark, chosen }, onChoose }: SearchHitsProps): ReactNode {
  const href = useHref();
  const canExplain = useCan('audit');
  return (
    <section className="side-list search-hits" aria-label="Search results">
      <div className="row">
        <h2 className="caption">Best matches</h2>
        <button className="quiet push" onClick={() => amendRoute({ text: undefined })}>
          Close
        </button>
      </div>
      {canExplain && (
        <p>
          <a href={href({ view: 'why', text })}>Why did it forget this?</a>
        </p>
      )}
      <Loaded query={query} label="Searching">
        {({ hits, degraded }) => (
          <>
            {degraded && (
              <p className="muted">Search by meaning did not answer, so only keywords were used.</p>
            )}
            {hits.length === 0 ? (
              <p className="muted">
                No match. Search skips very common words, the instructions, reasoning and memory tools.
              </p>
            ) : (
              <ul className="choices">
                {hits.map((hit) => (
                  <li key={hit.messageId}>
                    <button
                      aria-current={hit === chosen || undefined}
                      onClick={() => onChoose(hit.turn, hit.messageId)}
                    >
                      <strong>Turn {number(hit.turn)}</strong>
                      <Excerpt hit={hit} mark={mark} />
                    </button>
                  </li>
                ))}
              </ul>
            )}
            {hits.length === maxHits && <p className="muted">Only the best {maxHits} are listed.</p>}
          </>
        )}
      </Loaded>
    </section>
  );
}

function Excerpt({ hit, mark }: { hit: Hit; mark: Mark | undefined }): ReactNode {
  const value = parseIfJson(hit.text);
  const text = typeof value === 'string' ? withoutEscapes(value) : outlineOf(value).text;
  const best = bestStretchIn(text, mark);
  const from = Math.max(0, (best?.start ?? 0) - excerpt.leadLength);
  // It begins at a word where one begins before the match.
  const start = from === 0 ? 0 : from + text.slice(from, best?.start).search(/\s/) + 1;
  return (
    <>
      {!best && <span className="muted">Found by meaning, date or speaker</span>}
      <span className="excerpt" dir="auto">
        <Marked text={text} shown={{ start, end: start + excerpt.length }} mark={mark} />
      </span>
    </>
  );
}
