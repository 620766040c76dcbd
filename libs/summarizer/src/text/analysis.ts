import type { FactMark, FactWording } from '../languages/facts.js';
import { currencySign, type MarkCue, type RuleCue } from '../languages/language.js';
import { englishLexicon, fold, idiomMark, type Lexicon, lexicons } from '../languages/lexicon.js';

const latin = lexicons.filter(({ language }) => language.script === 'latin');
const kana = lexicons.filter(({ language }) => language.script === 'kana');
const han = lexicons.filter(({ language }) => language.script === 'han');
const languagesByStopWord = new Map<string, number[]>();
latin.forEach(({ stopWords }, index) => {
  for (const word of stopWords)
    languagesByStopWord.set(word, [...(languagesByStopWord.get(word) ?? []), index]);
});
const unspacedStopWords = new RegExp(
  [...kana, ...han].flatMap((lexicon) => [...lexicon.stopWords]).join('|'),
  'g',
);
const unspacedRun = /[\u3400-\u9fff]+|[\u30a1-\u30fc]{2,}/g;
const spacedWord = /[a-z\u00c0-\u1fff\uac00-\ud7af]+/g;
/** An exclamation with this share of vague words is a cheer. */
const cheerShare = 0.5;
const tagQuestion = /, \S{1,12} ?\?$/;
/** Long enough to tell words apart, and short enough to drop the endings of every language covered. */
const stemLength = 5;

/** The sentence in one language: with uniform spellings, and also without its fillers and idioms. */
interface View {
  readonly lexicon: Lexicon;
  readonly respelled: string;
  literal?: string;
}

/** A sentence, prepared for matching the cues of each language that it may be written in. */
export class Analysis {
  readonly folded: string;
  private readonly views: readonly View[];
  private readonly marks = new Map<MarkCue, boolean>();
  private stems?: string[];

  constructor(readonly text: string) {
    this.folded = fold(text);
    this.views = likelyLexicons(this.folded).map((lexicon) => ({
      lexicon,
      respelled: lexicon.respell(this.folded),
    }));
  }

  hasCue(cue: RuleCue): boolean {
    return this.placeOf(cue) !== undefined;
  }

  /** How far into the sentence the cue matches, from 0 to 1. Folding changes lengths, so this is not exact. */
  placeOf(cue: RuleCue): number | undefined {
    for (const view of this.views) {
      const index = view.lexicon.search(cue, literalOf(view));
      if (index >= 0) return index / literalOf(view).length;
    }
    return undefined;
  }

  hasMark(cue: MarkCue): boolean {
    const has =
      this.marks.get(cue) ?? this.views.some(({ lexicon, respelled }) => lexicon.search(cue, respelled) >= 0);
    this.marks.set(cue, has);
    return has;
  }

  /** What the wording captures, or `undefined` where it does not match. Fillers and idioms are left out first. */
  capturesOf(cue: FactWording): string[] | undefined {
    for (const view of this.views) {
      const match = view.lexicon.matchFact(cue, literalOf(view));
      if (match) return match.slice(1).filter(Boolean);
    }
    return undefined;
  }

  states(cue: FactWording): boolean {
    return this.capturesOf(cue) !== undefined;
  }

  shows(mark: FactMark): boolean {
    return this.views.some(({ lexicon, respelled }) => lexicon.matchFact(mark, respelled));
  }

  /** Whether it tells a story, replies, or uses an idiom, which a rule seldom does. */
  get isConversational(): boolean {
    return this.hasIdiom || this.views.some((view) => view.lexicon.search('story', literalOf(view)) >= 0);
  }

  get hasIdiom(): boolean {
    return this.views.some((view) => literalOf(view).includes(idiomMark));
  }

  get asks(): boolean {
    return /\?[!)' ]{0,3}$/.test(this.folded);
  }

  /** "Never use tabs, ok?" ends like a question and is none. "what is the deadline" does not, and is one. */
  get isQuestion(): boolean {
    if (this.asks ? tagQuestion.test(this.folded) && !this.hasMark('question') : !this.opensUnendedQuestion)
      return false;
    return !this.hasMark('request');
  }

  private get opensUnendedQuestion(): boolean {
    return !/[.!。]$/.test(this.folded) && this.hasMark('question');
  }

  get exclaims(): boolean {
    return this.folded.endsWith('!');
  }

  get hasVagueWord(): boolean {
    return this.vagueShare() > 0;
  }

  /** "Always stay positive!" is worded like a rule, but its words are words of feeling. */
  get isCheer(): boolean {
    return !/\d/.test(this.folded) && this.vagueShare() >= (this.exclaims ? cheerShare : 1);
  }

  private vagueShare(): number {
    const { lexicon, respelled } = this.views[0]!;
    const words = (respelled.match(spacedWord) ?? []).filter((word) => !lexicon.stopWords.has(word));
    return words.filter((word) => lexicon.vagueWords.has(word)).length / Math.max(1, words.length);
  }

  /** The distinct stems of its content words. Scripts without spaces give pairs of characters. */
  terms(): readonly string[] {
    return (this.stems ??= this.findTerms());
  }

  private findTerms(): string[] {
    const text = this.views.find(({ lexicon }) => latin.includes(lexicon))?.respelled ?? this.folded;
    const own = this.views.length === 1 ? this.views[0]?.lexicon.stopWords : undefined;
    const terms = new Set<string>();
    for (const word of text.match(spacedWord) ?? []) {
      if (word.length > 2 && word !== currencySign && !(own ?? languagesByStopWord).has(word))
        terms.add(stem(word));
    }
    if (/[\u30a1-\u9fff]/.test(text)) {
      for (const run of text.replace(unspacedStopWords, ' ').match(unspacedRun) ?? []) {
        if (run < '\u3400') terms.add(run);
        else for (let at = 0; at < run.length - 1; at++) terms.add(run.slice(at, at + 2));
      }
    }
    return [...terms];
  }
}

function literalOf(view: View): string {
  return (view.literal ??= view.lexicon.literal(view.respelled));
}

function stem(word: string): string {
  return (word.length > 3 ? word.replace(/(?<=...)(?:ing|ed|es|e|s)$/, '') : word).slice(0, stemLength);
}

/**
 * The likeliest first. A short sentence seldom settles its language, so every one that comes close is
 * tried. One word settles nothing: "Allergies: soy" is not Spanish.
 */
function likelyLexicons(folded: string): Lexicon[] {
  const hits = latin.map(() => 0);
  for (const word of folded.match(/[a-z]+/g) ?? []) {
    for (const index of languagesByStopWord.get(word) ?? []) hits[index] = (hits[index] ?? 0) + 1;
  }
  const most = Math.max(...hits);
  const hitsOf = (lexicon: Lexicon): number => hits[latin.indexOf(lexicon)] ?? 0;
  const spaced = latin
    .filter((lexicon) => hitsOf(lexicon) * 4 >= most * 3 || (lexicon === englishLexicon && most === 1))
    .sort((a, b) => hitsOf(b) - hitsOf(a));
  if (!/[\u3040-\u9fff]/.test(folded)) return spaced;
  const unspaced = /[\u3040-\u30ff]/.test(folded) ? kana : [...han, ...kana];
  return most > 0 ? [...unspaced, ...spaced] : unspaced;
}
