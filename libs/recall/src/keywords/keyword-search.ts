import type { Collector } from '../ranking/match.js';
import { endsOf } from '../text.js';
import { datesIn } from './dates.js';
import { countBits, maxCount, maxSegmentMessages, type Segment } from './segment.js';
import { speakerTermOf, type Term, termOf } from './terms.js';
import { wordsOf } from './words.js';

/** BM25's `k1` and `b`, at their usual values. */
const saturation = 1.2;
const lengthShare = 0.75;
const namedSpeakerFactor = 1.6;

const maxQueryChars = 2_000;
/** The rarest words of a long query say the most, and have the shortest postings. */
const maxScoredWords = 48;

interface QueryTerm {
  readonly kind: 'word' | 'speaker' | 'date' | 'year';
  readonly term: Term;
  /** Links a word and the speaker of that name, so that a frequent speaker's name also weighs little as a word. */
  counterpart?: QueryTerm;
  /** How many messages have the term. */
  messages: number;
  weight: number;
}

function queryTerm(kind: QueryTerm['kind'], term: Term): QueryTerm {
  return { kind, term, counterpart: undefined, messages: 0, weight: 0 };
}

/** One query, scored by BM25. Every segment is counted before any is scored, so that all scores compare. */
export class KeywordSearch {
  readonly words: ReadonlySet<string>;
  private readonly terms: QueryTerm[] = [];
  private readonly scores = new Float64Array(maxSegmentMessages);
  private readonly factors = new Float64Array(maxSegmentMessages);
  private weightedTerms?: QueryTerm[];
  private messages = 0;
  private wordCount = 0;

  constructor(query: string) {
    const text = endsOf(query, maxQueryChars);
    this.words = new Set(wordsOf(text));
    for (const word of this.words) {
      const [said, speaker] = [queryTerm('word', termOf(word)), queryTerm('speaker', speakerTermOf(word))];
      [said.counterpart, speaker.counterpart] = [speaker, said];
      this.terms.push(said, speaker);
    }
    const { inYear, years } = datesIn(text);
    for (const date of inYear) this.terms.push(queryTerm('date', termOf(date)));
    for (const year of years) this.terms.push(queryTerm('year', termOf(year)));
  }

  count(segment: Segment): void {
    this.messages += segment.size;
    this.wordCount += segment.wordCount;
    for (const entry of this.terms) entry.messages += segment.messagesWith(entry.term);
  }

  /** Offers the segment's matches, newest first. */
  score(segment: Segment, best: Collector): void {
    const { scores, factors } = this;
    scores.fill(0, 0, segment.size);
    factors.fill(1, 0, segment.size);
    this.weightedTerms ??= this.weigh();
    for (const { kind, term, weight } of this.weightedTerms) {
      const postings = segment.postingsOf(term);
      if (!postings) continue;
      if (kind === 'word') this.addWord(postings, weight, segment.wordCounts);
      else this.addAttribute(postings, weight, kind);
    }

    const { revisions, holders, turns } = segment;
    const threshold = best.threshold();
    for (let place = segment.size - 1; place >= 0; place--) {
      const score = scores[place]! * factors[place]!;
      if (score <= threshold) continue;
      best.offer({ revision: revisions[place]!, holder: holders[place]!, turn: turns[place]! }, score);
    }
  }

  private addWord(postings: Uint16Array, weight: number, wordCounts: Uint16Array): void {
    const { scores } = this;
    const base = saturation * (1 - lengthShare);
    const perWord = (saturation * lengthShare * this.messages) / Math.max(1, this.wordCount);
    for (let at = 0; at < postings.length; at++) {
      const place = postings[at]! >> countBits;
      const count = postings[at]! & maxCount;
      scores[place]! += (weight * count * (saturation + 1)) / (count + base + perWord * wordCounts[place]!);
    }
  }

  private addAttribute(postings: Uint16Array, weight: number, kind: QueryTerm['kind']): void {
    const { scores, factors } = this;
    for (let at = 0; at < postings.length; at++) {
      const place = postings[at]! >> countBits;
      // Four digits may be a code or a price, so a year only adds to a match. Years are scored last.
      if (kind !== 'year' || scores[place]! > 0) scores[place]! += weight;
      if (kind === 'speaker') factors[place] = namedSpeakerFactor;
    }
  }

  private weigh(): QueryTerm[] {
    const present = this.terms.filter(({ messages }) => messages > 0);
    for (const entry of present) {
      const found = Math.min(entry.messages + (entry.counterpart?.messages ?? 0), this.messages);
      entry.weight = Math.log(1 + (this.messages - found + 0.5) / (found + 0.5));
    }
    const words = present.filter(({ kind }) => kind === 'word').sort((a, b) => b.weight - a.weight);
    return [...words.slice(0, maxScoredWords), ...present.filter(({ kind }) => kind !== 'word')];
  }
}
