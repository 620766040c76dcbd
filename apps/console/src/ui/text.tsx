import { type ReactNode, useState } from 'react';
import { count } from './format.js';
import { findPhrase } from './phrases.js';

const firstLength = 1200;

/** Text that someone else wrote. It is never markup, and a long one is shown a part at a time. */
export function Text({ text, mark, isCode }: { text: string; mark?: string; isCode?: boolean }): ReactNode {
  const [length, setLength] = useState(firstLength);
  const found = mark === undefined ? undefined : findPhrase(text, mark);
  const start = found && found.end > length ? Math.max(0, found.start - Math.floor(length / 3)) : 0;
  const end = Math.min(text.length, Math.max(start + length, found?.end ?? 0));
  const hidden = text.length - (end - start);
  return (
    <div className={isCode ? 'text code' : 'text'} dir="auto">
      {start > 0 && '… '}
      {text.slice(start, found?.start ?? end)}
      {found && <mark>{text.slice(found.start, found.end)}</mark>}
      {found && text.slice(found.end, end)}
      {end < text.length && ' … '}
      {hidden > 0 && (
        <button className="link" onClick={() => setLength(length * 10)}>
          Show more ({count(hidden, 'character')})
        </button>
      )}
    </div>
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
