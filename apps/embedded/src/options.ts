import type { Limits } from '#contracts';
import type { Commit } from './commit.js';

/** Whom the calls are made as. */
export interface CallerOptions {
  /** Default: `default`. */
  readonly tenant?: string | undefined;
  /** Recorded in every event that the calls cause. Default: `embedded`. */
  readonly actor?: string | undefined;
  /** Act as this key, with its tenant, scopes and rate limit, in place of `tenant` and `actor`. */
  readonly apiKey?: string | undefined;
}

interface ModelOptions {
  readonly model?: string | undefined;
  readonly baseUrl?: string | undefined;
  readonly apiKey?: string | undefined;
}

interface SummarizerOptions extends ModelOptions {
  /** `openai` is any server that speaks Chat Completions. Default: `extractive`, which calls no model. */
  readonly kind?: 'extractive' | 'openai' | 'anthropic' | undefined;
  readonly timeoutMs?: number | undefined;
  readonly windowTokens?: number | undefined;
  readonly outputTokens?: number | undefined;
}

interface EmbedderOptions extends ModelOptions {
  /** Default: `none`, which searches by keywords alone. */
  readonly kind?: 'none' | 'local' | 'openai' | undefined;
}

/** A setting that is left out comes from the variable that `turnlog serve` reads for it. */
export interface EmbeddedOptions extends CallerOptions {
  /** The path of a SQLite file, `:memory:`, or a `postgres://` URL. Default: `./data/turnlog.db`. */
  readonly database?: string | undefined;
  /** An `esdb://` URL, to keep the log in EventStoreDB. */
  readonly eventStore?: string | undefined;
  /** Encrypts the content keys at rest. It is fixed when the database is made. */
  readonly masterKey?: string | undefined;
  readonly summarizer?: SummarizerOptions | undefined;
  readonly embedder?: EmbedderOptions | undefined;
  /** The path of a JSON file with rules for models that Turnlog does not know. */
  readonly models?: string | undefined;
  readonly limits?: { readonly [Limit in keyof Limits]?: number | undefined } | undefined;
  readonly cacheBytes?: number | undefined;
  readonly textCacheBytes?: number | undefined;
  /** How many conversations are summarized at once. Default: 8. */
  readonly workers?: number | undefined;
  /** With false, summaries and other upkeep wait for `runBackgroundWork`. Default: true. */
  readonly background?: boolean | undefined;
  /** For each attempt at a call. Default: 60 seconds. */
  readonly timeoutMs?: number | undefined;
  /** Default: 4. */
  readonly maxRetries?: number | undefined;
  /** Called after each commit that this process makes to a conversation. */
  readonly onCommit?: ((commit: Commit) => unknown) | undefined;
  /** Called for a failure that no caller receives. Default: one process warning for each kind of failure. */
  readonly onError?: ((error: Error) => unknown) | undefined;
}
