import { chineseFacts } from './chinese-facts.js';
import { chinese } from './chinese.js';
import { englishFacts } from './english-facts.js';
import { english } from './english.js';
import type { FactCue, Facts } from './facts.js';
import { frenchFacts } from './french-facts.js';
import { french } from './french.js';
import { germanFacts } from './german-facts.js';
import { german } from './german.js';
import { japaneseFacts } from './japanese-facts.js';
import { japanese } from './japanese.js';
import { currencySign, type Language, type MarkCue, type RuleCue } from './language.js';
import { portugueseFacts } from './portuguese-facts.js';
import { portuguese } from './portuguese.js';
import { spanishFacts } from './spanish-facts.js';
import { spanish } from './spanish.js';

export const idiomMark = '¤';
const nothing = /(?!)/;

function withoutAccents(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC')
    .replaceAll('ß', 'ss');
}

/** The form in which all text is matched: lower case, without accents, emphasis marks or typographic variants. */
export function fold(text: string): string {
  const lower = text.toLowerCase();
  const plain = /[^ -~]/.test(lower)
    ? withoutAccents(lower.replace(/[‘’ʼ´]/g, "'")).replace(/[“”„«»¿¡\u200b\ufeff]/g, '')
    : lower;
  return plain
    .replace(/[*`"]|\b_+|(?<!_)_+\b/g, '')
    .replace(/(?:\b(?:r|us))?[$€£¥₹]/g, ` ${currencySign} `)
    .replace(/\s+/g, ' ')
    .trim();
}

/** A language's data, ready to match. A cue is compiled when it is first needed. */
export class Lexicon {
  readonly stopWords: ReadonlySet<string>;
  readonly vagueWords: ReadonlySet<string>;
  private readonly patterns = new Map<readonly string[], RegExp>();

  constructor(
    readonly language: Language,
    readonly facts: Facts,
  ) {
    this.stopWords = new Set(withoutAccents(language.stopWords).split(' '));
    this.vagueWords = new Set(withoutAccents(language.vagueWords).split(' '));
  }

  respell(folded: string): string {
    return this.language.spellings.reduce((text, [from, to]) => text.replace(from, to), folded);
  }

  /** Removes filler words, and replaces each idiom with a character that no cue matches across. */
  literal(respelled: string): string {
    return respelled
      .replace(this.pattern(this.language.fillers, 'g'), '')
      .replace(/ {2,}/g, ' ')
      .trimStart()
      .replace(this.pattern(this.language.idioms, 'g'), idiomMark);
  }

  /** Where the cue first matches, or -1. */
  search(cue: RuleCue | MarkCue, text: string): number {
    return text.search(this.pattern(this.language.cues[cue]));
  }

  matchFact(cue: FactCue, text: string): RegExpExecArray | null {
    return this.pattern(this.facts.cues[cue]).exec(text);
  }

  private pattern(sources: readonly string[], flags = ''): RegExp {
    let pattern = this.patterns.get(sources);
    if (!pattern) {
      pattern = sources.length === 0 ? nothing : new RegExp(this.expand(sources), flags);
      this.patterns.set(sources, pattern);
    }
    return pattern;
  }

  private expand(sources: readonly string[]): string {
    const { script, clauseOpeners } = this.language;
    const spaced = script === 'latin';
    const clauseStart = spaced
      ? String.raw`(?<=^|[,;:.!(–—] ?| - |\b(?:${clauseOpeners}) )`
      : `(?<=^|[,;:、。! ]${clauseOpeners && '|'}${clauseOpeners})`;
    const body = sources
      .join('|')
      .replace(/(?<!\[)\^\^?/g, (anchor) => (anchor === '^' ? clauseStart : '^'))
      .replace(/… ?/g, spaced ? String.raw`(?:\S+ ){0,4}?` : '[^,。]{0,12}?');
    return withoutAccents(spaced ? String.raw`\b(?=\w)(?:${body})\b` : body);
  }
}

/** The largest, and the one tried where a sentence shows no language. */
export const englishLexicon = new Lexicon(english, englishFacts);

export const lexicons: readonly Lexicon[] = [
  englishLexicon,
  new Lexicon(german, germanFacts),
  new Lexicon(spanish, spanishFacts),
  new Lexicon(french, frenchFacts),
  new Lexicon(portuguese, portugueseFacts),
  new Lexicon(japanese, japaneseFacts),
  new Lexicon(chinese, chineseFacts),
];

export const numberWords: ReadonlySet<string> = new Set(
  lexicons.flatMap(({ facts }) => facts.numberWords.split('|')),
);
