import { type ReactNode, useMemo, useState } from 'react';
import { count } from './format.js';
import { bestStretchIn, type Mark, marksIn, type Stretch } from './marks.js';

const firstLength = 1200;

/** Text that someone else wrote. It is never markup, and a long one is shown a part at a time, around its best match. */
export function Text({ text, mark, isCode }: { text: string; mark?: Mark; isCode?: boolean }): ReactNode {
  const [length, setLength] = useState(firstLength);
  const best = useMemo(() => bestStretchIn(text, mark), [text, mark]);
  const start = best && best.end > length ? Math.max(0, best.start - Math.floor(length / 3)) : 0;
  const end = Math.min(text.length, Math.max(start + length, best?.end ?? 0));
  const hidden = text.length - (end - start);
  return (
    <div className={isCode ? 'text code' : 'text'} dir="auto">
      <Marked text={text} shown={{ start, end }} mark={mark} best={best} />
      {hidden > 0 && (
        <button className="link" onClick={() => setLength(length * 10)}>
          Show more ({count(hidden, 'character')})
        </button>
      )}
    </div>
  );
}

interface MarkedProps {
  readonly text: string;
  readonly shown: Stretch;
  readonly mark: Mark | undefined;
  /** The mark that begins here carries the score, by which a view finds the place to scroll to. */
  readonly best?: { readonly start: number; readonly score: number };
}

/** A stretch of a text, with its matches highlighted. */
export function Marked({ text, shown, mark, best }: MarkedProps): ReactNode {
  const stretch = text.slice(shown.start, shown.end);
  const pieces: ReactNode[] = [];
  let at = 0;
  for (const { start, end } of marksIn(stretch, mark)) {
    const score = shown.start + start === best?.start ? best.score : undefined;
    pieces.push(
      stretch.slice(at, start),
      <mark key={start} data-score={score}>
        {stretch.slice(start, end)}
      </mark>,
    );
    at = end;
  }
  return (
    <>
      {shown.start > 0 && '… '}
      {pieces}
      {stretch.slice(at)}
      {shown.end < text.length && ' … '}
    </>
  );
}

const times = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function Time({ at }: { at: string }): ReactNode {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  return (
    <time dateTime={at} title={at}>
      {(isToday ? times : dates).format(date)}
    </time>
  );
}
