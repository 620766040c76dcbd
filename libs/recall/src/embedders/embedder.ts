export interface EmbedderConfig {
  readonly kind: 'local' | 'openai';
  readonly model?: string | undefined;
  readonly baseUrl?: string | undefined;
  readonly apiKey?: string | undefined;
}

/** An embedder rejects with this where it is up, and wants fewer requests. */
export class RateLimited extends Error {}

export interface Embedder {
  /** Names the model. Vectors that were made under another name cannot be compared with its own. */
  readonly name: string;
  /**
   * One vector for each text, in order, and an empty one for a text that the model will never take. It rejects during
   * an outage and once `signal` aborts, with no text in its error. If it makes several requests, it calls `onAnswer`
   * after each, so that the caller can tell slow progress from a hang.
   */
  embed(texts: readonly string[], signal: AbortSignal, onAnswer?: () => void): Promise<ArrayLike<number>[]>;
  close(): void;
}
