import type { Turn } from '#conversation';
import { packSummary, summaryRow } from '../selection/selection.js';
import { blockKeyOf, isSameKey, type SummaryAllowance, type SummaryBlock } from './known-sizes.js';

/** A prompt tries three or four layouts. */
const overflowsKept = 4;
const bytesPer = { cache: 128, entry: 128, number: 8 };

/** A layout in one prompt. */
export interface TriedLayout {
  readonly layout: SummaryAllowance;
  readonly amendedRevision: number;
  readonly counterKey: string;
}

interface Entry {
  readonly counterKey: string;
  readonly key: readonly number[];
}

interface Overflow extends Entry {
  readonly firstTurn: number;
  /** The last turn that was measured, as it was then. */
  readonly lastTurn: number;
  readonly historyRevision: number;
  readonly tokens: number;
}

type PackedBlock = Omit<SummaryBlock, 'notes'> & { readonly notes: readonly unknown[] };

/**
 * What one conversation's last prompts found out about layouts: which are too large, and how the summaries of the
 * chosen one fit. That is most of the work of a prompt that is not cached. It holds no text and is small, so it is
 * kept for many more conversations than states are.
 */
export class KnownLayouts {
  private overflows: readonly Overflow[] = [];
  private chosen?: Entry & { readonly json: string };

  get bytes(): number {
    const { overflows, chosen } = this;
    return [...overflows, ...(chosen ? [chosen] : [])].reduce(
      (bytes, { key, counterKey }) =>
        bytes + bytesPer.entry + counterKey.length + bytesPer.number * key.length,
      bytesPer.cache + (chosen?.json.length ?? 0),
    );
  }

  /** The least that the layout takes with these turns, which are its verbatim ones before the latest. Or 0. */
  leastTokensOf(tried: TriedLayout, turns: readonly Turn[]): number {
    const overflow = this.overflowOf(entryOf(tried), turns);
    if (!overflow) return 0;
    // A rewind is no amendment, but it cannot reach a measured turn without retracting or reopening the last one.
    const last = turns.findLast(({ turn }) => turn === overflow.lastTurn);
    return last?.historyRevision === overflow.historyRevision ? overflow.tokens : 0;
  }

  keepOverflow(tried: TriedLayout, turns: readonly Turn[], tokens: number): void {
    if (turns.length === 0) return;
    const entry = entryOf(tried);
    const replaced = this.overflowOf(entry, turns);
    const { turn: lastTurn, historyRevision } = turns.at(-1)!;
    this.overflows = [
      { ...entry, firstTurn: turns[0]!.turn, lastTurn, historyRevision, tokens },
      ...this.overflows.filter((overflow) => overflow !== replaced),
    ].slice(0, overflowsKept);
  }

  /** The layout's summaries, if it is the one that was chosen last. */
  blockOf(tried: TriedLayout): SummaryBlock | undefined {
    if (!this.chosen || !isSame(this.chosen, entryOf(tried))) return undefined;
    const packed = JSON.parse(this.chosen.json) as PackedBlock;
    return { ...packed, notes: packed.notes.map((row) => summaryRow.parse(row)) };
  }

  keepChosen(tried: TriedLayout, block: SummaryBlock): void {
    const entry = entryOf(tried);
    if (this.chosen && isSame(this.chosen, entry)) return;
    this.chosen = { ...entry, json: JSON.stringify({ ...block, notes: block.notes.map(packSummary) }) };
  }

  private overflowOf(entry: Entry, [first]: readonly Turn[]): Overflow | undefined {
    return this.overflows.find((overflow) => overflow.firstTurn === first?.turn && isSame(overflow, entry));
  }
}

function entryOf({ layout, amendedRevision, counterKey }: TriedLayout): Entry {
  return { counterKey, key: blockKeyOf(layout, amendedRevision) };
}

function isSame(a: Entry, b: Entry): boolean {
  return a.counterKey === b.counterKey && isSameKey(a.key, b.key);
}
