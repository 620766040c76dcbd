import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { embedAroundRefusals, type EmbedRequest } from './around-refusals.js';
import { type Embedder, RateLimited } from './embedder.js';

const answerSchema = z.object({
  data: z.array(z.object({ index: z.int().optional(), embedding: z.array(z.number()).min(1) })),
});

/** Longer than the minute over which providers count requests and tokens. */
const rateLimitPatienceMs = 120_000;
const maxRateLimitedBatches = 1_000;

export class OpenAiEmbedder implements Embedder {
  readonly name: string;
  private readonly url: URL;
  /** When a batch first got 429, by the hash of its first text. */
  private readonly rateLimitedSince = new LRUCache<string, number>({ max: maxRateLimitedBatches });

  constructor(
    private readonly model: string,
    baseUrl: string,
    private readonly apiKey: string | undefined,
  ) {
    this.name = `openai:${model}`;
    this.url = new URL(baseUrl);
    this.url.pathname = this.url.pathname.replace(/\/?$/, '/embeddings');
  }

  async embed(
    texts: readonly string[],
    signal: AbortSignal,
    onAnswer?: () => void,
  ): Promise<ArrayLike<number>[]> {
    const request: EmbedRequest = async (some) => {
      const answer = await this.post(some, signal).catch((error: Error) => error);
      signal.throwIfAborted();
      onAnswer?.();
      return answer;
    };
    const answer = await request(texts);
    if (this.waitsForRateLimit(texts, answer instanceof RateLimited)) throw answer as RateLimited;
    return answer instanceof Error ? embedAroundRefusals(request, texts) : answer;
  }

  close(): void {}

  private async post(texts: readonly string[], signal: AbortSignal): Promise<number[][]> {
    const response = await fetch(this.url, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        ...(this.apiKey && { authorization: `Bearer ${this.apiKey}` }),
      },
      // Through UTF-8, which mends the lone surrogates that providers refuse.
      body: JSON.stringify({ model: this.model, input: texts.map((text) => Buffer.from(text).toString()) }),
      signal,
    });
    if (response.ok) return vectorsOf(await response.json().catch(() => undefined), texts.length);

    // The body of an error may quote the input.
    await response.body?.cancel();
    const message = `The embeddings endpoint answered ${response.status}.`;
    throw response.status === 429 ? new RateLimited(message) : new Error(message);
  }

  /**
   * Sending a rate-limited batch in parts would use up the allowance that it is waiting for. So it is split only
   * once it has waited for longer than a rate limit lasts.
   */
  private waitsForRateLimit([first = '']: readonly string[], isRateLimited: boolean): boolean {
    const batches = this.rateLimitedSince;
    const key = createHash('sha256').update(first).digest('base64');
    const since = batches.get(key) ?? performance.now();
    batches.delete(key);
    if (!isRateLimited || performance.now() - since >= rateLimitPatienceMs) return false;
    batches.set(key, since);
    return true;
  }
}

function vectorsOf(answer: unknown, count: number): number[][] {
  const data = answerSchema.safeParse(answer).data?.data;
  if (data?.length !== count) throw new Error(`The embeddings endpoint did not answer ${count} vectors.`);
  return data.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ embedding }) => embedding);
}
