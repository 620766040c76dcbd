import type { Indexed } from '../ranking/match.js';
import type { Segment } from './segment.js';
import type { MessageFacts } from './terms.js';

/** What the segments of one conversation know about single messages. */
export class MessageIndex {
  /** Those that have messages, in the order of the log. */
  readonly segments: readonly Segment[];
  /** The revisions that are never found. */
  readonly hidden = new Set<number>();
  /** Each trait that some message has. */
  readonly allTraits: number;

  /** `holderOf` gives the event that has a message's text, unless it is erased. */
  constructor(
    segments: readonly Segment[],
    private readonly holderOf: (revision: number) => number | undefined,
  ) {
    this.segments = segments.filter(({ size }) => size > 0);
    for (const segment of segments) for (const revision of segment.hidden) this.hidden.add(revision);
    this.allTraits = segments.reduce((all, segment) => all | segment.allTraits, 0);
  }

  /** Undefined for a message that is erased or hidden. */
  factsOf(revision: number): MessageFacts | undefined {
    const holder = this.hidden.has(revision) ? undefined : this.holderOf(revision);
    if (holder === undefined) return undefined;
    const { segments } = this;
    let [low, high] = [0, segments.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if (segments[middle]!.holders[0]! <= holder) low = middle;
      else high = middle - 1;
    }
    return segments[low]?.factsOf(holder);
  }

  /** The messages that have any of the traits, from the last that was indexed. */
  *withTraits(traits: number): Generator<Indexed & MessageFacts> {
    for (const segment of this.segments.toReversed()) {
      if (!(segment.allTraits & traits)) continue;
      for (const place of segment.placesWith(traits)) {
        const revision = segment.revisions[place]!;
        if (this.hidden.has(revision)) continue;
        yield {
          revision,
          holder: segment.holders[place]!,
          turn: segment.turns[place]!,
          ...segment.factsAt(place),
        };
      }
    }
  }
}
