import type { Constraint } from '#conversation';
import { cutToTokens } from '#messages';
import type { SummaryAllowance, SummaryBlock } from '../caches/known-sizes.js';
import { summaryHeading, summaryNote } from '../render/v1/wording.js';
import type { Excerpt, SummaryNote } from '../selection/selection.js';
import { sum } from '../sum.js';
import type { CoverAnalysis, Source } from '../caches/cover-analysis.js';
import type { Scale } from './token-meter.js';

/** From this weight a constraint is a hard rule, which does not give way to recall. */
const hardRuleWeight = 70;
/** Of the allowance: the most that goes to the headings of summaries that have no room to say anything. */
const headingShare = 0.35;
/** Less of a free text than this is not worth its heading. */
const leastTextTokens = 12;
const mostAttempts = 8;

/** By a summary's place in the cover. Undefined is the whole summary. */
type Excerpts = readonly (Excerpt | undefined)[];

/** Fits the summaries of a cover into an allowance. Prose goes first, then the lightest constraints of them all. */
export class SummaryFitter {
  private readonly sources: readonly Source[];
  private readonly headingTokens: number;

  constructor(
    private readonly scale: Scale,
    private readonly facts: CoverAnalysis,
    private readonly quotedTurns: ReadonlySet<number>,
  ) {
    this.sources = facts.sources;
    this.headingTokens = sum(facts.sources, ({ summary }) =>
      scale.note(summaryHeading(summary, scale.plan.tag)),
    );
  }

  fit({ summaryTokens, ruleTokens }: SummaryAllowance): SummaryBlock {
    const allowance =
      ruleTokens > 0 ? Math.max(summaryTokens, Math.min(ruleTokens, this.ruleNeed())) : summaryTokens;
    const whole = this.facts.textsShowAll ? this.block([], true) : undefined;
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
    const { constraints, cost } = this.facts;
    const rules = sum(
      constraints.filter((own) => own.required ?? (own.weight >= hardRuleWeight || this.isQuoted(own))),
      cost,
    );
    const corrections = sum(
      constraints.filter(({ subject }) => subject?.amends),
      cost,
    );
    return rules === 0 ? 0 : this.headingTokens + rules + Math.min(rules, corrections);
  }

  /** What a free text or a quoted turn states is shown whatever is chosen here, so its corrections must come along. */
  private readonly isQuoted = (constraint: Constraint): boolean =>
    this.facts.inFreeTexts.has(constraint) || this.quotedTurns.has(constraint.turn);

  /** Constraints and free texts. A free text has no fields to tell its rules by, so it may claim half. */
  private withoutProse(textTokens: number): Excerpt[] {
    const { pool, cost, freeTokens } = this.facts;
    const freeNeed = sum(freeTokens, (tokens) => tokens);
    const kept = pool.fit(textTokens - Math.min(freeNeed, textTokens / 2), cost, this.isQuoted);
    const lengths = this.freeLengths(textTokens - sum(kept, cost));
    const isKept = new Set(kept);
    return this.sources.map(({ summary }, place) => {
      const digits = summary.content.constraints.map((own) => Number(isKept.has(own)));
      return [BigInt(`0b0${digits.reverse().join('')}`).toString(16), 0, lengths.get(place) ?? 0];
    });
  }

  /** Short texts stay whole, and the others share the rest equally. */
  private freeLengths(roomTokens: number): Map<number, number> {
    const bySize = [...this.facts.freeTokens.entries()]
      .filter(([, size]) => size > 0)
      .sort((a, b) => a[1] - b[1]);
    const lengths = new Map<number, number>();
    let left = roomTokens;
    for (const [rank, [place, size]] of bySize.entries()) {
      const share = Math.max(left / (bySize.length - rank), Math.min(left, leastTextTokens));
      if (size > share && share < leastTextTokens) break;
      const { text } = this.sources[place]!.summary.content;
      const storedShare = Math.floor(share / this.scale.plan.target.counter.margin) - 2;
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
      this.facts.freeTokens[place]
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
    const { tag, caches } = this.scale.plan;
    const notes: SummaryNote[] = [];
    const texts: string[] = [];
    let shortened = 0;
    for (const [place, { revision, summary }] of this.sources.entries()) {
      const { firstTurn, lastTurn, summaryId, summaryRevision, content } = summary;
      const excerpt = excerpts[place];
      const text = summaryNote(summary, tag, excerpt, caches);
      const heading = summaryHeading(summary, tag);
      const isWhole = !excerpt || text === `${heading}\n${content.text}`;
      if (!isWhole) shortened++;
      if (text === heading && !keepsEmpty) continue;
      const row = [firstTurn, lastTurn, this.scale.note(text), revision, summaryId, summaryRevision] as const;
      notes.push(isWhole ? row : [...row, excerpt]);
      texts.push(text);
    }
    const shown = texts.join('\n');
    const quotes = new Set(this.facts.constraints.map(({ quote }) => quote));
    const constraintsLeftOut = [...quotes].filter((quote) => !shown.includes(quote)).length;
    return { notes, tokens: sum(notes, (row) => row[2]), constraintsLeftOut, shortened };
  }
}
