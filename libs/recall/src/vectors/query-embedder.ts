import type { Embedder } from '../embedders/embedder.js';
import { endsOf } from '../text.js';
import { pieceChars, quantize, type Vector } from './vectors.js';

/** How long a request waits for what only improves its answer. */
export const patienceMs = 1_500;

/** Embeds queries for callers who can do without. Once the embedder has been too slow, they stop waiting for it. */
export class QueryEmbedder {
  private isSlow = false;
  private isProbing = false;

  constructor(
    private readonly embedder: Embedder,
    private readonly report: (error: unknown) => void,
  ) {}

  /** Undefined where the embedder fails or is slow. */
  async embed(query: string): Promise<Vector | undefined> {
    if (!this.isSlow) return this.attempt(query);
    if (this.isProbing) return undefined;
    this.isProbing = true;
    void this.attempt(query).finally(() => (this.isProbing = false));
    return undefined;
  }

  private async attempt(query: string): Promise<Vector | undefined> {
    const signal = AbortSignal.timeout(patienceMs);
    try {
      const [embedding] = await this.embedder.embed([endsOf(query, pieceChars)], signal);
      return embedding && quantize(embedding);
    } catch (error) {
      this.report(signal.aborted ? new Error(`The embedder took over ${patienceMs} ms for a query.`) : error);
      return undefined;
    } finally {
      this.isSlow = signal.aborted;
    }
  }
}
