import type { Message } from '../message.js';

/** Either mark of `marksFor`, or the usual one after a later redaction took some of its letters. */
const anyMark = /\[(?:redacted|[a-z]*[█-▟][a-z█-▟]*)\]|[█-▟]+/;

const wordings = new WeakMap<Message, string>();

/** What the speaker said. Tool data and white space are left out, because SDKs respell them. */
function wordingOf(message: Message): string {
  const known = wordings.get(message);
  if (known !== undefined) return known;
  const spoken = message.passages.filter(({ role }) => role !== 'tool');
  const wording = spoken.map(({ text }) => text.replaceAll(/\s/g, '')).join('');
  wordings.set(message, wording);
  return wording;
}

/** Whether the redaction has left any words to know the message by. */
export function hasWordsLeft(masked: Message): boolean {
  return wordingOf(masked).split(anyMark).some(Boolean);
}

/** Whether masking some text of `sent` could have given `masked`. A client may have pruned its calls since. */
export function fitsMask(masked: Message, sent: Message): boolean {
  return (
    masked.role === sent.role &&
    sent.calls.every((id) => masked.calls.includes(id)) &&
    sent.results.join() === masked.results.join() &&
    fitsAround(wordingOf(masked).split(anyMark), wordingOf(sent))
  );
}

function fitsAround([first = '', ...rest]: readonly string[], text: string): boolean {
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let end = first.length;
  for (const piece of rest) {
    const start = text.indexOf(piece, end);
    if (start < 0) return false;
    end = start + piece.length;
  }
  return text.length - last.length >= end && text.endsWith(last);
}
