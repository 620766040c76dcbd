import { hasFreeText, isConstraint, LinePool, renderLine, type SummaryLine } from '#conversation';
import type { TokenCounter } from '#messages';
import type { SummaryRevisionContent } from '../request.js';

export interface CoverSummary {
  readonly revision: number;
  readonly summary: SummaryRevisionContent;
  readonly lines: readonly SummaryLine[];
}

/** The part of fitting a cover's summaries that does not depend on the room that they get. */
export class CoverAnalysis {
  /** By a summary's place in the cover. */
  readonly lines: readonly (readonly SummaryLine[])[];
  readonly constraints: readonly SummaryLine[];
  readonly pool: LinePool;
  /** By a summary's place in the cover: the tokens of its free text, or 0. */
  readonly freeTokens: readonly number[];
  /** The lines of the free texts. */
  readonly inFreeTexts: ReadonlySet<SummaryLine>;
  #mayGoWhole?: boolean;

  constructor(
    readonly sources: readonly CoverSummary[],
    private readonly counter: TokenCounter,
    /** The tokens of lines, by that counter. */
    private readonly costs: WeakMap<SummaryLine, number>,
  ) {
    const contents = sources.map(({ summary }) => summary.content);
    this.lines = sources.map(({ lines }) => lines);
    const allLines = this.lines.flat();
    this.constraints = allLines.filter(isConstraint);
    this.pool = new LinePool(allLines);
    this.freeTokens = contents.map((content) => (hasFreeText(content) ? counter.countText(content.text) : 0));
    this.inFreeTexts = new Set(this.lines.filter((_, place) => this.freeTokens[place]).flat());
  }

  /**
   * Whether the stored texts can go as they are. A summary can hold more lines than its text shows, one of which may
   * correct a rule in another text, and a later summary may replace a line of its work log.
   */
  get mayGoWhole(): boolean {
    const isLogged = ({ topic }: SummaryLine): boolean => topic !== undefined;
    const showsAllLines = ({ summary }: CoverSummary, place: number): boolean =>
      this.lines[place]!.every(({ quote }) => summary.content.text.includes(quote));
    return (this.#mayGoWhole ??=
      this.pool.distinct(isLogged).length === this.lines.flat().filter(isLogged).length &&
      this.sources.every(showsAllLines));
  }

  isFor(sources: readonly CoverSummary[], counter: TokenCounter): boolean {
    if (counter.key !== this.counter.key || sources.length !== this.sources.length) return false;
    return sources.every(({ summary }, place) => summary === this.sources[place]!.summary);
  }

  readonly cost = (line: SummaryLine): number => {
    let tokens = this.costs.get(line);
    if (tokens === undefined)
      this.costs.set(line, (tokens = this.counter.countText(`${renderLine(line)}\n`)));
    return tokens;
  };

  /** The `lineBits` of the summary at `place`, for those of its lines that are kept. */
  bitsOf(place: number, kept: ReadonlySet<SummaryLine>): string {
    const digits = this.lines[place]!.map((line) => Number(kept.has(line)));
    return BigInt(`0b0${digits.reverse().join('')}`).toString(16);
  }
}
