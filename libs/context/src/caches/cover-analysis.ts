import { constraintLine, ConstraintPool, renderSummaryText } from '#conversation';
import type { Constraint, SummaryContent } from '#conversation';
import type { TokenCounter } from '#messages';
import type { SummaryRevisionContent } from '../request.js';

export interface Source {
  readonly revision: number;
  readonly summary: SummaryRevisionContent;
}

/** How many constraints a text leaves out, where it was rendered from the fields. Undefined for a free text. */
function unshownIn(content: SummaryContent): number | undefined {
  const constraints = content.constraints.filter((own) => content.text.includes(constraintLine(own)));
  const isRendered = content.text === renderSummaryText({ ...content, constraints });
  return isRendered ? content.constraints.length - constraints.length : undefined;
}

/** What follows from the summaries of a cover alone, whatever room they get. */
export class CoverAnalysis {
  readonly constraints: readonly Constraint[];
  readonly pool: ConstraintPool;
  /** By a summary's place: the size of its text where that is free, and else 0. */
  readonly freeTokens: readonly number[];
  /** The constraints of the free texts. */
  readonly inFreeTexts: ReadonlySet<Constraint>;
  /** A roll-up holds more constraints than its text shows, and one of them may correct a rule in another text. */
  readonly textsShowAll: boolean;
  private readonly costs = new Map<Constraint, number>();

  constructor(
    readonly sources: readonly Source[],
    private readonly counter: TokenCounter,
  ) {
    const contents = sources.map(({ summary }) => summary.content);
    const unshown = contents.map(unshownIn);
    this.constraints = contents.flatMap(({ constraints }) => constraints);
    this.pool = new ConstraintPool(this.constraints);
    this.textsShowAll = unshown.every((count) => !count);
    this.freeTokens = contents.map(({ text }, place) =>
      unshown[place] === undefined ? counter.countText(text) : 0,
    );
    this.inFreeTexts = new Set(
      contents.flatMap(({ constraints }, place) => (this.freeTokens[place] ? constraints : [])),
    );
  }

  isFor(sources: readonly Source[], counter: TokenCounter): boolean {
    if (counter.key !== this.counter.key || sources.length !== this.sources.length) return false;
    return sources.every(({ summary }, place) => summary === this.sources[place]!.summary);
  }

  readonly cost = (constraint: Constraint): number => {
    let tokens = this.costs.get(constraint);
    tokens ??= this.counter.countText(`${constraintLine(constraint)}\n`);
    this.costs.set(constraint, tokens);
    return tokens;
  };
}
