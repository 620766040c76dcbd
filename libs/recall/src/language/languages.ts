import { stemmer as frenchStem } from '@orama/stemmers/french';
import { stemmer as germanStem } from '@orama/stemmers/german';
import { stemmer as portugueseStem } from '@orama/stemmers/portuguese';
import { stemmer as spanishStem } from '@orama/stemmers/spanish';
import { stopwords as frenchStopWords } from '@orama/stopwords/french';
import { stopwords as germanStopWords } from '@orama/stopwords/german';
import { stopwords as portugueseStopWords } from '@orama/stopwords/portuguese';
import { stopwords as spanishStopWords } from '@orama/stopwords/spanish';
import { listOf, stopWords as englishStopWords } from './english.js';
import { foldCase, longestStemmed, withoutAccents } from './words.js';

/** A language besides English, whose stems are indexed next to the main ones. */
export interface Language {
  readonly name: string;
  readonly stopWords: ReadonlySet<string>;
  stem(word: string): string;
}

/** The library lists these as stop words, but people search for them. */
const contentWords = new Set(
  listOf(`
    ayer bajo breve buen buena bueno cerca cinco claro cosas dia dias día días dos fin final gran habla horas hoy
    largo lejos lugar mal mayor mejor modo nueva nuevo ocho pais paìs parte peor seis siete tarde total tres usa usar
    uso valor été weg`),
);

/** Stop words of one language that mean something in another, or are names. They are no sign of a language. */
const homographs = new Set(
  listOf(`
    ai all an are bin but can con dan das dem den des dice die dir ella era es este eu ex fur fut hat hay hier ins
    los ma mais man mes mia mit most nada nos not nun once or os ours par pela pelo pour sea sein sem ses sin solo
    son sou soy such sur tan ton tu um un van vos war`),
);

function stopWordsOf(listed: readonly string[]): Set<string> {
  return new Set(listed.map(foldCase).filter((word) => !contentWords.has(word)));
}

// The replacements join the plurals and participles that Snowball's rules keep apart.
export const languages: readonly Language[] = [
  {
    name: 'German',
    stopWords: stopWordsOf(germanStopWords),
    stem: (word) => germanStem(word.replace(/innen$/, 'in').replace(/^ge(.{4,}?)e?t$/, '$1')),
  },
  {
    name: 'Spanish',
    // The longer words of this list are mostly verbs and nouns, such as "trabajo".
    stopWords: stopWordsOf(spanishStopWords.filter((word) => word.length <= 5)),
    stem: (word) => spanishStem(word.replace(/(?<=[aeiouí])ces$/, 'z')),
  },
  { name: 'French', stopWords: stopWordsOf(frenchStopWords), stem: frenchStem },
  {
    name: 'Portuguese',
    stopWords: stopWordsOf(portugueseStopWords),
    stem: (word) => portugueseStem(word.replace(/[õão]es$/, 'ão').replace(/ns$/, 'm')),
  },
];

const minSigns = 2;
const minShareOfSigns = 0.1;
/** A longer text that shows no language is data, or is in a language that has no stemmer here. */
const longestUndecided = 64;
const latinWord = /^\p{sc=Latin}+$/u;

/** For each word that is a sign of some languages, which they are. */
const signs = new Map<string, (Language | 'English')[]>();
for (const language of languages) {
  for (const word of language.stopWords) {
    if (word.length < 2 || homographs.has(word) || englishStopWords.has(word)) continue;
    signs.set(word, [...(signs.get(word) ?? []), language]);
  }
}
for (const word of englishStopWords) {
  const isShared = homographs.has(word) || languages.some(({ stopWords }) => stopWords.has(word));
  if (word === 'i' || !isShared) signs.set(word, ['English']);
}

/** What the stop words of a text say about its language. A short text often leaves it open. */
export class LanguageGuess {
  /** The languages besides English that the text is clearly in. */
  readonly shown: readonly Language[];
  /** The languages besides English whose stems its words get. */
  readonly possible: readonly Language[];
  private readonly counts = new Map<Language | 'English', number>();

  constructor(words: readonly string[]) {
    for (const word of words) {
      const signOf = signs.get(word);
      if (signOf) for (const language of signOf) this.counts.set(language, this.count(language) + 1);
    }
    const needed = Math.max(minSigns, minShareOfSigns * words.length);
    this.shown = languages.filter((language) => this.count(language) >= needed);
    const isOpen =
      this.shown.length === 0 && this.count('English') < needed && words.length <= longestUndecided;
    this.possible = isOpen ? languages : this.shown;
  }

  /** Whether the word is one of the language's stop words here: "die" is in "die Katze ist", and is not in "to die". */
  isStopWord(word: string, language: Language): boolean {
    if (!language.stopWords.has(word)) return false;
    return !homographs.has(word) || this.count(language) > this.count('English');
  }

  /** The word's stems in one language. It is also stemmed without its accents, as many people type it. */
  stemsOf(word: string, language: Language): string[] {
    if (word.length > longestStemmed || language.stopWords.has(word) || !latinWord.test(word)) return [];
    // "Ours" is a bear in French, unless the text around it is English.
    if (englishStopWords.has(word) && (!homographs.has(word) || this.count('English') > 0)) return [];
    const plain = withoutAccents(word);
    return (plain === word ? [word] : [word, plain]).map((form) => withoutAccents(language.stem(form)));
  }

  private count(language: Language | 'English'): number {
    return this.counts.get(language) ?? 0;
  }
}
