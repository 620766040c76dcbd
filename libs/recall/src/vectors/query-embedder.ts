import type { Embedder } from '../embedders/embedder.js';
import { endsOf } from '../text.js';
import { pieceChars, quantize, type Vector } from './vectors.js';

/** How long a request waits for something optional, such as its query's vector, before it answers without. */
export const queryWaitMs = 1_500;

/** Embeds queries. After a timeout, callers get no vector and do not wait, until a background probe is in time. */
export class QueryEmbedder {
  private isSlow = false;
  private isProbing = false;

  constructor(
    private readonly embedder: Embedder,
    private readonly report: (error: unknown) => void,
  ) {}

  /** Undefined where the embedder fails, is slow or refuses the query. */
  async embed(query: string): Promise<Vector | undefined> {
    if (!this.isSlow) return this.attempt(query);
    if (this.isProbing) return undefined;
    this.isProbing = true;
    void this.attempt(query).finally(() => (this.isProbing = false));
    return undefined;
  }

  private async attempt(query: string): Promise<Vector | undefined> {
    const signal = AbortSignal.timeout(queryWaitMs);
    try {
      const [embedding] = await this.embedder.embed([endsOf(query, pieceChars)], signal);
      return embedding?.length ? quantize(embedding) : undefined;
    } catch (error) {
      const tooSlow = `The embedder took over ${queryWaitMs} ms for a query.`;
      this.report(signal.aborted ? new Error(tooSlow) : error);
      return undefined;
    } finally {
      this.isSlow = signal.aborted;
    }
  }
}
