import type { Turn } from '#conversation';
import { blockKeyOf, type SummaryAllowance } from './known-sizes.js';

/** A prompt tries three or four layouts. */
const mostKept = 6;
const bytesPer = { cache: 128, entry: 128, number: 8 };

/** A layout in one prompt. */
export interface TriedLayout {
  readonly layout: SummaryAllowance;
  /** The turns before the latest that it holds verbatim. */
  readonly turns: readonly Turn[];
  readonly amendedRevision: number;
  readonly counterKey: string;
}

interface Overflow {
  readonly counterKey: string;
  /** The last turn that was measured, as it was then. */
  readonly lastTurn: number;
  readonly historyRevision: number;
  readonly key: readonly number[];
  readonly tokens: number;
}

/**
 * The sizes of one conversation's layouts that proved too large. To find that out takes most of the text and the work
 * of a prompt that is not cached. These few numbers are kept for far more conversations than states or text are.
 */
export class KnownOverflows {
  private overflows: readonly Overflow[] = [];

  get bytes(): number {
    return this.overflows.reduce(
      (bytes, { key, counterKey }) =>
        bytes + bytesPer.entry + counterKey.length + bytesPer.number * key.length,
      bytesPer.cache,
    );
  }

  /** The least that its summaries and earlier turns take, or 0. */
  leastTokensOf(tried: TriedLayout): number {
    const overflow = this.find(tried);
    if (!overflow) return 0;
    // A rewind is no amendment, but it cannot reach a measured turn without retracting or reopening the last one.
    const last = tried.turns.findLast(({ turn }) => turn === overflow.lastTurn);
    return last?.historyRevision === overflow.historyRevision ? overflow.tokens : 0;
  }

  keep(tried: TriedLayout, tokens: number): void {
    const last = tried.turns.at(-1);
    if (!last) return;
    const replaced = this.find(tried);
    const others = this.overflows.filter((overflow) => overflow !== replaced);
    const { turn: lastTurn, historyRevision } = last;
    this.overflows = [
      { counterKey: tried.counterKey, key: keyOf(tried), lastTurn, historyRevision, tokens },
      ...others,
    ].slice(0, mostKept);
  }

  private find(tried: TriedLayout): Overflow | undefined {
    const key = keyOf(tried);
    return this.overflows.find(
      (own) =>
        own.counterKey === tried.counterKey &&
        own.key.length === key.length &&
        own.key.every((part, at) => part === key[at]),
    );
  }
}

function keyOf({ layout, turns, amendedRevision }: TriedLayout): number[] {
  return [turns[0]?.turn ?? 0].concat(blockKeyOf(layout, amendedRevision));
}
