import { asks, firstPersonCount, refersToReply } from '../language/cues.js';
import { datesIn, relativeDaysIn } from '../language/dates.js';
import { type Language, LanguageGuess, languages } from '../language/languages.js';
import { topicsAskedIn } from '../language/topics.js';
import { isAscii, mainStemOf, withoutAccents, wordsOf } from '../language/words.js';
import { endsOf, sentencesOf } from '../text.js';
import { fingerprintOf } from './terms.js';

export const maxQueryChars = 2_000;
/** So short a query looks something up, even without a question mark. */
const longestKeywordQuery = 5;

export interface QueryWord {
  readonly mainStem: string | undefined;
  /** Its stems in other languages, each with the languages that give it. */
  readonly otherStems: ReadonlyMap<string, readonly Language[]>;
  /** The languages in which it is a stop word, as the query uses it. */
  readonly stopWordIn: readonly Language[];
}

/** What a query's text says, before any index is read. */
export interface Query {
  readonly words: readonly QueryWord[];
  /** With stop words and repeats. */
  readonly wordCount: number;
  /** The languages besides English that it is clearly in. */
  readonly languages: readonly Language[];
  /** Each entry is one date, as the terms of the days or the month that it may mean. */
  readonly dates: readonly (readonly string[])[];
  readonly years: readonly string[];
  readonly topics: readonly number[];
  readonly fingerprint: number;
  readonly isFirstPerson: boolean;
  readonly refersToReply: boolean;
}

/** `now` is the time from which "yesterday" counts. */
export function parseQuery(written: string, now: number): Query {
  const text = endsOf(written, maxQueryChars);
  const plain = withoutAccents(text);
  const words = wordsOf(text);
  const guess = new LanguageGuess(words);
  // In a statement, "yesterday" or "at work" tells of something new, and asks for nothing.
  const question =
    words.length <= longestKeywordQuery ? plain : [...sentencesOf(plain)].filter(asks).join(' ');
  const { inYear, years } = datesIn(text);
  return {
    words: [...new Set(words)].map((word) => queryWordOf(word, guess)),
    wordCount: words.length,
    languages: guess.shown,
    dates: [...Array.from(inYear, (date) => [date]), relativeDaysIn(question, now)],
    years: [...years],
    topics: topicsAskedIn(question),
    fingerprint: fingerprintOf(written),
    isFirstPerson: firstPersonCount(words) > 0,
    refersToReply: refersToReply(plain),
  };
}

function queryWordOf(word: string, guess: LanguageGuess): QueryWord {
  const otherStems = new Map<string, Language[]>();
  // Stop words are shared between languages, so a query that shows one of them may still be in another.
  const isEnglish = guess.possible.length === 0 && isAscii(word);
  for (const language of isEnglish ? [] : languages) {
    for (const stem of guess.stemsOf(word, language)) {
      otherStems.set(stem, [...(otherStems.get(stem) ?? []), language]);
    }
  }
  const stopWordIn = languages.filter((language) => guess.isStopWord(word, language));
  return { mainStem: mainStemOf(word), otherStems, stopWordIn };
}
