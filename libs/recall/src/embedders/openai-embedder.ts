import { z } from 'zod';
import type { Embedder } from './embedder.js';

const answerSchema = z.object({
  data: z.array(z.object({ index: z.int().optional(), embedding: z.array(z.number()).min(1) })),
});

/** How endpoints refuse a batch or a text that is too large for them. */
const refusals = new Set([400, 413, 422]);
const shortestCutChars = 128;

export class OpenAiEmbedder implements Embedder {
  readonly name: string;
  private readonly url: URL;

  constructor(
    private readonly model: string,
    baseUrl: string,
    private readonly apiKey: string | undefined,
  ) {
    this.name = `openai:${model}`;
    this.url = new URL(baseUrl);
    this.url.pathname = this.url.pathname.replace(/\/?$/, '/embeddings');
  }

  async embed(texts: readonly string[], signal: AbortSignal): Promise<ArrayLike<number>[]> {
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
    const smaller = refusals.has(response.status) ? halve(texts) : [];
    if (smaller.length === 0) throw new Error(`The embeddings endpoint answered ${response.status}.`);
    const vectors: ArrayLike<number>[] = [];
    for (const batch of smaller) vectors.push(...(await this.embed(batch, signal)));
    return vectors;
  }

  close(): void {}
}

function vectorsOf(answer: unknown, count: number): number[][] {
  const data = answerSchema.safeParse(answer).data?.data;
  if (data?.length !== count) throw new Error(`The embeddings endpoint did not answer ${count} vectors.`);
  return data.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ embedding }) => embedding);
}

/** Two halves of a batch, or the first half of a single text, so that one long text holds up no other. */
function halve(texts: readonly string[]): (readonly string[])[] {
  if (texts.length > 1) return [texts.slice(0, texts.length >> 1), texts.slice(texts.length >> 1)];
  const [text = ''] = texts;
  return text.length > shortestCutChars ? [[text.slice(0, text.length >> 1)]] : [];
}
