import {
  changeWorth,
  hardRuleWeight,
  isConstraint,
  statedPreferenceWorth,
  type SummaryLine,
  worthOf,
} from '#conversation';
import { cutToTokens } from '#messages';
import type { CoverAnalysis } from '../caches/cover-analysis.js';
import type { SummaryAllowance, SummaryBlock } from '../caches/known-sizes.js';
import { emptyNote, summaryHeading, summaryNote } from '../render/v2/summary-wording.js';
import type { Excerpt, SelectedSummary } from '../selection/selection.js';
import { sum } from '../sum.js';
import { QuoteFinder } from './quote-finder.js';
import type { TokenMeter } from './token-meter.js';

/** The largest share of the allowance that goes to the headings of summaries that have no room to say anything. */
const headingShare = 0.35;

/** Less of a free text than this is not worth its heading. */
const leastTextTokens = 12;

/** About what a date above a line takes. */
const dateTokens = 8;

const mostAttempts = 8;

/** A block that fills this share of its allowance is not worth another attempt. */
const fullShare = 0.97;

/** By a summary's place in the cover. Undefined is the whole summary. */
type Excerpts = readonly (Excerpt | undefined)[];

/** One way to fill the allowance, with the text of its notes. */
type Trial = Omit<SummaryBlock, 'constraintsLeftOut'> & { readonly texts: readonly string[] };

/** Fits the summaries of a cover into an allowance. All their lines compete by worth, whichever summary holds them. */
export class SummaryFitter {
  private readonly headingTokens: readonly number[];

  constructor(
    private readonly meter: TokenMeter,
    private readonly cover: CoverAnalysis,
    /** Lines that correct what earlier summaries of the prompt show. */
    private readonly corrections: ReadonlySet<SummaryLine> = new Set(),
  ) {
    this.headingTokens = cover.sources.map(({ summary }) => meter.note(emptyNote(summary, meter.plan.tag)));
  }

  fit(layout: SummaryAllowance): SummaryBlock {
    const { texts, ...block } = this.bestTrial(layout);
    const quotes = new Set(this.cover.constraints.map(({ quote }) => quote));
    const shown = new QuoteFinder(quotes.size > 0 ? texts.join('\n') : '');
    return { ...block, constraintsLeftOut: [...quotes].filter((quote) => !shown.has(quote)).length };
  }

  private bestTrial(layout: SummaryAllowance): Trial {
    const allowance = this.allowanceOf(layout);
    const storedTokens = sum(layout.summaries, ({ version }) => version.tokens);
    const whole = storedTokens <= 2 * allowance && this.cover.mayGoWhole ? this.block([], true) : undefined;
    if (whole && whole.tokens <= allowance) return whole;

    const allHeadings = sum(this.headingTokens, (tokens) => tokens);
    const keepsBareHeadings = this.keepsBareHeadings(allowance);
    let best: Trial | undefined;
    let textTokens = allowance - (keepsBareHeadings ? allHeadings : 0);
    const firmTokens = this.costUpTo(allowance, this.cover.pool.distinct(this.isFirm));
    // Lines are measured without their headings and dates, so the room for them is found by trial.
    let [fits, overflows] = [0, Infinity];
    for (let attempt = 0; attempt < mostAttempts && fits < textTokens; attempt++) {
      const block = this.block(this.excerpts(textTokens), keepsBareHeadings);
      if (block.tokens > allowance) overflows = textTokens;
      else if (block.tokens >= fullShare * allowance) return block;
      else if (block.tokens === best?.tokens && overflows === Infinity) return block;
      else [best, fits] = [block, textTokens];
      const scaled = Math.floor((textTokens * allowance) / Math.max(1, block.tokens)) - attempt ** 2 - 1;
      textTokens =
        fits < scaled && scaled < overflows
          ? scaled
          : Math.floor((fits + Math.min(overflows, 2 * textTokens)) / 2);
      // The room for exactly the rules is tried before any that would lose one.
      if (firmTokens < Math.min(overflows, allowance)) textTokens = Math.max(textTokens, firmTokens);
    }
    return best ?? this.block(this.excerpts(0), false);
  }

  /** Summaries take more than their share where that would lose a required quote, a rule or a preference. */
  private allowanceOf({
    summaryTokens,
    ruleTokens,
    preferenceTokens,
    requiredTokens,
  }: SummaryAllowance): number {
    const isPreferred = (line: SummaryLine): boolean =>
      this.isFirm(line) || (isConstraint(line) && worthOf(line) >= statedPreferenceWorth);
    const tiers = [
      [requiredTokens, ({ required }: SummaryLine) => required === true],
      [ruleTokens, this.isFirm],
      [preferenceTokens, isPreferred],
    ] as const;
    const needs = tiers.map(([most, isIn]) =>
      most > summaryTokens ? Math.min(most, this.tokensFor(isIn, most)) : 0,
    );
    return Math.max(summaryTokens, ...needs);
  }

  /** The room for some of the lines, and for a correction to each where there are that many. Exact below `mostTokens`. */
  private tokensFor(isIn: (line: SummaryLine) => boolean, mostTokens: number): number {
    const { lines, constraints, pool, freeTokens } = this.cover;
    const chosen = new Set(pool.distinct(isIn));
    const tokens = this.costUpTo(mostTokens, chosen);
    if (tokens === 0 || tokens === mostTokens) return tokens;
    const corrections = constraints.filter((line) => line.subject?.amends && !chosen.has(line));
    let needed = tokens + this.costUpTo(tokens, corrections);
    let bareTokens = 0;
    for (const [place, own] of lines.entries()) {
      const dates = new Set(
        own.filter((line) => chosen.has(line) || line.subject?.amends).map(({ date }) => date),
      );
      if (dates.size === 0 && !freeTokens[place]) bareTokens += this.headingTokens[place]!;
      else needed += this.headingTokens[place]! + dateTokens * dates.size;
    }
    // Room for a heading that is then left out would go to prose, at the cost of the recent turns.
    return this.keepsBareHeadings(needed + bareTokens) ? needed + bareTokens : needed;
  }

  /** A long history has many times more lines than fit, and counting them all would take most of its fitting. */
  private costUpTo(mostTokens: number, lines: Iterable<SummaryLine>): number {
    let tokens = 0;
    for (const line of lines) if ((tokens += this.cover.cost(line)) >= mostTokens) return mostTokens;
    return tokens;
  }

  private keepsBareHeadings(allowance: number): boolean {
    return sum(this.headingTokens, (tokens) => tokens) <= headingShare * allowance;
  }

  /** A free text shows its constraints anyway, so their corrections must be shown too. */
  private readonly isRequired = (line: SummaryLine): boolean =>
    line.required ?? (this.cover.inFreeTexts.has(line) || this.corrections.has(line));

  private readonly isFirm = (line: SummaryLine): boolean =>
    this.isRequired(line) ||
    line === this.cover.pool.newestFailure ||
    worthOf(line) >= (line.topic ? changeWorth : hardRuleWeight);

  /** Free texts may hold unlisted rules, so they get up to half of the room ahead of the lines. */
  private excerpts(textTokens: number): Excerpt[] {
    const { pool, cost, freeTokens, lines, sources } = this.cover;
    const requiredTokens = sum(
      lines.flat().filter(({ required }) => required),
      cost,
    );
    const forFreeTexts = Math.min(
      sum(freeTokens, (tokens) => tokens),
      Math.max(0, textTokens - requiredTokens) / 2,
    );
    const kept = pool.fit(textTokens - forFreeTexts, cost, this.isRequired);
    const lengths = this.freeLengths(textTokens - sum(kept, cost));
    const isKept = new Set(kept);
    return sources.map((_, place) => ({
      lineBits: this.cover.bitsOf(place, isKept),
      proseLines: 0,
      textLength: lengths.get(place) ?? 0,
    }));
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

  private block(excerpts: Excerpts, keepsBareHeadings: boolean): Trial {
    const { tag, caches } = this.meter.plan;
    const notes: SelectedSummary[] = [];
    const texts: string[] = [];
    let shortened = 0;
    for (const [place, { revision, summary }] of this.cover.sources.entries()) {
      const { firstTurn, lastTurn, span, summaryId, summaryRevision, content } = summary;
      const text = summaryNote(summary, tag, excerpts[place], caches);
      const heading = summaryHeading(summary, tag);
      const isWhole = !excerpts[place] || text === `${heading}\n${content.text}`;
      if (!isWhole) shortened++;
      if (text === emptyNote(summary, tag) && !keepsBareHeadings) continue;
      const tokens = this.meter.note(text);
      const excerpt = isWhole ? undefined : excerpts[place];
      notes.push({ firstTurn, lastTurn, span, tokens, revision, summaryId, summaryRevision, excerpt });
      texts.push(text);
    }
    return { notes, tokens: sum(notes, ({ tokens }) => tokens), shortened, texts };
  }
}
