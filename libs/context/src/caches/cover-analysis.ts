import { constraintLine, ConstraintPool, renderSummaryText } from '#conversation';
import type { Constraint, SummaryContent } from '#conversation';
import type { TokenCounter } from '#messages';
import type { SummaryRevisionContent } from '../request.js';

export interface CoverSummary {
  readonly revision: number;
  readonly summary: SummaryRevisionContent;
}

/** How many constraints a summary's text leaves out. Undefined for a free text: one not rendered from its fields. */
function hiddenConstraintCount(content: SummaryContent): number | undefined {
  const constraints = content.constraints.filter((own) => content.text.includes(constraintLine(own)));
  const isRendered = content.text === renderSummaryText({ ...content, constraints });
  return isRendered ? content.constraints.length - constraints.length : undefined;
}

/** The part of fitting a cover's summaries that does not depend on the room that they get. */
export class CoverAnalysis {
  readonly constraints: readonly Constraint[];
  readonly pool: ConstraintPool;
  /** By a summary's place in the cover: the tokens of its free text, or 0. */
  readonly freeTokens: readonly number[];
  /** The constraints of the free texts. */
  readonly inFreeTexts: ReadonlySet<Constraint>;
  /** A roll-up holds more constraints than its text shows, and one of them may correct a rule in another text. */
  readonly textsShowAll: boolean;
  private readonly costs = new Map<Constraint, number>();

  constructor(
    readonly sources: readonly CoverSummary[],
    private readonly counter: TokenCounter,
  ) {
    const contents = sources.map(({ summary }) => summary.content);
    const hiddenCounts = contents.map(hiddenConstraintCount);
    this.constraints = contents.flatMap(({ constraints }) => constraints);
    this.pool = new ConstraintPool(this.constraints);
    this.textsShowAll = hiddenCounts.every((count) => !count);
    this.freeTokens = contents.map(({ text }, place) =>
      hiddenCounts[place] === undefined ? counter.countText(text) : 0,
    );
    this.inFreeTexts = new Set(
      contents.flatMap(({ constraints }, place) => (this.freeTokens[place] ? constraints : [])),
    );
  }

  isFor(sources: readonly CoverSummary[], counter: TokenCounter): boolean {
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
