import type { Embedder, EmbedderConfig } from './embedder.js';
import { LocalEmbedder } from './local-embedder.js';
import { OpenAiEmbedder } from './openai-embedder.js';

/** Throws, naming the remedy, where `local` is asked for and transformers.js is not installed. */
export function createEmbedder({ kind, model, baseUrl, apiKey }: EmbedderConfig): Embedder {
  if (kind === 'local') return new LocalEmbedder(model ?? 'Xenova/all-MiniLM-L6-v2');
  return new OpenAiEmbedder(
    model ?? 'text-embedding-3-small',
    baseUrl ?? 'https://api.openai.com/v1',
    apiKey,
  );
}
