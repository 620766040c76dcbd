import { constraintLine, fitConstraints, renderSummaryText } from '#conversation';
import type { Constraint, SummaryContent } from '#conversation';
import { cutToTokens } from '#messages';
import type { Layout } from '../plan/layouts.js';
import type { SummaryRevisionContent } from '../request.js';
import { summaryHeading, summaryNote } from '../selection/notes.js';
import type { Excerpt, SummaryNote } from '../selection/selection.js';
import { sum } from '../sum.js';
import type { Scale } from './scale.js';

/** From this weight a constraint is a hard rule, which does not give way to recall. */
const hardRuleWeight = 70;
/** Of the allowance: the most that goes to the headings of summaries that have no room to say anything. */
const headingShare = 0.35;
/** Less of a free text than this is not worth its heading. */
const leastTextTokens = 12;
const mostAttempts = 8;

export interface SummaryBlock {
  readonly notes: readonly SummaryNote[];
  readonly tokens: number;
  readonly constraintsLeftOut: number;
  readonly shortened: number;
}

export type Allowance = Pick<Layout, 'summaryTokens' | 'ruleTokens'>;

export interface Source {
  readonly revision: number;
  readonly summary: SummaryRevisionContent;
}

/** By a summary's place in the cover. Undefined is the whole summary. */
type Excerpts = readonly (Excerpt | undefined)[];

/** How many constraints a text leaves out, where it was rendered from the fields. Undefined for a free text. */
function unshownIn(content: SummaryContent): number | undefined {
  const constraints = content.constraints.filter((own) => content.text.includes(constraintLine(own)));
  const isRendered = content.text === renderSummaryText({ ...content, constraints });
  return isRendered ? content.constraints.length - constraints.length : undefined;
}

/** Fits the summaries of a cover into an allowance. Prose goes first, then the lightest constraints of them all. */
export class SummaryFitter {
  private readonly constraints: Constraint[][];
  private readonly freeTokens: number[];
  private readonly headingTokens: number;
  /** A roll-up holds more constraints than its text shows, and one of them may correct a rule in another text. */
  private readonly textsShowAll: boolean;
  private readonly costs = new Map<Constraint, number>();

  constructor(
    private readonly scale: Scale,
    private readonly sources: readonly Source[],
    quotedTurns: ReadonlySet<number>,
  ) {
    const contents = sources.map(({ summary }) => summary.content);
    const unshown = contents.map(unshownIn);
    this.textsShowAll = unshown.every((count) => !count);
    this.freeTokens = contents.map(({ text }, place) =>
      unshown[place] === undefined ? scale.target.counter.countText(text) : 0,
    );
    // What a free text or a quoted turn states is shown whatever is chosen here, so its corrections must come along.
    this.constraints = contents.map(({ constraints }, place) =>
      constraints.map((own) =>
        this.freeTokens[place] || quotedTurns.has(own.turn) ? { ...own, required: true } : own,
      ),
    );
    this.headingTokens = sum(sources, ({ summary }) => scale.note(summaryHeading(summary, scale.tag)));
  }

  fit({ summaryTokens, ruleTokens }: Allowance): SummaryBlock {
    const allowance =
      ruleTokens > 0 ? Math.max(summaryTokens, Math.min(ruleTokens, this.ruleNeed())) : summaryTokens;
    const whole = this.textsShowAll ? this.block([], true) : undefined;
    if (whole && whole.tokens <= allowance) return whole;

    const keepsEmpty = this.headingTokens <= headingShare * allowance;
    let textTokens = allowance - (keepsEmpty ? this.headingTokens : 0);
    for (let attempt = 1; attempt <= mostAttempts && textTokens > 0; attempt++) {
      const excerpts = this.withoutProse(textTokens);
      const block = this.block(excerpts, keepsEmpty);
      if (block.tokens <= allowance) {
        return block.constraintsLeftOut > 0
          ? block
          : this.withProse(block, excerpts, { allowance, keepsEmpty });
      }
      // Headings come and go with their text, so the excess says only roughly how much has to go.
      textTokens = Math.floor((textTokens * allowance) / block.tokens) - attempt ** 2;
    }
    return this.block(this.withoutProse(0), false);
  }

  /** The room for the hard rules, and for a correction to each where there are that many. */
  private ruleNeed(): number {
    const all = this.constraints.flat();
    const rules = sum(
      all.filter(({ weight, required }) => required ?? weight >= hardRuleWeight),
      this.cost,
    );
    const corrections = sum(
      all.filter(({ subject }) => subject?.amends),
      this.cost,
    );
    return rules === 0 ? 0 : this.headingTokens + rules + Math.min(rules, corrections);
  }

  private readonly cost = (constraint: Constraint): number => {
    let tokens = this.costs.get(constraint);
    tokens ??= this.scale.target.counter.countText(`${constraintLine(constraint)}\n`);
    this.costs.set(constraint, tokens);
    return tokens;
  };

  /** Constraints and free texts. A free text has no fields to tell its rules by, so it may claim half. */
  private withoutProse(textTokens: number): Excerpt[] {
    const freeNeed = sum(this.freeTokens, (tokens) => tokens);
    const constraintTokens = textTokens - Math.min(freeNeed, textTokens / 2);
    const kept = fitConstraints(this.constraints.flat(), constraintTokens, this.cost);
    const lengths = this.freeLengths(textTokens - sum(kept, this.cost));
    const isKept = new Set(kept);
    return this.constraints.map((own, place) => {
      const bits = own.reduceRight((all, constraint) => (all << 1n) | BigInt(isKept.has(constraint)), 0n);
      return [bits.toString(16), 0, lengths.get(place) ?? 0];
    });
  }

  /** Short texts stay whole, and the others share the rest equally. */
  private freeLengths(roomTokens: number): Map<number, number> {
    const bySize = [...this.freeTokens.entries()].filter(([, size]) => size > 0).sort((a, b) => a[1] - b[1]);
    const lengths = new Map<number, number>();
    let left = roomTokens;
    for (const [rank, [place, size]] of bySize.entries()) {
      const share = Math.max(left / (bySize.length - rank), Math.min(left, leastTextTokens));
      if (size > share && share < leastTextTokens) break;
      const { text } = this.sources[place]!.summary.content;
      const storedShare = Math.floor(share / this.scale.target.counter.margin) - 2;
      lengths.set(place, size <= share ? text.length : cutToTokens(text, storedShare).length);
      left -= Math.min(size, share);
    }
    return lengths;
  }

  /** Every summary gets the same number of lines, as many as fit. */
  private withProse(
    bare: SummaryBlock,
    excerpts: readonly Excerpt[],
    { allowance, keepsEmpty }: { allowance: number; keepsEmpty: boolean },
  ): SummaryBlock {
    const lineCounts = this.sources.map(({ summary: { content } }, place) =>
      this.freeTokens[place]
        ? 0
        : content.decisions.length + content.facts.length + content.openQuestions.length,
    );
    let best = bare;
    let [fewest, most] = [1, Math.max(...lineCounts)];
    while (fewest <= most) {
      const lines = Math.ceil((fewest + most) / 2);
      const block = this.block(
        excerpts.map(([bits, , length], place) => [bits, Math.min(lines, lineCounts[place]!), length]),
        keepsEmpty,
      );
      if (block.tokens <= allowance) [best, fewest] = [block, lines + 1];
      else most = lines - 1;
    }
    return best;
  }

  private block(excerpts: Excerpts, keepsEmpty: boolean): SummaryBlock {
    const { tag } = this.scale;
    const notes: SummaryNote[] = [];
    const texts: string[] = [];
    let shortened = 0;
    for (const [place, { revision, summary }] of this.sources.entries()) {
      const { firstTurn, lastTurn, summaryId, summaryRevision, content } = summary;
      const excerpt = excerpts[place];
      const text = summaryNote(summary, tag, excerpt);
      const heading = summaryHeading(summary, tag);
      const isWhole = !excerpt || text === `${heading}\n${content.text}`;
      if (!isWhole) shortened++;
      if (text === heading && !keepsEmpty) continue;
      const row = [firstTurn, lastTurn, this.scale.note(text), revision, summaryId, summaryRevision] as const;
      notes.push(isWhole ? row : [...row, excerpt]);
      texts.push(text);
    }
    const shown = texts.join('\n');
    const quotes = new Set(this.constraints.flat().map(({ quote }) => quote));
    const constraintsLeftOut = [...quotes].filter((quote) => !shown.includes(quote)).length;
    return { notes, tokens: sum(notes, (row) => row[2]), constraintsLeftOut, shortened };
  }
}
