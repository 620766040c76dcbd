import type { Message } from '#messages';
import { isLookupPassage } from './lookups.js';

const lastWordBreak = /[\s,;。、，！？][^\s,;。、，！？]*$/;
const breakReachChars = 100;
/** A full stop after a list's number or a title, such as "2." or "Dr.", ends no sentence. */
const sentenceEnd =
  /(?:\.(?<!(?:^|\n) {0,8}\d{1,2}\.|\b(?:Mrs?|Ms|Dr|St|vs|e\.g|i\.e)\.)|[!?])["'”)]?\s+|[。！？\n]\s*/g;

/** All that indexing needs of a message. */
export type SearchedMessage = Pick<Message, 'cleanPassages' | 'isTurnScoped' | 'role' | 'speaker'>;

/** What search reads of a message. */
export function searchTextOf({ cleanPassages, isTurnScoped }: SearchedMessage): string {
  if (isTurnScoped) return '';
  return cleanPassages.flatMap((passage) => (isLookupPassage(passage) ? [] : passage.text)).join('\n');
}

/** The sentences and lines of a text, each with the white space after it. Joined, they are the text. */
export function* sentencesOf(text: string): Generator<string> {
  let start = 0;
  for (const { index, 0: ending } of text.matchAll(sentenceEnd)) {
    yield text.slice(start, index + ending.length);
    start = index + ending.length;
  }
  if (start < text.length) yield text.slice(start);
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
