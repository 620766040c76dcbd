import type { Embedder } from '../embedders/embedder.js';
import { quantize, type Vector } from './vectors.js';

const timeoutMs = 60_000;

const tooSlow = (): Error => new Error(`The embedder did not answer within ${timeoutMs / 1000} seconds.`);

/** Embeds for background workers. While the embedder hangs only one of them tries it, so the rest can summarize. */
export class BatchEmbedder {
  private hangs = false;
  private waiting = 0;

  constructor(private readonly embedder: Embedder) {}

  async embed(texts: readonly string[], signal: AbortSignal): Promise<Vector[]> {
    if (this.hangs && this.waiting > 0) throw tooSlow();
    // Node 20 can collect an `AbortSignal.timeout` that only `AbortSignal.any` refers to, and it then never fires.
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(tooSlow()), timeoutMs);
    this.waiting++;
    try {
      const either = AbortSignal.any([signal, timeout.signal]);
      return (await this.embedder.embed(texts, either, () => timer.refresh())).map(quantize);
    } finally {
      clearTimeout(timer);
      this.waiting--;
      this.hangs = timeout.signal.aborted;
    }
  }
}
