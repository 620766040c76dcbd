import type { BlockChoice, Borrowed, BorrowedHit, MemoryOffer } from '../borrowed.js';
import { sum } from '../sum.js';
import { overfetch, shares } from './layouts.js';

/** What the block's heading takes, and a date above a line. */
const headingTokens = 32;
export const dateTokens = 7;

/** In a small room, recall still leaves the block enough for the few memories that matter most. */
const leastBlockTokens = 200;

/** A block that was chosen for a larger room is kept until it takes this share of the room. */
const keptBlockShare = 0.4;

/** What a prompt may take from its user's other conversations. */
export interface Borrowing {
  readonly choice: BlockChoice;
  readonly block: readonly Borrowed[];
  /** In the model's tokens. */
  readonly blockTokens: number;
  /** The best first. */
  readonly hits: readonly BorrowedHit[];
  /** What hits may take of the spare room where there is no query. */
  readonly spareTokens: number;
}

interface Room {
  readonly roomTokens: number;
  readonly margin: number;
  /** 0 without a query. */
  readonly recallTokens: number;
}

export function planBorrowing(offer: MemoryOffer, { roomTokens, margin, recallTokens }: Room): Borrowing {
  const alone = shares.memories * roomTokens;
  const besideRecall = Math.max(shares.memoriesBesideRecall * roomTokens, Math.min(alone, leastBlockTokens));
  const linesWithin = (tokens: number): number =>
    Math.min(offer.memoryTokens, tokens) / margin - headingTokens;
  const { choice, block, blockTokens, hits } = offer.within({
    chosenTokens: linesWithin(recallTokens > 0 ? besideRecall : alone),
    keptTokens: linesWithin(keptBlockShare * roomTokens),
  });
  const spareTokens = Math.min(offer.memoryTokens, Math.floor(shares.memoriesBesideRecall * roomTokens));
  return {
    choice,
    block,
    blockTokens: block.length > 0 ? Math.ceil(margin * (headingTokens + blockTokens)) : 0,
    hits: candidates(hits, Math.min(roomTokens, recallTokens || spareTokens) / margin),
    spareTokens,
  };
}

/** The best hits that could fit in `roomTokens` of stored tokens, and spares for those that turn out not to. */
function candidates(hits: Iterable<BorrowedHit>, roomTokens: number): BorrowedHit[] {
  const taken: BorrowedHit[] = [];
  let left = overfetch * roomTokens;
  for (const hit of hits) {
    if (left <= 0) break;
    const tokens = sum([hit.line, ...hit.needs], (each) => each.tokens);
    if (tokens > overfetch * roomTokens) continue;
    taken.push(hit);
    // A large one may not fit after all.
    left -= Math.min(tokens, roomTokens / 8);
  }
  return taken;
}

/** All whose text assembly needs. */
export function borrowedBy({ borrowed }: { readonly borrowed?: Borrowing }): Borrowed[] {
  return borrowed ? [...borrowed.block, ...borrowed.hits.flatMap(({ line, needs }) => [line, ...needs])] : [];
}
