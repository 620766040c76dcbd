import { mainStemsOf } from '../language/words.js';
import type { Collector } from '../ranking/match.js';
import { endsOf } from '../text.js';
import { maxQueryChars, type Query } from './query.js';
import { QueryWeights, type WeightedQuery, type WeightedTerm } from './query-weights.js';
import { countBits, maxCount, maxSegmentMessages, type Segment } from './segment.js';
import { speakerTermOf, type Term } from './terms.js';

/** BM25's `k1` and `b`, at their usual values. */
const saturation = 1.2;
const lengthShare = 0.75;
/** Without this floor, a word in a long reply or a huge result would count for nothing among short messages. */
const leastWordShare = 0.6;
const namedSpeakerFactor = 1.6;
/** One rare word says more than two common ones whose rarities add up to the same. */
const rarityPower = 1.3;
/** A match is strong when its words are together as rare as one message in 3,000, or a little rarer than any one word. */
const fullRarity = { most: 8, timesRarestWord: 1.3 };
/** A query that names a speaker is about this conversation, however often that speaker talks. */
const rarityOfNamingSpeaker = 3;
const capitalizedWords = /\p{Lu}[\p{L}\p{M}]*(?:['’]s\b)?/gu;

/** One query, scored by BM25. Every segment is counted before any is scored, so that all scores compare. */
export class KeywordSearch {
  /** The speakers whom the query names, as `Segment.speakers` has them. */
  readonly namedSpeakers = new Set<number>();
  private readonly weights: QueryWeights;
  private weighted?: WeightedQuery;
  private bestRarity = 0;
  // Each has a number for each message of the segment that is being scored.
  private readonly scores = new Float64Array(maxSegmentMessages);
  private readonly rarities = new Float64Array(maxSegmentMessages);
  private readonly wordScores = new Float64Array(maxSegmentMessages);
  private readonly wordRarities = new Float64Array(maxSegmentMessages);

  constructor(query: Query) {
    this.weights = new QueryWeights(query);
  }

  /** From 0 to 1: how rare the terms are that the query shares with the message that has the most of them. */
  get strength(): number {
    const rarity = this.bestRarity + (this.namedSpeakers.size > 0 ? rarityOfNamingSpeaker : 0);
    return Math.min(
      1,
      rarity / Math.min(fullRarity.most, fullRarity.timesRarestWord * this.weights.rarityOf(1)) || 0,
    );
  }

  /** The weight of each term of the query's words that some message has. */
  get wordWeights(): Map<Term, number> {
    return new Map(this.weighted?.words.flat().map(({ term, rarity }) => [term, rarity]));
  }

  count(segment: Segment, beforeTurn = Infinity): void {
    this.weights.count(segment, beforeTurn);
  }

  /**
   * The text without the names of speakers, once all is counted. To an embedder, a name makes a question look like
   * every greeting that has it.
   */
  withoutSpeakers(text: string): string {
    const { speakers } = (this.weighted ??= this.weights.weigh());
    if (speakers.length === 0) return text;
    const isSpeaker = (word: string): boolean =>
      mainStemsOf(word).some((stem) => speakers.some(({ term }) => term === speakerTermOf(stem)));
    const rest = endsOf(text, maxQueryChars).replace(capitalizedWords, (word) =>
      isSpeaker(word) ? '' : word,
    );
    return mainStemsOf(rest).length > 0 ? rest : text;
  }

  /** Offers the segment's matches, newest first. */
  score(segment: Segment, best: Collector, beforeTurn = Infinity): void {
    const { scores, rarities, namedSpeakers } = this;
    const { words, speakers, attributes, years } = (this.weighted ??= this.weights.weigh());
    scores.fill(0, 0, segment.size);
    rarities.fill(0, 0, segment.size);
    for (const terms of words) this.addWord(segment, terms);
    for (const term of attributes) this.addAttribute(segment, term, () => true);
    for (const term of speakers) {
      for (const posting of segment.postingsOf(term.term) ?? [])
        namedSpeakers.add(segment.speakers[posting >> countBits]!);
      this.addAttribute(segment, term, () => true);
    }
    // Four digits may be a code or a price, so a year only adds to a match.
    for (const term of years) this.addAttribute(segment, term, (place) => scores[place]! > 0);

    const { revisions, holders, turns } = segment;
    const threshold = best.threshold();
    for (let place = segment.size - 1; place >= 0; place--) {
      if (scores[place] === 0 || turns[place]! >= beforeTurn) continue;
      this.bestRarity = Math.max(this.bestRarity, rarities[place]!);
      const isNamed = namedSpeakers.size > 0 && namedSpeakers.has(segment.speakers[place]!);
      const score = scores[place]! * (isNamed ? namedSpeakerFactor : 1);
      if (score <= threshold) continue;
      best.offer({ revision: revisions[place]!, holder: holders[place]!, turn: turns[place]! }, score, place);
    }
  }

  /** A message that has the word under several of its terms scores by the best. */
  private addWord(segment: Segment, terms: readonly WeightedTerm[]): void {
    const { scores, rarities, wordScores, wordRarities, weights } = this;
    const base = saturation * (1 - lengthShare);
    const perWord = (saturation * lengthShare * weights.messages) / Math.max(1, weights.wordCount);
    const lists = terms.map(({ term }) => segment.postingsOf(term) ?? []);
    for (const [index, postings] of lists.entries()) {
      const { rarity } = terms[index]!;
      const weight = rarity ** rarityPower;
      for (let at = 0; at < postings.length; at++) {
        const place = postings[at]! >> countBits;
        const count = postings[at]! & maxCount;
        const share = (count * (saturation + 1)) / (count + base + perWord * segment.wordCounts[place]!);
        const score = weight * Math.max(share, leastWordShare);
        wordScores[place] = Math.max(wordScores[place]!, score);
        wordRarities[place] = Math.max(wordRarities[place]!, rarity);
      }
    }
    for (const postings of lists) {
      for (let at = 0; at < postings.length; at++) {
        const place = postings[at]! >> countBits;
        scores[place]! += wordScores[place]!;
        rarities[place]! += wordRarities[place]!;
        wordScores[place] = wordRarities[place] = 0;
      }
    }
  }

  private addAttribute(
    segment: Segment,
    { term, rarity }: WeightedTerm,
    counts: (place: number) => boolean,
  ): void {
    const weight = rarity ** rarityPower;
    for (const posting of segment.postingsOf(term) ?? []) {
      const place = posting >> countBits;
      if (!counts(place)) continue;
      this.scores[place]! += weight;
      this.rarities[place]! += rarity;
    }
  }
}
