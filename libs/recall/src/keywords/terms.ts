import type { Message } from '#messages';
import { giveWay } from '#pacing';
import { piecesOf, searchTextOf } from '../text.js';
import { termsOfTime } from './dates.js';
import { wordsOf } from './words.js';

/** Prose never has so many different words. A dump of ids does, and is indexed only this far. */
const maxTermsPerMessage = 32_768;
const charsPerStep = 16_384;
const longestName = 200;

/** An index holds a 32-bit hash in place of each word, so that it has a fixed width and needs no parsing. */
export type Term = number;

export interface MessageTerms {
  readonly counts: ReadonlyMap<Term, number>;
  readonly wordCount: number;
}

/** FNV-1a. */
export function termOf(word: string): Term {
  let hash = 0x811c9dc5;
  for (let at = 0; at < word.length; at++) hash = Math.imul(hash ^ word.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

export function speakerTermOf(word: string): Term {
  return termOf(`@by ${word}`);
}

/** What was said, by whom and when. A long message lets other work in between its pieces. */
export async function termsOf(message: Message, sentAt: number): Promise<MessageTerms> {
  const counts = new Map<Term, number>();
  let [wordCount, steps] = [0, 0];
  for (const piece of piecesOf(searchTextOf(message), charsPerStep)) {
    if (steps++ > 0) await giveWay();
    for (const term of wordsOf(piece).map(termOf)) {
      const count = counts.get(term) ?? 0;
      if (count > 0 || counts.size < maxTermsPerMessage) counts.set(term, count + 1);
      wordCount++;
    }
  }
  if (steps === 0) return { counts, wordCount };
  for (const word of wordsOf(message.speaker?.slice(0, longestName) ?? ''))
    counts.set(speakerTermOf(word), 1);
  for (const date of termsOfTime(sentAt)) counts.set(termOf(date), 1);
  return { counts, wordCount };
}
