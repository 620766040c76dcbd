import type { SummaryLine, SummaryVersion, Turn } from '#conversation';
import type { MessageContent } from '../request.js';
import type { SelectedSummary } from '../selection/selection.js';

const blocksKept = 8;

/** The summaries of a layout, as they were fitted into its allowance. */
export interface SummaryBlock {
  readonly notes: readonly SelectedSummary[];
  readonly tokens: number;
  readonly constraintsLeftOut: number;
  /** How many of the summaries are not whole. */
  readonly shortened: number;
}

/** Some consecutive summaries that have a room of their own. */
export type NewerGroup = Readonly<{ count: number; tokens: number }>;

/** Summaries and the room that they get, in the model's tokens. */
export interface SummaryAllowance {
  readonly summaries: readonly { readonly revision: number; readonly version: SummaryVersion }[];
  readonly summaryTokens: number;
  /** Where set, the last summaries are in these groups. The others share what is left of `summaryTokens`. */
  readonly newer?: readonly NewerGroup[];
  /** Summaries may take this much where their hard rules need it. */
  readonly ruleTokens: number;
  /** This much where their stated preferences need it. */
  readonly preferenceTokens: number;
  /** And this much where the quotes that repairs require need it. */
  readonly requiredTokens: number;
}

type KnownBlock = Readonly<{ key: readonly number[]; block: SummaryBlock }>;

/** Sizes that earlier prompts measured with one counter. They hold no text, so they may outlive the cached text. */
export class KnownSizes {
  /** Whole turns, as they are sent before a later one. */
  readonly earlierTurns = new WeakMap<Turn, number>();
  /** Messages as lines of recall. Later queries find many again. */
  readonly recalledMessages = new WeakMap<MessageContent, number>();
  /** Lines of summaries. Most are in several covers, one after another. */
  readonly summaryLines = new WeakMap<SummaryLine, number>();
  /** By the last summary of a cover. Between two moves of the cut, every prompt asks for the same block. */
  private readonly blocks = new WeakMap<SummaryVersion, readonly KnownBlock[]>();

  block(layout: SummaryAllowance, amendedRevision: number): SummaryBlock | undefined {
    const last = layout.summaries.at(-1)?.version;
    const known = last && this.blocks.get(last);
    if (!known) return undefined;
    const key = blockKeyOf(layout, amendedRevision);
    return known.find((own) => isSameKey(own.key, key))?.block;
  }

  keepBlock(layout: SummaryAllowance, amendedRevision: number, block: SummaryBlock): void {
    const last = layout.summaries.at(-1)?.version;
    if (!last) return;
    const others = this.blocks.get(last)?.slice(0, blocksKept - 1) ?? [];
    this.blocks.set(last, [{ key: blockKeyOf(layout, amendedRevision), block }, ...others]);
  }
}

/** Numbers, because each prompt makes several keys, and a text is slow to make. */
export function blockKeyOf(allowance: SummaryAllowance, amendedRevision: number): number[] {
  const { summaries, summaryTokens, ruleTokens, preferenceTokens, requiredTokens, newer = [] } = allowance;
  const key = [amendedRevision, summaryTokens, ruleTokens, preferenceTokens, requiredTokens, newer.length];
  for (const { tokens } of newer) key.push(tokens);
  for (const { revision } of summaries) key.push(revision);
  return key;
}

export function isSameKey(a: readonly number[], b: readonly number[]): boolean {
  return a.length === b.length && a.every((part, at) => part === b[at]);
}
