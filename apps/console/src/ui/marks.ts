import { phrasePattern } from './phrases.js';

/** What to highlight in a text: a phrase, or a pattern from `wordsPattern`. */
export type Mark = string | RegExp;

export interface Stretch {
  readonly start: number;
  readonly end: number;
}

/** The stretch of a text where matches lie closest. More different words give a higher score. */
export interface BestStretch extends Stretch {
  readonly score: number;
}

/** Scripts without case often put no space between words, so there a word may be found inside a longer run. */
const spacedLetter = String.raw`[\p{Cased}\p{N}]`;
const isSpaced = new RegExp(spacedLetter, 'u');
const bestStretchLength = 160;

/** Finds any of these words or phrases whole: "car" is not marked in "care". */
export function wordsPattern(words: readonly string[]): RegExp | undefined {
  const longestFirst = [...new Set(words.map((word) => word.trim()))].sort((a, b) => b.length - a.length);
  const sources = longestFirst.flatMap((word) => {
    const before = isSpaced.test(word.charAt(0)) ? `(?<!${spacedLetter})` : '';
    const after = isSpaced.test(word.slice(-1)) ? `(?!${spacedLetter})` : '';
    const pattern = phrasePattern(word);
    return pattern ? before + pattern.source + after : [];
  });
  return sources.length > 0 ? new RegExp(sources.join('|'), 'iu') : undefined;
}

export function* marksIn(text: string, mark: Mark | undefined): Generator<Stretch> {
  const pattern = typeof mark === 'string' ? phrasePattern(mark) : mark;
  if (!pattern) return;
  for (const { index, 0: found } of text.matchAll(new RegExp(pattern, 'giu')))
    yield { start: index, end: index + found.length };
}

export function bestStretchIn(text: string, mark: Mark | undefined): BestStretch | undefined {
  let best: BestStretch | undefined;
  /** Where each word that is near the current match last began. */
  const near = new Map<string, number>();
  for (const { start, end } of marksIn(text, mark)) {
    for (const [word, wordStart] of near) if (end - wordStart > bestStretchLength) near.delete(word);
    near.set(text.slice(start, end).toLowerCase(), start);
    const score = [...near.keys()].join(' ').length;
    if (score > (best?.score ?? 0)) best = { start: Math.min(...near.values()), end, score };
  }
  return best;
}

/** The index of the text with the best match, if any has one. */
export function bestTextIn(texts: readonly string[], mark: Mark | undefined): number | undefined {
  const scores = texts.map((text) => bestStretchIn(text, mark)?.score ?? 0);
  const best = scores.reduce((most, score) => Math.max(most, score), 0);
  return best > 0 ? scores.indexOf(best) : undefined;
}
