import { termsOfTime } from '../language/dates.js';
import { type Language, LanguageGuess } from '../language/languages.js';
import { foldCase, mainStemOf, mainStemsOf, wordsOf } from '../language/words.js';
import { piecesOf, type SearchedMessage, searchTextOf } from '../text.js';
import { topicsStatedBy, traitsOf } from './traits.js';

/** Prose never has so many different words. A dump of ids does, and is indexed only this far. */
const maxTermsPerMessage = 32_768;
/** The language of a long text is guessed for each piece of this length. */
const pieceChars = 16_384;
const longestName = 200;
const longestRespelled = 2_000;

/** An index holds a 32-bit hash in place of each word, so that it has a fixed width and needs no parsing. */
export type Term = number;

/** What an index keeps about a message besides its terms. */
export interface MessageFacts {
  /** The bits of `Trait`. */
  readonly traits: number;
  /** A hash of the speaker's name. */
  readonly speaker: number;
  readonly fingerprint: number;
}

export interface MessageTerms extends MessageFacts {
  readonly counts: ReadonlyMap<Term, number>;
  readonly wordCount: number;
}

/** FNV-1a. */
export function termOf(word: string): Term {
  let hash = 0x811c9dc5;
  for (let at = 0; at < word.length; at++) hash = Math.imul(hash ^ word.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

export const speakerTermOf = (stem: string): Term => termOf(`@by ${stem}`);
export const topicTermOf = (topic: number): Term => termOf(`@topic ${topic}`);
export const languageTermOf = ({ name }: Language): Term => termOf(`@in ${name}`);
/** Kept apart from the main stems, or "car" would find "care" by its Spanish stem. */
export const otherStemTermOf = (stem: string): Term => termOf(`@stem ${stem}`);

/** The same for two texts that say the same word for word. Short ones may differ in case, spaces and final stops. */
export function fingerprintOf(text: string): number {
  if (text.length > longestRespelled) return termOf(text.trim());
  return termOf(foldCase(text).replaceAll(/[\s¿¡?!？！。]|\.(?!\d)/g, ''));
}

/** What was said, by whom and when. */
export function termsOf(message: SearchedMessage, sentAt: number): MessageTerms {
  const text = searchTextOf(message);
  const counts = new Map<Term, number>();
  const add = (term: Term): void => {
    const count = counts.get(term) ?? 0;
    if (count > 0 || counts.size < maxTermsPerMessage) counts.set(term, count + 1);
  };
  let wordCount = 0;
  for (const piece of piecesOf(text, pieceChars)) wordCount += addWords(wordsOf(piece), add);

  const name = message.speaker?.slice(0, longestName) ?? '';
  const traits = traitsOf(message);
  if (text !== '') {
    for (const stem of mainStemsOf(name)) counts.set(speakerTermOf(stem), 1);
    for (const date of termsOfTime(sentAt)) counts.set(termOf(date), 1);
    for (const topic of topicsStatedBy(traits)) counts.set(topicTermOf(topic), 1);
  }
  return { counts, wordCount, traits, speaker: termOf(name), fingerprint: fingerprintOf(text) };
}

/** The terms under which the words of a part of a message may be indexed. */
export function termsIn(text: string): Set<Term> {
  const terms = new Set<Term>();
  addWords(wordsOf(text), (term) => terms.add(term));
  return terms;
}

/** The terms of some words of a text, whose languages were guessed from all of it. */
export function termsOfWords(words: readonly string[], guess: LanguageGuess): Term[] {
  const terms: Term[] = [];
  addWords(words, (term) => terms.push(term), guess);
  return terms;
}

/** Adds each word under its main stem, and under its stems in the languages that it may be in. Counts the former. */
function addWords(
  words: readonly string[],
  add: (term: Term) => void,
  guess = new LanguageGuess(words),
): number {
  for (const language of guess.shown) add(languageTermOf(language));
  let count = 0;
  for (const word of words) {
    const stem = mainStemOf(word);
    if (stem) {
      add(termOf(stem));
      count++;
    }
    if (guess.possible.length === 0) continue;
    const stems = new Set(guess.possible.flatMap((language) => guess.stemsOf(word, language)));
    for (const other of stems) add(otherStemTermOf(other));
  }
  return count;
}
