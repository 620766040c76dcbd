import { LanguageGuess } from '../language/languages.js';
import { foldCase, wordsOf, writtenWordsOf } from '../language/words.js';
import { type Term, termsOfWords } from './terms.js';

/** The words of a text that have one of a query's terms: each once, and as it is written there. */
export function matchedWordsIn(text: string, queryTerms: ReadonlyMap<Term, number>): string[] {
  const guess = new LanguageGuess(wordsOf(text));
  const hasTerm = (words: string[]): boolean =>
    termsOfWords(words, guess).some((term) => queryTerms.has(term));
  const matched = writtenWordsOf(text).flatMap(({ text: word, isUnspaced }) => {
    if (isUnspaced) return matchedStretches(word, (piece) => hasTerm([foldCase(piece)]));
    return hasTerm(wordsOf(word)) ? [word] : [];
  });
  return [...new Set(matched)];
}

/** A script without spaces is indexed by characters and their pairs. Those that match and touch are joined. */
function matchedStretches(run: string, matches: (piece: string) => boolean): string[] {
  const characters = Array.from(run);
  const startsPair = characters.map(
    (character, index) => index + 1 < characters.length && matches(character + characters[index + 1]),
  );
  return characters
    .map((character, index) =>
      startsPair[index] || startsPair[index - 1] || matches(character) ? character : ' ',
    )
    .join('')
    .split(' ')
    .filter((stretch) => stretch !== '');
}
