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

interface Sought {
  readonly kind: 'word' | 'speaker' | 'date' | 'year';
  readonly term: Term;
  /** A name and its speaker share this, so a name that signs half the messages weighs little in their text. */
  readonly found: { messages: number };
}

/** One query, scored by BM25. Every segment is counted before any is scored, so that all scores compare. */
export class KeywordSearch {
  readonly words: ReadonlySet<string>;
  private readonly sought: Sought[] = [];
  private readonly scores = new Float64Array(maxSegmentMessages);
  private readonly factors = new Float64Array(maxSegmentMessages);
  private weighted?: (Sought & { weight: number })[];
  private messages = 0;
  private wordCount = 0;

  constructor(query: string) {
    const text = endsOf(query, maxQueryChars);
    this.words = new Set(wordsOf(text));
    for (const word of this.words) {
      const found = { messages: 0 };
      this.sought.push({ kind: 'word', term: termOf(word), found });
      this.sought.push({ kind: 'speaker', term: speakerTermOf(word), found });
    }
    const { inYear, years } = datesIn(text);
    for (const date of inYear) this.sought.push({ kind: 'date', term: termOf(date), found: { messages: 0 } });
    for (const year of years) this.sought.push({ kind: 'year', term: termOf(year), found: { messages: 0 } });
  }

  count(segment: Segment): void {
    this.messages += segment.size;
    this.wordCount += segment.wordCount;
    for (const { term, found } of this.sought) found.messages += segment.postingsOf(term)?.length ?? 0;
  }

  /** Offers the segment's matches, newest first. */
  score(segment: Segment, best: Collector): void {
    const { scores, factors } = this;
    scores.fill(0, 0, segment.size);
    factors.fill(1, 0, segment.size);
    for (const { kind, term, weight } of (this.weighted ??= this.weigh())) {
      const postings = segment.postingsOf(term);
      if (!postings) continue;
      if (kind === 'word') this.addWord(postings, weight, segment.wordCounts);
      else this.addTrait(postings, weight, kind);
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

  private addTrait(postings: Uint16Array, weight: number, kind: Sought['kind']): void {
    const { scores, factors } = this;
    for (let at = 0; at < postings.length; at++) {
      const place = postings[at]! >> countBits;
      // Four digits may be a code or a price, so a year only adds to a match. Years are scored last.
      if (kind !== 'year' || scores[place]! > 0) scores[place]! += weight;
      if (kind === 'speaker') factors[place] = namedSpeakerFactor;
    }
  }

  private weigh(): (Sought & { weight: number })[] {
    const present = this.sought.filter(({ found }) => found.messages > 0);
    const words = present.filter(({ kind }) => kind === 'word');
    const rarest = words.sort((a, b) => a.found.messages - b.found.messages).slice(0, maxScoredWords);
    return [...rarest, ...present.filter(({ kind }) => kind !== 'word')].map((sought) => {
      const found = Math.min(sought.found.messages, this.messages);
      return { ...sought, weight: Math.log(1 + (this.messages - found + 0.5) / (found + 0.5)) };
    });
  }
}
