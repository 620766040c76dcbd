import type { Indexed } from '../ranking/match.js';
import type { MessageFacts, MessageTerms, Term } from './terms.js';

/** Raise it with any change to the layout or to how words become terms. Stored segments are then built again. */
export const segmentFormat = 2;

/** A posting is the message's place in its segment, then how often it has the term. */
export const countBits = 6;
export const maxCount = (1 << countBits) - 1;
/** Up to this size a posting takes 16 bits. A larger segment, which is only ever merged in memory, gives it 32. */
export const maxNarrowMessages = 1 << (16 - countBits);

const headerBytes = 16;
const guessWindow = 8;
const noPostings = new Uint16Array();
const wideColumns = ['revisions', 'holders', 'turns', 'traits', 'speakers', 'fingerprints'] as const;

type Postings = Uint16Array | Uint32Array;
type Sizes = Record<'messages' | 'terms' | 'postings' | 'hidden', number>;

/**
 * An inverted index of some messages. It never changes, and is searched in the bytes that are stored, so that
 * loading one parses nothing.
 */
export class Segment {
  static readonly empty = Segment.of([]);

  readonly revisions: Uint32Array;
  readonly holders: Uint32Array;
  readonly turns: Uint32Array;
  readonly traits: Uint32Array;
  readonly speakers: Uint32Array;
  readonly fingerprints: Uint32Array;
  /** Messages, here or in earlier segments, that are never found: edited or retracted versions, and lookups. */
  readonly hidden: Uint32Array;
  /** Ascending. The postings of `terms[n]` run from `starts[n]` to `starts[n + 1]`. */
  private readonly terms: Uint32Array;
  private readonly starts: Uint32Array;
  readonly wordCounts: Uint16Array;
  private readonly postings: Postings;
  private wordSum?: number;
  private highestTurn?: number;
  private traitUnion?: number;

  constructor(readonly bytes: Uint8Array) {
    const { buffer, byteOffset } = bytes;
    const [messages = 0, terms = 0, postings = 0, hidden = 0] = new Uint32Array(buffer, byteOffset, 4);
    let end = byteOffset + headerBytes;
    const take = (size: number): number => (end += size) - size;
    const wide = (length: number): Uint32Array => new Uint32Array(buffer, take(4 * length), length);
    const narrow = (length: number): Uint16Array => new Uint16Array(buffer, take(2 * length), length);
    this.revisions = wide(messages);
    this.holders = wide(messages);
    this.turns = wide(messages);
    this.traits = wide(messages);
    this.speakers = wide(messages);
    this.fingerprints = wide(messages);
    this.hidden = wide(hidden);
    this.terms = wide(terms);
    this.starts = wide(terms + 1);
    const widePostings = messages > maxNarrowMessages ? wide(postings) : undefined;
    this.wordCounts = narrow(messages);
    this.postings = widePostings ?? narrow(postings);
  }

  static of(messages: readonly (Indexed & MessageTerms)[], hidden: readonly number[] = []): Segment {
    const lists = new Map<Term, number[]>();
    let postings = 0;
    for (const [place, { counts }] of messages.entries()) {
      for (const [term, count] of counts) {
        const list = lists.get(term) ?? [];
        if (list.push((place << countBits) | Math.min(count, maxCount)) === 1) lists.set(term, list);
      }
      postings += counts.size;
    }

    const sizes = { messages: messages.length, terms: lists.size, postings, hidden: hidden.length };
    const segment = Segment.allocate(sizes);
    for (const [place, message] of messages.entries()) {
      segment.revisions[place] = message.revision;
      segment.holders[place] = message.holder;
      segment.turns[place] = message.turn;
      segment.traits[place] = message.traits;
      segment.speakers[place] = message.speaker;
      segment.fingerprints[place] = message.fingerprint;
      segment.wordCounts[place] = Math.min(message.wordCount, 0xffff);
    }
    segment.hidden.set(hidden);
    segment.terms.set([...lists.keys()]);
    let end = 0;
    segment.terms.sort().forEach((term, index) => {
      for (const posting of lists.get(term)!) segment.postings[end++] = posting;
      segment.starts[index + 1] = end;
    });
    return segment;
  }

  private static allocate({ messages, terms, postings, hidden }: Sizes): Segment {
    const postingBytes = messages > maxNarrowMessages ? 4 : 2;
    const messageBytes = 4 * wideColumns.length + 2;
    const buffer = new ArrayBuffer(
      headerBytes + messageBytes * messages + 8 * terms + 4 + postingBytes * postings + 4 * hidden,
    );
    new Uint32Array(buffer, 0, 4).set([messages, terms, postings, hidden]);
    return new Segment(new Uint8Array(buffer));
  }

  get size(): number {
    return this.revisions.length;
  }

  get byteLength(): number {
    return this.bytes.byteLength;
  }

  get wordCount(): number {
    return (this.wordSum ??= this.wordCounts.reduce((sum, count) => sum + count, 0));
  }

  get allTraits(): number {
    return (this.traitUnion ??= this.traits.reduce((all, traits) => all | traits, 0));
  }

  get lastTurn(): number {
    return (this.highestTurn ??= this.turns.reduce((last, turn) => Math.max(last, turn), 0));
  }

  /** What is known of the message whose text the event `holder` has. For the segment of one conversation. */
  factsOf(holder: number): MessageFacts | undefined {
    const place = indexIn(this.holders, holder, 0, this.size);
    return place < 0 ? undefined : this.factsAt(place);
  }

  factsAt(place: number): MessageFacts {
    return {
      traits: this.traits[place]!,
      speaker: this.speakers[place]!,
      fingerprint: this.fingerprints[place]!,
    };
  }

  /** The places of the messages that have any of the traits, from the last. */
  placesWith(anyOf: number): number[] {
    const { traits } = this;
    const places = [];
    for (let place = traits.length - 1; place >= 0; place--) if (traits[place]! & anyOf) places.push(place);
    return places;
  }

  postingsOf(term: Term): Postings {
    const index = this.indexOf(term);
    return index < 0 ? noPostings : this.postings.subarray(this.starts[index], this.starts[index + 1]);
  }

  messagesWith(term: Term): number {
    const index = this.indexOf(term);
    return index < 0 ? 0 : this.starts[index + 1]! - this.starts[index]!;
  }

  /** Its messages, followed by those of `later`. */
  concat(later: Segment): Segment {
    const terms = union(this.terms, later.terms);
    const hidden = [...new Set([...this.hidden, ...later.hidden])];
    const postings = this.postings.length + later.postings.length;
    const messages = this.size + later.size;
    const both = Segment.allocate({ messages, terms: terms.length, postings, hidden: hidden.length });
    for (const column of [...wideColumns, 'wordCounts'] as const) {
      both[column].set(this[column]);
      both[column].set(later[column], this.size);
    }
    both.hidden.set(hidden);
    both.terms.set(terms);

    let end = 0;
    const copy = ({ postings: from, starts }: Segment, index: number, shift: number): void => {
      for (let at = starts[index]!; at < starts[index + 1]!; at++) both.postings[end++] = from[at]! + shift;
    };
    for (let index = 0, own = 0, other = 0; index < terms.length; index++) {
      if (this.terms[own] === terms[index]) copy(this, own++, 0);
      if (later.terms[other] === terms[index]) copy(later, other++, this.size << countBits);
      both.starts[index + 1] = end;
    }
    return both;
  }

  /**
   * Hashes spread evenly, so a term's value tells roughly where it lies, and the term that is there tells how far off
   * that is. That saves most CPU cache misses.
   */
  private indexOf(term: Term): number {
    const { terms } = this;
    if (terms.length === 0) return -1;
    const density = terms.length / 2 ** 32;
    const rough = Math.floor(term * density);
    const guess = Math.max(
      0,
      Math.min(terms.length - 1, rough + Math.floor((term - terms[rough]!) * density)),
    );
    const low = guess >= guessWindow && terms[guess - guessWindow]! < term ? guess - guessWindow : 0;
    const high =
      guess + guessWindow < terms.length && terms[guess + guessWindow]! >= term
        ? guess + guessWindow
        : terms.length;
    return indexIn(terms, term, low, high);
  }
}

/** A binary search of ascending numbers, for a value that is known not to lie before `from` or after `to`. Or -1. */
function indexIn(numbers: Uint32Array, value: number, from: number, to: number): number {
  let [low, high] = [from, to];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (numbers[middle]! < value) low = middle + 1;
    else high = middle;
  }
  return low < numbers.length && numbers[low] === value ? low : -1;
}

function union(a: Uint32Array, b: Uint32Array): Uint32Array {
  const terms = new Uint32Array(a.length + b.length);
  let size = 0;
  let [inA, inB] = [0, 0];
  while (inA < a.length && inB < b.length) {
    const least = a[inA]! < b[inB]! ? a[inA]! : b[inB]!;
    if (a[inA] === least) inA++;
    if (b[inB] === least) inB++;
    terms[size++] = least;
  }
  const rest = inA < a.length ? a.subarray(inA) : b.subarray(inB);
  terms.set(rest, size);
  return terms.subarray(0, size + rest.length);
}
