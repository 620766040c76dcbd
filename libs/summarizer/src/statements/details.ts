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

/** `ignored` are words in lower case that tell nothing here. */
export function detailsOf(sentence: string, ignored?: ReadonlySet<string>): Details {
  const details = new Map<string, number>();
  // Where all is in capitals, as in a licence, a capital marks no name.
  const hasNames = /\p{Ll}/u.test(sentence);
  for (const { 0: written, index } of sentence.matchAll(words)) {
    const word = written.toLowerCase();
    if (ignored?.has(word) || (word === written && emptyWords.has(word))) continue;
    const before = sentence.slice(Math.max(0, index - 3), index);
    const after = sentence.slice(index + written.length, index + written.length + 3);
    const isName = hasNames && word !== written && /[^.!?:\s][\s"“'(]+$/.test(before);
    // "Thanks, Mel!" names only the listener.
    const isAddress =
      isName && (before.endsWith(', ') ? /^[!?]/.test(after) : index < 8 && /^[,!]/.test(after));
    const isContraction = /\p{L}['’]$/u.test(before) || /^['’]t\b/.test(after);
    if (/\p{N}/u.test(word)) details.set(word, figureScore);
    else if (/^[\p{sc=Han}\p{sc=Katakana}]/u.test(word)) details.set(word, ideographPairScore);
    else if (word.length > 2 && !isContraction && !isAddress && (isName || !emptyWords.has(word)))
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
