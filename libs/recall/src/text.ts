import type { Message } from '#messages';

const lastWordBreak = /[\s,;。、，！？][^\s,;。、，！？]*$/;
const breakReachChars = 100;

/** What search reads of a message. */
export function searchTextOf({ passages }: Message): string {
  return passages.map(({ text }) => text).join('\n');
}

/** Cuts between words where it can, and never inside a character. */
export function* piecesOf(text: string, maxChars: number): Generator<string> {
  for (let start = 0; start < text.length;) {
    const end = start + maxChars < text.length ? cutBefore(text, start + maxChars) : text.length;
    yield text.slice(start, end);
    start = end;
  }
}

function cutBefore(text: string, limit: number): number {
  const from = limit - breakReachChars;
  const found = text.slice(from, limit).search(lastWordBreak);
  if (found >= 0) return from + found + 1;
  return text.codePointAt(limit - 1)! > 0xffff ? limit - 1 : limit;
}

/** Both ends of a long text. Whoever pastes a document puts the question before it or after it. */
export function endsOf(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : `${text.slice(0, maxChars / 2)}\n${text.slice(-maxChars / 2)}`;
}
