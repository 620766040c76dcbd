import type { TextRanges } from './request.js';

/** Text that a prompt takes from another stream of its user: a memory, or a recalled message. It holds no text. */
export interface Borrowed {
  readonly isMemory: boolean;
  /** The stream's id in this store, and its tag, which finds it in any other. */
  readonly streamId: number;
  readonly tag: string;
  /** 0 for an asserted memory. */
  readonly turn: number;
  /** The message or the assertion, and the event that held its text then. */
  readonly revision: number;
  readonly holder: number;
  /** A memory has exactly one. A message without any goes whole. */
  readonly ranges?: TextRanges;
  /** The summary revision that has a model's paraphrase of the memory, and its place among that summary's. */
  readonly paraphrase?: readonly [revision: number, index: number];
  readonly tokens: number;
}

/** When a block of memories was chosen. Later prompts keep the block until the cut moves. */
export interface BlockChoice {
  readonly at: number;
  /** The conversation's revision at that time. */
  readonly revision: number;
  /** The setting at that time. */
  readonly memoryTokens: number;
  /** Why the block may lack memories, so that the next prompt chooses again: the projections were behind, or it had no room. */
  readonly shortfall?: 'lagging' | 'withheld';
}

/** A memory or a message of another conversation that is worth recalling. */
export interface BorrowedHit {
  readonly line: Borrowed;
  /** Later memories that it must not appear without. */
  readonly needs: readonly Borrowed[];
  readonly rank: number;
}

/** What the user's other conversations have to lend. Sizes are in stored tokens. */
export interface MemoryOffer {
  readonly memoryTokens: number;
  /** The block of the prompt before, if it takes at most `keptTokens`. Otherwise a new one within `chosenTokens`. */
  within(room: { chosenTokens: number; keptTokens: number }): {
    readonly choice: BlockChoice;
    readonly block: readonly Borrowed[];
    readonly blockTokens: number;
    /** Best first. Each takes some work to make, so only as many are read as could fit. */
    readonly hits: Iterable<BorrowedHit>;
  };
}
