export interface EmbedderConfig {
  readonly kind: 'local' | 'openai';
  readonly model?: string | undefined;
  readonly baseUrl?: string | undefined;
  readonly apiKey?: string | undefined;
}

export interface Embedder {
  /** Names the model. Vectors that were made under another name cannot be compared with its own. */
  readonly name: string;
  /** One vector for each text, in order. It rejects once `signal` aborts, with no text in its error. */
  embed(texts: readonly string[], signal: AbortSignal): Promise<ArrayLike<number>[]>;
  close(): void;
}
