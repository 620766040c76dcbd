/** One version of a message, as an index knows it. */
export interface Indexed {
  /** The event that recorded it. */
  readonly revision: number;
  /** The revision of the event that holds its text: the same event, or the masked copy after a redaction. */
  readonly holder: number;
  readonly turn: number;
}

/** `Source` tells the conversations of one search apart. */
export interface Match<Source> extends Indexed {
  readonly source: Source;
  readonly score: number;
}

/** Collects the matches of one scan over an index. */
export interface Collector {
  /** A message must score above this to be worth offering. */
  threshold(): number;
  /** `place` is the message's in the part of the index that is scanned. */
  offer(message: Indexed, score: number, place: number): void;
}

/** The best matches of some scans, in bounded memory. Of equal ones it keeps the first. */
export class BestMatches<Source> {
  private threshold = 0;
  private matches: Match<Source>[] = [];

  constructor(private readonly limit: number) {}

  from(source: Source, accepts: (message: Indexed) => boolean): Collector {
    return this.fromMany((message) => (accepts(message) ? source : undefined));
  }

  /** For a scan over several sources. A message without one is not accepted. */
  fromMany(sourceOf: (message: Indexed, place: number) => Source | undefined): Collector {
    return {
      threshold: () => this.threshold,
      offer: (message, score, place) => {
        const source = score > this.threshold ? sourceOf(message, place) : undefined;
        if (source === undefined) return;
        const { revision, holder, turn } = message;
        if (this.matches.push({ revision, holder, turn, source, score }) < 2 * this.limit) return;
        this.matches = this.bestFirst();
        this.threshold = this.matches.at(-1)!.score;
      },
    };
  }

  bestFirst(): Match<Source>[] {
    return this.matches.toSorted((a, b) => b.score - a.score).slice(0, this.limit);
  }
}
