import { frequencyRankOf } from '#messages';

/** What a sentence tells: each of its names, figures and rare words, with a score of about 1 for a rare word. */
export type Details = ReadonlyMap<string, number>;

const words =
  /[\p{sc=Han}\p{sc=Katakana}ー]{2}|\p{N}[\p{L}\p{N}]*(?:[.,:/-]\p{N}+)*|(?:(?!\p{sc=Han}|\p{scx=Hiragana})[\p{L}\p{N}\p{M}])+/gu;

/** The tokenizer's vocabulary stands in for a list of word frequencies. Words before this rank are in every text. */
const commonRank = 1200;
const rareRank = 60_000;

const figureScore = 1.3;
const nameBonus = 0.6;
const ideographPairScore = 0.6;

/** "Amazing" and "really" are rarer than "dog", and tell less. */
const vagueEnding = /(?:ly|ful|ing|ous|ive|ness)$/;
const vagueShare = 0.5;

function rarityOf(word: string): number {
  const rank = Math.min(frequencyRankOf(word), rareRank);
  const rarity = Math.max(0, Math.log(rank / commonRank) / Math.log(rareRank / commonRank));
  return vagueEnding.test(word) ? vagueShare * rarity : rarity;
}

export function detailsOf(sentence: string): Details {
  const details = new Map<string, number>();
  for (const { 0: written, index } of sentence.matchAll(words)) {
    const word = written.toLowerCase();
    const before = sentence.slice(Math.max(0, index - 3), index);
    const isName = word !== written && /[^.!?:\s][\s"“'(]+$/.test(before);
    const isContraction =
      /\p{L}['’]$/u.test(before) || /^['’]t\b/.test(sentence.slice(index + written.length));
    if (/\p{N}/u.test(word)) details.set(word, figureScore);
    else if (/^[\p{sc=Han}\p{sc=Katakana}]/u.test(word)) details.set(word, ideographPairScore);
    else if (word.length > 2 && !isContraction) details.set(word, rarityOf(word) + (isName ? nameBonus : 0));
  }
  return details;
}

/** The total score. A detail among `told` counts for little: a summary need not say it twice. */
export function scoreOf(details: Details, told?: ReadonlySet<string>): number {
  let score = 0;
  for (const [word, own] of details) score += told?.has(word) ? own / 4 : own;
  return score;
}
