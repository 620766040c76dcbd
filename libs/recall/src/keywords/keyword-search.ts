import { mainStemsOf } from '../language/words.js';
import type { Collector } from '../ranking/match.js';
import { endsOf } from '../text.js';
import { maxQueryChars, type Query } from './query.js';
import { QueryWeights, type WeightedQuery, type WeightedTerm } from './query-weights.js';
import { countBits, maxCount, maxNarrowMessages, type Segment } from './segment.js';
import { speakerTermOf, type Term } from './terms.js';

/** BM25's `k1` and `b`, at their usual values. */
const saturation = 1.2;
const lengthShare = 0.75;
/** Without this floor, a word in a long reply or a huge result would count for nothing among short messages. */
const leastWordShare = 0.6;
const namedSpeakerFactor = 1.6;
/** A match is strong when its words are together as rare as one message in 3,000, or a little rarer than any one word. */
const fullRarity = { most: 8, timesRarestWord: 1.3 };
/** A query that names a speaker is about this conversation, however often that speaker talks. */
const rarityOfNamingSpeaker = 3;
const capitalizedWords = /\p{Lu}[\p{L}\p{M}]*(?:['’]s\b)?/gu;

/** BM25's share of a term's weight that a message gets for having it `count` times among its words. */
function shareOf(count: number, wordCount: number, perWord: number): number {
  const share = (count * (saturation + 1)) / (count + saturation * (1 - lengthShare) + perWord * wordCount);
  return share > leastWordShare ? share : leastWordShare;
}

/** Each has a number for each message of the segment that is being scored. */
type Tally = Readonly<Record<'scores' | 'rarities' | 'wordScores' | 'wordRarities', Float64Array>>;

function newTally(size: number): Tally {
  const column = (): Float64Array => new Float64Array(size);
  return { scores: column(), rarities: column(), wordScores: column(), wordRarities: column() };
}

/** One query, scored by BM25. Every segment is counted before any is scored, so that all scores compare. */
export class KeywordSearch {
  /** The speakers whom the query names, as `Segment.speakers` has them. */
  readonly namedSpeakers = new Set<number>();
  private readonly weights: QueryWeights;
  private weighted?: WeightedQuery;
  private bestRarity = 0;
  private tally = newTally(maxNarrowMessages);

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
    if (segment.size > this.tally.scores.length) this.tally = newTally(2 * segment.size);
    const { namedSpeakers } = this;
    const { scores, rarities } = this.tally;
    const { words, speakers, attributes, years } = (this.weighted ??= this.weights.weigh());
    scores.fill(0, 0, segment.size);
    rarities.fill(0, 0, segment.size);
    for (const terms of words) {
      if (terms.length === 1) this.addTerm(segment, terms[0]!);
      else this.addBestTerm(segment, terms);
    }
    for (const term of attributes) this.addAttribute(segment, term, () => true);
    for (const term of speakers) {
      for (const posting of segment.postingsOf(term.term))
        namedSpeakers.add(segment.speakers[posting >> countBits]!);
      this.addAttribute(segment, term, () => true);
    }
    // Four digits may be a code or a price, so a year only adds to a match.
    for (const term of years) this.addAttribute(segment, term, (place) => scores[place]! > 0);
    this.offer(segment, best, beforeTurn);
  }

  private offer(
    { size, revisions, holders, turns, speakers }: Segment,
    best: Collector,
    beforeTurn: number,
  ): void {
    const { namedSpeakers } = this;
    const { scores, rarities } = this.tally;
    const mostFactor = namedSpeakers.size > 0 ? namedSpeakerFactor : 1;
    let { bestRarity } = this;
    let threshold = best.threshold();
    for (let place = size - 1; place >= 0; place--) {
      const changesNothing = scores[place]! * mostFactor <= threshold && rarities[place]! <= bestRarity;
      if (changesNothing || turns[place]! >= beforeTurn) continue;
      bestRarity = Math.max(bestRarity, rarities[place]!);
      const score = scores[place]! * (namedSpeakers.has(speakers[place]!) ? namedSpeakerFactor : 1);
      if (score <= threshold) continue;
      best.offer({ revision: revisions[place]!, holder: holders[place]!, turn: turns[place]! }, score, place);
      threshold = best.threshold();
    }
    this.bestRarity = bestRarity;
  }

  /** How much each word of a message lowers the share of a term in it. */
  private get perWord(): number {
    return (saturation * lengthShare * this.weights.messages) / Math.max(1, this.weights.wordCount);
  }

  private addTerm(segment: Segment, { term, rarity, weight }: WeightedTerm): void {
    const { perWord } = this;
    const { scores, rarities } = this.tally;
    const { wordCounts } = segment;
    const postings = segment.postingsOf(term);
    for (let at = 0; at < postings.length; at++) {
      const place = postings[at]! >> countBits;
      scores[place]! += weight * shareOf(postings[at]! & maxCount, wordCounts[place]!, perWord);
      rarities[place]! += rarity;
    }
  }

  /** A message that has a word under several of its terms scores by the best. */
  private addBestTerm(segment: Segment, terms: readonly WeightedTerm[]): void {
    const { perWord } = this;
    const { scores, rarities, wordScores, wordRarities } = this.tally;
    const { wordCounts } = segment;
    const lists = terms.map(({ term }) => segment.postingsOf(term));
    for (const [index, postings] of lists.entries()) {
      const { rarity, weight } = terms[index]!;
      for (let at = 0; at < postings.length; at++) {
        const place = postings[at]! >> countBits;
        const score = weight * shareOf(postings[at]! & maxCount, wordCounts[place]!, perWord);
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
    { term, rarity, weight }: WeightedTerm,
    counts: (place: number) => boolean,
  ): void {
    for (const posting of segment.postingsOf(term)) {
      const place = posting >> countBits;
      if (!counts(place)) continue;
      this.tally.scores[place]! += weight;
      this.tally.rarities[place]! += rarity;
    }
  }
}
