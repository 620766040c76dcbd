import type { Embedder } from '../embedders/embedder.js';
import { FatalTexts, TooSlow } from './fatal-texts.js';
import { quantize, type Vector } from './vectors.js';

const timeoutMs = 60_000;

const tooSlow = (): Error => new TooSlow(`The embedder did not answer within ${timeoutMs / 1000} seconds.`);

/** Embeds for background workers. While the embedder hangs only one of them tries it, so the rest can summarize. */
export class BatchEmbedder {
  private hangs = false;
  private waiting = 0;
  private readonly fatalTexts = new FatalTexts();

  constructor(private readonly embedder: Embedder) {}

  async embed(texts: readonly string[], signal: AbortSignal): Promise<Vector[]> {
    if (this.hangs && this.waiting > 0) throw tooSlow();
    // Node 20 can collect an `AbortSignal.timeout` that only `AbortSignal.any` refers to, and it then never fires.
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(tooSlow()), timeoutMs);
    this.waiting++;
    try {
      const either = AbortSignal.any([signal, timeout.signal]);
      const embed = async (some: readonly string[]): Promise<ArrayLike<number>[]> => {
        timer.refresh();
        try {
          return await this.embedder.embed(some, either, () => timer.refresh());
        } catch (error) {
          throw timeout.signal.aborted ? tooSlow() : error;
        }
      };
      return (await this.fatalTexts.embedAround(embed, texts, signal)).map(quantize);
    } finally {
      clearTimeout(timer);
      this.waiting--;
      this.hangs = timeout.signal.aborted;
    }
  }
}
