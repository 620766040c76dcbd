import { constraintLine, fitConstraints, renderSummaryText, type Constraint } from '#conversation';
import { cutToTokens, type TokenCounter } from '#messages';
import type { Layout } from '../plan/layouts.js';
import { contentOf, type SummaryRevisionContent } from '../request.js';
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
const blocksKept = 8;

export interface SummaryBlock {
  readonly notes: readonly SummaryNote[];
  readonly tokens: number;
  readonly constraintsLeftOut: number;
  readonly shortened: number;
}

interface Source {
  readonly revision: number;
  readonly summary: SummaryRevisionContent;
}

/** By a summary's place in the cover. Undefined is the whole summary. */
type Excerpts = readonly (Excerpt | undefined)[];

const noSummaries: SummaryBlock = { notes: [], tokens: 0, constraintsLeftOut: 0, shortened: 0 };

class SummaryFitter {
  private readonly constraints: Constraint[][];
  private readonly freeTokens: number[];
  private readonly headingTokens: number;
  private readonly costs = new Map<Constraint, number>();

  constructor(
    private readonly scale: Scale,
    private readonly sources: readonly Source[],
  ) {
    const { counter } = scale.target;
    this.freeTokens = sources.map(({ summary: { content } }) =>
      content.text === renderSummaryText(content) ? 0 : counter.countText(content.text),
    );
    // A free text may state its constraints whatever is chosen here, so their corrections must come along.
    this.constraints = sources.map(({ summary: { content } }, place) =>
      content.constraints.map((own) => (this.freeTokens[place] ? { ...own, required: true } : own)),
    );
    this.headingTokens = sum(sources, ({ summary }) => scale.note(summaryHeading(summary, scale.tag)));
  }

  fit({ summaryTokens, ruleTokens }: Allowance): SummaryBlock {
    const rules = this.constraints
      .flat()
      .filter(({ weight, required }) => required ?? weight >= hardRuleWeight);
    const ruleNeed = rules.length > 0 && ruleTokens > 0 ? this.headingTokens + sum(rules, this.cost) : 0;
    const allowance = Math.max(summaryTokens, Math.min(ruleTokens, ruleNeed));
    const whole = this.block([], true);
    if (whole.tokens <= allowance) return whole;

    const keepsEmpty = this.headingTokens <= headingShare * allowance;
    let textTokens = allowance - (keepsEmpty ? this.headingTokens : 0);
    for (let attempt = 1; attempt <= mostAttempts && textTokens > 0; attempt++) {
      const excerpts = this.withoutProse(textTokens);
      const block = this.block(excerpts, keepsEmpty);
      if (block.tokens <= allowance) return this.withProse(block, excerpts, { allowance, keepsEmpty });
      // Headings come and go with their text, so the excess says only roughly how much has to go.
      textTokens = Math.floor((textTokens * allowance) / block.tokens) - attempt ** 2;
    }
    return this.block(this.withoutProse(0), false);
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

type Allowance = Pick<Layout, 'summaryTokens' | 'ruleTokens'>;

interface Fitted {
  readonly key: string;
  readonly counter: TokenCounter;
  readonly block: SummaryBlock;
}

/** On the last summary of a cover. Between two moves of the cut, every prompt asks for the same block. */
const fitted = new WeakMap<SummaryRevisionContent, readonly Fitted[]>();

/** The summaries whole if they fit. Otherwise prose goes first, then the lightest constraints of them all. */
export function fitSummaries(scale: Scale, layout: Allowance & Pick<Layout, 'summaries'>): SummaryBlock {
  const sources: Source[] = [];
  let key = `${scale.tag} ${layout.summaryTokens} ${layout.ruleTokens}`;
  for (const { revision } of layout.summaries) {
    const summary = contentOf(scale.contents, 'summary', revision);
    if (!summary) continue;
    sources.push({ revision, summary });
    key += ` ${revision}:${summary.content.text.length}`;
  }
  const last = sources.at(-1)?.summary;
  if (!last) return noSummaries;
  const { counter } = scale.target;
  const known = fitted.get(last) ?? [];
  const found = known.find((own) => own.counter === counter && own.key === key);
  if (found) return found.block;
  const block = new SummaryFitter(scale, sources).fit(layout);
  fitted.set(last, [{ key, counter, block }, ...known.slice(0, blocksKept - 1)]);
  return block;
}
