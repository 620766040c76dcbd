import { stemmer } from 'stemmer';
import { baseForms, stopWords } from './english.js';

/** Scripts that put no space between words, and Korean, which joins its particles to them. */
const unspaced = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const letter = String.raw`[\p{L}\p{N}\p{M}]`;
const runs = new RegExp(`((?:(?=${letter})[${unspaced}])+)|(?:(?![${unspaced}])${letter})+`, 'gu');
const asciiRuns = /[a-z\d]+/g;
const notAscii = /[^\p{ASCII}]/u;
const standsAlone = /[\p{sc=Han}\p{sc=Hangul}]/u;
/** Accents, the vowel points of Hebrew and Arabic, and marks that only choose a glyph or a hyphenation. */
const optionalMarks = /\p{Mn}(?<=[\u0300-\u036f\u0591-\u05c7\u064b-\u0652\ufe00-\ufe0f])|\u00ad/gu;
const negatedAuxiliaries = /\b[a-z]{2,6}n['’]t\b/g;
const longestStemmed = 32;
const escapedCharacters = /\\u[\da-fA-F]{4}/g;
const escapedSpaces = /\\([nrt])([a-z]*)/g;

/** The forms under which the words of a text are indexed and searched for, in order. */
export function wordsOf(written: string): string[] {
  const text = written.includes('\\') ? unescaped(written) : written;
  const isAscii = !notAscii.test(text);
  const folded = (isAscii ? text.toLowerCase() : fold(text)).replace(negatedAuxiliaries, '');
  const words: string[] = [];
  for (const [run, withoutSpaces] of folded.matchAll(isAscii ? asciiRuns : runs)) {
    if (withoutSpaces) addPairs(words, Array.from(run));
    else if (!stopWords.has(run)) words.push(stemOf(run));
  }
  return words;
}

/** Tool results are often JSON, whose escapes hide words. `\next` counts as "ext" and, for paths, "next". */
function unescaped(text: string): string {
  return text
    .replace(escapedCharacters, (escape) => String.fromCharCode(parseInt(escape.slice(2), 16)))
    .replace(escapedSpaces, (_, letter: string, word: string) => (word ? ` ${letter}${word} ${word}` : ' '));
}

function fold(text: string): string {
  const plain = text.normalize('NFKD').toLowerCase().replace(optionalMarks, '');
  return plain.normalize('NFC').replaceAll('ß', 'ss');
}

function stemOf(word: string): string {
  return word.length > longestStemmed ? word : stemmer(baseForms.get(word) ?? word);
}

/** Overlapping pairs find any word without a dictionary. An ideograph is often a word by itself. */
function addPairs(words: string[], characters: readonly string[]): void {
  for (const [index, character] of characters.entries()) {
    if (characters.length === 1 || standsAlone.test(character)) words.push(character);
    if (index > 0) words.push(characters[index - 1] + character);
  }
}
