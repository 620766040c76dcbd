import type { SummaryVersion, Turn } from '#conversation';
import type { TokenCounter } from '#messages';
import type { Layout } from './layouts.js';
import type { SummaryNote } from '../selection/selection.js';

const blocksKept = 8;

/** The summaries of a layout, as they were fitted into its allowance. */
export interface SummaryBlock {
  readonly notes: readonly SummaryNote[];
  readonly tokens: number;
  readonly constraintsLeftOut: number;
  readonly shortened: number;
}

export type Allowance = Pick<Layout, 'summaryTokens' | 'ruleTokens'>;
export type AllowedSummaries = Allowance & Pick<Layout, 'summaries'>;

/**
 * What earlier prompts have measured by one counter. It holds no text and hangs on the rows of the state, so it
 * outlives the cached text, and keeps none alive past its erasure.
 */
export class KnownSizes {
  private static readonly all = new WeakMap<TokenCounter, KnownSizes>();

  /** Whole turns, as they are sent before a later one. */
  readonly earlierTurns = new WeakMap<Turn, number>();
  /** On the last summary of a cover. Between two moves of the cut, every prompt asks for the same block. */
  private readonly blocks = new WeakMap<SummaryVersion, readonly { key: string; block: SummaryBlock }[]>();

  static of(counter: TokenCounter): KnownSizes {
    let sizes = KnownSizes.all.get(counter);
    if (!sizes) KnownSizes.all.set(counter, (sizes = new KnownSizes()));
    return sizes;
  }

  block(layout: AllowedSummaries, amendedRevision: number): SummaryBlock | undefined {
    const last = layout.summaries.at(-1)?.version;
    const key = keyOf(layout, amendedRevision);
    return last && this.blocks.get(last)?.find((own) => own.key === key)?.block;
  }

  keepBlock(layout: AllowedSummaries, amendedRevision: number, block: SummaryBlock): void {
    const last = layout.summaries.at(-1)?.version;
    if (!last) return;
    const others = this.blocks.get(last)?.slice(0, blocksKept - 1) ?? [];
    this.blocks.set(last, [{ key: keyOf(layout, amendedRevision), block }].concat(others));
  }
}

function keyOf({ summaries, summaryTokens, ruleTokens }: AllowedSummaries, amendedRevision: number): string {
  return [amendedRevision, summaryTokens, ruleTokens, summaries.map(({ revision }) => revision)].join();
}
