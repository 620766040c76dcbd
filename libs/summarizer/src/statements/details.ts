import { frequencyRankOf } from '#messages';
import { lexicons } from '../languages/lexicon.js';

/** What a sentence tells: each of its names, figures and rare words, with a score of about 1 for a rare word. */
export type Details = ReadonlyMap<string, number>;

const words =
  /[\p{sc=Han}\p{sc=Katakana}ー]{2}|\p{N}[\p{L}\p{N}]*(?:[.,:/-]\p{N}+)*|(?:(?!\p{sc=Han}|\p{scx=Hiragana})[\p{L}\p{N}\p{M}])+/gu;

const emptyWords = new Set(
  lexicons.flatMap(({ language }) => `${language.stopWords} ${language.vagueWords}`.split(' ')),
);

/** The tokenizer's vocabulary stands in for a list of word frequencies. Words before this rank are in every text. */
const commonRank = 1500;
const rareRank = 60_000;

const shortestWord = 3;
const longestGreeting = 7;

/** A capital marks a name only after another word of the same sentence. */
const followsWord = /[^.!?:\s][\s"“'(]+$/;

/** Names and figures are what later questions ask for. */
const figureScore = 1.3;
const nameBonus = 1.2;
const ideographPairScore = 0.6;

/** "Inclusivity" and "heartwarming" are rarer than "dog", and tell less. */
const abstractEnding = /(?:ly|ful|ing|ous|ive|ness|ity|ment|[ae]nce|tion|able)s?$/;
const abstractShare = 0.6;

/** What a detail counts for where a better line has told it. */
const toldShare = 0.25;

function rarityOf(word: string): number {
  const rank = Math.min(frequencyRankOf(word), rareRank);
  const rarity = Math.max(0, Math.log(rank / commonRank) / Math.log(rareRank / commonRank));
  return abstractEnding.test(word) ? abstractShare * rarity : rarity;
}

/** "Thanks, Mel!" names only the listener. */
function isAddress(sentence: string, start: number, end: number): boolean {
  const next = sentence.charAt(end);
  if (sentence.endsWith(', ', start)) return next === '!' || next === '?';
  return start <= longestGreeting && (next === ',' || next === '!');
}

/** Either half of "didn't", or the second of "we've". */
function isInContraction(sentence: string, start: number, end: number): boolean {
  const isApostrophe = (at: number): boolean => sentence[at] === "'" || sentence[at] === '’';
  if (isApostrophe(start - 1) && /\p{L}/u.test(sentence.charAt(start - 2))) return true;
  return isApostrophe(end) && /^t\b/.test(sentence.slice(end + 1, end + 3));
}

/** `ignored` are words in lower case that tell nothing here. */
export function detailsOf(sentence: string, ignored?: ReadonlySet<string>): Details {
  const details = new Map<string, number>();
  // Where all is in capitals, as in a licence, a capital marks no name.
  const hasNames = /\p{Ll}/u.test(sentence);
  for (const { 0: written, index } of sentence.matchAll(words)) {
    const word = written.toLowerCase();
    if (ignored?.has(word) || (word === written && emptyWords.has(word))) continue;
    const [end, isCapitalized] = [index + written.length, word !== written];
    const isName =
      isCapitalized && hasNames && followsWord.test(sentence.slice(Math.max(0, index - 3), index));
    if (/\p{N}/u.test(word)) details.set(word, figureScore);
    else if (/^[\p{sc=Han}\p{sc=Katakana}]/u.test(word)) details.set(word, ideographPairScore);
    else if (word.length < shortestWord || isInContraction(sentence, index, end)) continue;
    else if (isName ? !isAddress(sentence, index, end) : !emptyWords.has(word))
      details.set(word, rarityOf(word) + (isName ? nameBonus : 0));
  }
  return details;
}

/** The total score, less most of that of the details that are told: a summary need not say them twice. */
export function scoreOf(details: Details, isTold?: (word: string) => boolean): number {
  let score = 0;
  for (const [word, own] of details) score += isTold?.(word) ? toldShare * own : own;
  return score;
}
