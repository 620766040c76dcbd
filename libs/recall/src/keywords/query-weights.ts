import { type Language, languages } from '../language/languages.js';
import type { Query, QueryWord } from './query.js';
import { countBits, type Segment } from './segment.js';
import { languageTermOf, otherStemTermOf, speakerTermOf, type Term, termOf, topicTermOf } from './terms.js';

/** The rarest words of a long query say the most, and have the shortest postings. */
const maxScoredWords = 48;
/** What a stem counts where neither the query nor any message is clearly in its language. */
const unlikelyStemShare = 0.4;
/** One rare word says more than two common ones whose rarities add up to the same. */
const rarityPower = 1.3;

export interface WeightedTerm {
  readonly term: Term;
  readonly rarity: number;
  /** What a match counts. */
  readonly weight: number;
}

export interface WeightedQuery {
  /** For each word the terms that it may be indexed under. A message scores by the best of them. */
  readonly words: readonly (readonly WeightedTerm[])[];
  readonly speakers: readonly WeightedTerm[];
  /** Dates and topics, which a message has or lacks. */
  readonly attributes: readonly WeightedTerm[];
  readonly years: readonly WeightedTerm[];
}

function weighted(term: Term, rarity: number): WeightedTerm {
  return { term, rarity, weight: rarity ** rarityPower };
}

/** Counts how many messages have each term of a query, and weighs the terms by that. */
export class QueryWeights {
  messages = 0;
  wordCount = 0;
  /** Ascending, so that a segment is read in the order of its bytes. */
  private readonly terms: Uint32Array;
  /** How many messages have each of `terms`. */
  private readonly counts: Float64Array;

  constructor(private readonly query: Query) {
    const terms = [
      ...query.words.flatMap(({ mainStem }) => (mainStem ? [termOf(mainStem), speakerTermOf(mainStem)] : [])),
      ...query.words.flatMap(({ otherStems }) => Array.from(otherStems.keys(), otherStemTermOf)),
      ...[...query.dates.flat(), ...query.years].map(termOf),
      ...query.topics.map(topicTermOf),
      ...languages.map(languageTermOf),
    ];
    this.terms = Uint32Array.from(new Set(terms)).sort();
    this.counts = new Float64Array(this.terms.length);
  }

  /** Leaves out the turns from `beforeTurn` on, so that an agent's calls in the latest turn do not change what is recalled for it. */
  count(segment: Segment, beforeTurn: number): void {
    const { turns, wordCounts } = segment;
    const isCounted = (place: number): boolean => turns[place]! < beforeTurn;
    const isAllCounted = segment.lastTurn < beforeTurn;
    const counted = isAllCounted ? undefined : wordCounts.filter((_, place) => isCounted(place));
    this.messages += counted?.length ?? segment.size;
    this.wordCount += counted?.reduce((sum, count) => sum + count, 0) ?? segment.wordCount;
    const { terms, counts } = this;
    for (let index = 0; index < terms.length; index++) {
      counts[index]! += isAllCounted
        ? segment.messagesWith(terms[index]!)
        : segment.postingsOf(terms[index]!).filter((posting) => isCounted(posting >> countBits)).length;
    }
  }

  /** BM25's inverse document frequency of a term that so many messages have. */
  rarityOf(messagesWithTerm: number): number {
    const found = Math.min(messagesWithTerm, this.messages);
    return Math.log(1 + (this.messages - found + 0.5) / (found + 0.5));
  }

  weigh(): WeightedQuery {
    const { query } = this;
    const byStem = new Map<unknown, WeightedTerm[]>();
    const speakers = new Map<Term, WeightedTerm>();
    for (const word of query.words) {
      const { mainStem, stopWordIn } = word;
      const speaker = mainStem && speakerTermOf(mainStem);
      // A frequent speaker's name weighs little, also as a word.
      const messages = mainStem && speaker ? this.countOf(termOf(mainStem)) + this.countOf(speaker) : 0;
      if (speaker && this.countOf(speaker) > 0)
        speakers.set(speaker, weighted(speaker, this.rarityOf(messages)));
      if (stopWordIn.some((language) => this.isSpoken(language))) continue;
      const terms = this.termsOf(word, messages);
      if (terms.length > 0) byStem.set(mainStem ?? word, terms);
    }
    const rarest = (terms: readonly WeightedTerm[]): number => Math.max(...terms.map(({ rarity }) => rarity));
    return {
      words: [...byStem.values()].sort((a, b) => rarest(b) - rarest(a)).slice(0, maxScoredWords),
      speakers: [...speakers.values()],
      attributes: [
        ...query.dates.flatMap((days) => this.weighAsOne(days.map(termOf))),
        ...query.topics.flatMap((topic) => this.weighAsOne([topicTermOf(topic)])),
      ],
      years: query.years.flatMap((year) => this.weighAsOne([termOf(year)])),
    };
  }

  private termsOf({ mainStem, otherStems }: QueryWord, messages: number): WeightedTerm[] {
    const terms = mainStem ? [weighted(termOf(mainStem), this.rarityOf(messages))] : [];
    for (const [stem, ofLanguages] of otherStems) {
      const term = otherStemTermOf(stem);
      const isLikely = ofLanguages.some((each) => this.isSpoken(each) || this.query.languages.includes(each));
      // Only some messages have other stems, which would make a common word look rare.
      const rarity = this.rarityOf(Math.max(messages, this.countOf(term)));
      terms.push(weighted(term, isLikely ? rarity : unlikelyStemShare * rarity));
    }
    return terms.filter(({ term }) => this.countOf(term) > 0);
  }

  private weighAsOne(terms: readonly Term[]): WeightedTerm[] {
    const rarity = this.rarityOf(terms.reduce((sum, term) => sum + this.countOf(term), 0));
    return terms.filter((term) => this.countOf(term) > 0).map((term) => weighted(term, rarity));
  }

  private isSpoken(language: Language): boolean {
    return this.countOf(languageTermOf(language)) > 0;
  }

  private countOf(term: Term): number {
    return this.counts[this.terms.indexOf(term)] ?? 0;
  }
}
