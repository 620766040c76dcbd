import type { Collector } from '../ranking/match.js';
import type { Query } from './query.js';
import { QueryWeights, type WeightedQuery, type WeightedTerm } from './query-weights.js';
import { countBits, maxCount, maxSegmentMessages, type Segment } from './segment.js';
import type { Term } from './terms.js';

/** BM25's `k1` and `b`, at their usual values. */
const saturation = 1.2;
const lengthShare = 0.75;
const namedSpeakerFactor = 1.6;
/** A word that one message in 400 has is as rare as a word needs to be. */
const fullRarity = 6;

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

  constructor(
    query: Query,
    private readonly beforeTurn = Infinity,
  ) {
    this.weights = new QueryWeights(query, beforeTurn);
  }

  /** From 0 to 1: how rare the terms are that the query shares with the message that has the most of them. */
  get strength(): number {
    return Math.min(1, this.bestRarity / Math.min(fullRarity, this.weights.rarityOf(1)) || 0);
  }

  /** The weight of each term of the query's words that some message has. */
  get wordWeights(): Map<Term, number> {
    return new Map(this.weighted?.words.flat().map(({ term, weight }) => [term, weight]));
  }

  count(segment: Segment): void {
    this.weights.count(segment);
  }

  /** Offers the segment's matches, newest first. */
  score(segment: Segment, best: Collector): void {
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
      if (scores[place] === 0 || turns[place]! >= this.beforeTurn) continue;
      this.bestRarity = Math.max(this.bestRarity, rarities[place]!);
      const isNamed = namedSpeakers.size > 0 && namedSpeakers.has(segment.speakers[place]!);
      const score = scores[place]! * (isNamed ? namedSpeakerFactor : 1);
      if (score <= threshold) continue;
      best.offer({ revision: revisions[place]!, holder: holders[place]!, turn: turns[place]! }, score);
    }
  }

  /** A message that has the word under several of its terms scores by the best. */
  private addWord(segment: Segment, terms: readonly WeightedTerm[]): void {
    const { scores, rarities, wordScores, wordRarities, weights } = this;
    const base = saturation * (1 - lengthShare);
    const perWord = (saturation * lengthShare * weights.messages) / Math.max(1, weights.wordCount);
    const lists = terms.map(({ term }) => segment.postingsOf(term) ?? []);
    for (const [index, postings] of lists.entries()) {
      const { weight } = terms[index]!;
      for (let at = 0; at < postings.length; at++) {
        const place = postings[at]! >> countBits;
        const count = postings[at]! & maxCount;
        const score =
          (weight * count * (saturation + 1)) / (count + base + perWord * segment.wordCounts[place]!);
        wordScores[place] = Math.max(wordScores[place]!, score);
        wordRarities[place] = Math.max(wordRarities[place]!, weight);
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
    { term, weight }: WeightedTerm,
    counts: (place: number) => boolean,
  ): void {
    for (const posting of segment.postingsOf(term) ?? []) {
      const place = posting >> countBits;
      if (!counts(place)) continue;
      this.scores[place]! += weight;
      this.rarities[place]! += weight;
    }
  }
}
