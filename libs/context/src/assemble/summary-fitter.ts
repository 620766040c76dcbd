import type { Constraint } from '#conversation';
import { cutToTokens } from '#messages';
import type { SummaryAllowance, SummaryBlock } from '../caches/known-sizes.js';
import { summaryHeading, summaryNote } from '../render/v1/wording.js';
import type { Excerpt, SelectedSummary } from '../selection/selection.js';
import { sum } from '../sum.js';
import type { CoverAnalysis } from '../caches/cover-analysis.js';
import type { TokenMeter } from './token-meter.js';

/** From this weight a constraint is a hard rule, which does not give way to recall. */
const hardRuleWeight = 70;
/** The largest share of the allowance that goes to the headings of summaries that have no room to say anything. */
const headingShare = 0.35;
/** Less of a free text than this is not worth its heading. */
const leastTextTokens = 12;
const mostAttempts = 8;

/** By a summary's place in the cover. Undefined is the whole summary. */
type Excerpts = readonly (Excerpt | undefined)[];

/** Fits the summaries of a cover into an allowance. Prose is dropped first, then the lightest constraints. */
export class SummaryFitter {
  private readonly headingTokens: number;

  constructor(
    private readonly meter: TokenMeter,
    private readonly cover: CoverAnalysis,
    private readonly recalledTurns: ReadonlySet<number>,
  ) {
    this.headingTokens = sum(cover.sources, ({ summary }) =>
      meter.note(summaryHeading(summary, meter.plan.tag)),
    );
  }

  fit({ summaryTokens, ruleTokens }: SummaryAllowance): SummaryBlock {
    const allowance =
      ruleTokens > 0 ? Math.max(summaryTokens, Math.min(ruleTokens, this.tokensForRules())) : summaryTokens;
    const whole = this.cover.textsShowAll ? this.block([], true) : undefined;
    if (whole && whole.tokens <= allowance) return whole;

    const keepsBareHeadings = this.headingTokens <= headingShare * allowance;
    let textTokens = allowance - (keepsBareHeadings ? this.headingTokens : 0);
    for (let attempt = 1; attempt <= mostAttempts && textTokens > 0; attempt++) {
      const excerpts = this.withoutProse(textTokens);
      const block = this.block(excerpts, keepsBareHeadings);
      if (block.tokens <= allowance) {
        return block.constraintsLeftOut > 0
          ? block
          : this.withProse(block, excerpts, { allowance, keepsBareHeadings });
      }
      // A heading is dropped with its text, so the excess tells only roughly how much to cut.
      textTokens = Math.floor((textTokens * allowance) / block.tokens) - attempt ** 2;
    }
    return this.block(this.withoutProse(0), false);
  }

  /** The room for the hard rules, and for a correction to each where there are that many. */
  private tokensForRules(): number {
    const { constraints, cost } = this.cover;
    const rules = sum(
      constraints.filter((own) => own.required ?? (own.weight >= hardRuleWeight || this.isShownAnyway(own))),
      cost,
    );
    const corrections = sum(
      constraints.filter(({ subject }) => subject?.amends),
      cost,
    );
    return rules === 0 ? 0 : this.headingTokens + rules + Math.min(rules, corrections);
  }

  /** Whether a free text or a recalled turn shows the constraint anyway, so that its corrections must be shown too. */
  private readonly isShownAnyway = (constraint: Constraint): boolean =>
    this.cover.inFreeTexts.has(constraint) || this.recalledTurns.has(constraint.turn);

  /** Excerpts with only constraints and free texts. Free texts may hold unlisted rules, so they get up to half. */
  private withoutProse(textTokens: number): Excerpt[] {
    const { pool, cost, freeTokens } = this.cover;
    const allFreeTokens = sum(freeTokens, (tokens) => tokens);
    const kept = pool.fit(textTokens - Math.min(allFreeTokens, textTokens / 2), cost, this.isShownAnyway);
    const lengths = this.freeLengths(textTokens - sum(kept, cost));
    const isKept = new Set(kept);
    return this.cover.sources.map(({ summary }, place) => {
      const digits = summary.content.constraints.map((own) => Number(isKept.has(own)));
      const constraintBits = BigInt(`0b0${digits.reverse().join('')}`).toString(16);
      return { constraintBits, proseLines: 0, textLength: lengths.get(place) ?? 0 };
    });
  }

  /** Short texts stay whole, and the others share the rest equally. */
  private freeLengths(roomTokens: number): Map<number, number> {
    const sizes = this.cover.freeTokens.map((size, place) => ({ size, place }));
    const bySize = sizes.filter(({ size }) => size > 0).sort((a, b) => a.size - b.size);
    const lengths = new Map<number, number>();
    let left = roomTokens;
    for (const [rank, { place, size }] of bySize.entries()) {
      const share = Math.max(left / (bySize.length - rank), Math.min(left, leastTextTokens));
      if (size > share && share < leastTextTokens) break;
      const { text } = this.cover.sources[place]!.summary.content;
      const storedShare = Math.floor(share / this.meter.plan.target.counter.margin) - 2;
      lengths.set(place, size <= share ? text.length : cutToTokens(text, storedShare).length);
      left -= Math.min(size, share);
    }
    return lengths;
  }

  /** Every summary gets the same number of lines, as many as fit. */
  private withProse(
    bare: SummaryBlock,
    excerpts: readonly Excerpt[],
    { allowance, keepsBareHeadings }: { allowance: number; keepsBareHeadings: boolean },
  ): SummaryBlock {
    const lineCounts = this.cover.sources.map(({ summary: { content } }, place) =>
      this.cover.freeTokens[place]
        ? 0
        : content.decisions.length + content.facts.length + content.openQuestions.length,
    );
    let best = bare;
    let [fewest, most] = [1, Math.max(...lineCounts)];
    while (fewest <= most) {
      const lines = Math.ceil((fewest + most) / 2);
      const block = this.block(
        excerpts.map((excerpt, place) => ({ ...excerpt, proseLines: Math.min(lines, lineCounts[place]!) })),
        keepsBareHeadings,
      );
      if (block.tokens <= allowance) [best, fewest] = [block, lines + 1];
      else most = lines - 1;
    }
    return best;
  }

  private block(excerpts: Excerpts, keepsBareHeadings: boolean): SummaryBlock {
    const { tag, caches } = this.meter.plan;
    const notes: SelectedSummary[] = [];
    const texts: string[] = [];
    let shortened = 0;
    for (const [place, { revision, summary }] of this.cover.sources.entries()) {
      const { firstTurn, lastTurn, summaryId, summaryRevision, content } = summary;
      const text = summaryNote(summary, tag, excerpts[place], caches);
      const heading = summaryHeading(summary, tag);
      const isWhole = !excerpts[place] || text === `${heading}\n${content.text}`;
      if (!isWhole) shortened++;
      if (text === heading && !keepsBareHeadings) continue;
      const tokens = this.meter.note(text);
      const excerpt = isWhole ? undefined : excerpts[place];
      notes.push({ firstTurn, lastTurn, tokens, revision, summaryId, summaryRevision, excerpt });
      texts.push(text);
    }
    const shown = texts.join('\n');
    const quotes = new Set(this.cover.constraints.map(({ quote }) => quote));
    const constraintsLeftOut = [...quotes].filter((quote) => !shown.includes(quote)).length;
    return { notes, tokens: sum(notes, ({ tokens }) => tokens), constraintsLeftOut, shortened };
  }
}
