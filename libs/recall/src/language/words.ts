import { stemmer } from 'stemmer';
import { baseForms, stopWords } from './english.js';

/** Scripts that put no space between words, and Korean, which joins its particles to them. */
const unspaced = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const letter = String.raw`[\p{L}\p{N}\p{M}]`;
const runs = new RegExp(`((?:(?=${letter})[${unspaced}])+)|(?:(?![${unspaced}])${letter})+`, 'gu');
const asciiRuns = /[a-z\d]+/g;
const notAscii = /[^\p{ASCII}]/u;
const standsAlone = /[\p{sc=Han}\p{sc=Hangul}]/u;
/** The dot of İ, the vowel points of Hebrew and Arabic, and marks that only choose a glyph or a hyphenation. */
const optionalMarks = /\p{Mn}(?<=[\u0307\u0591-\u05c7\u064b-\u0652\ufe00-\ufe0f])|\u00ad/gu;
const accents = /\p{Mn}(?<=[\u0300-\u036f])/gu;
const negatedAuxiliaries = /\b[a-z]{2,6}n['’]t\b/g;
const escapedCharacters = /\\u[\da-fA-F]{4}/g;
const escapedSpaces = /\\([nrt])([a-z]*)/g;

export const longestStemmed = 32;

/** The words of a text in order, in lower case. They keep their accents, which stemmers and stop words need. */
export function wordsOf(written: string): string[] {
  const text = written.includes('\\') ? unescaped(written) : written;
  const isPlain = isAscii(text);
  const folded = (isPlain ? text.toLowerCase() : foldCase(text)).replace(negatedAuxiliaries, '');
  const words: string[] = [];
  for (const [run, withoutSpaces] of folded.matchAll(isPlain ? asciiRuns : runs)) {
    if (withoutSpaces) addPairs(words, Array.from(run));
    else words.push(run);
  }
  return words;
}

/** A word, or a run of a script without spaces, as it is written. */
export interface WrittenWord {
  readonly text: string;
  readonly isUnspaced: boolean;
}

export function writtenWordsOf(written: string): WrittenWord[] {
  return Array.from(unescaped(written).matchAll(runs), ([run, withoutSpaces]) => ({
    text: run,
    isUnspaced: Boolean(withoutSpaces),
  }));
}

/** The form under which a word of any language is indexed, so that it always finds itself. Stop words have none. */
export function mainStemOf(word: string): string | undefined {
  if (stopWords.has(word)) return undefined;
  const plain = withoutAccents(word);
  return plain.length > longestStemmed ? plain : stemmer(baseForms.get(plain) ?? plain);
}

export function mainStemsOf(text: string): string[] {
  return wordsOf(text).flatMap((word) => mainStemOf(word) || []);
}

export function isAscii(text: string): boolean {
  return !notAscii.test(text);
}

export function withoutAccents(text: string): string {
  return isAscii(text) ? text : text.normalize('NFD').replace(accents, '').normalize('NFC');
}

/** Going through upper case joins the letters that share a capital, such as ı and i, or ß and ss. */
export function foldCase(text: string): string {
  const lower = text.normalize('NFKD').toLowerCase().toUpperCase().toLowerCase();
  return lower.replaceAll('ς', 'σ').replace(optionalMarks, '').normalize('NFC');
}

/** Tool results are often JSON, whose escapes hide words. `\next` counts as "ext" and, for paths, "next". */
function unescaped(text: string): string {
  return text
    .replace(escapedCharacters, (escape) => String.fromCharCode(parseInt(escape.slice(2), 16)))
    .replace(escapedSpaces, (_, letter: string, word: string) => (word ? ` ${letter}${word} ${word}` : ' '));
}

/** Overlapping pairs find any word without a dictionary. An ideograph is often a word by itself. */
function addPairs(words: string[], characters: readonly string[]): void {
  for (const [index, character] of characters.entries()) {
    if (characters.length === 1 || standsAlone.test(character)) words.push(character);
    if (index > 0) words.push(characters[index - 1] + character);
  }
}
