import type { Finish, JsonObject, Problem } from '#contracts';

/** What the app is told when a call fails in Turnlog, or between Turnlog and the upstream. */
export type Failure = Pick<Problem, 'status' | 'detail' | 'path' | 'requiredTokens'> & {
  readonly code: Problem['code'] | 'upstream_error';
};

/** What the upstream has said so far. */
export interface ReplyReader {
  /** `finished` once the model has stopped. Only usage may follow, and then the stream is `closed`. */
  readonly progress: 'open' | 'finished' | 'closed' | 'failed';
  /** How the reply ended, by the provider's word for it. */
  readonly finish: Exclude<Finish, 'error'>;
  readonly model: string | undefined;
  /** As a request takes it back. Undefined while nothing has been said. */
  readonly message: JsonObject | undefined;
  /** The data of one server-sent event. */
  readEvent(data: string): void;
  /** An answer that is not streamed. */
  readWhole(answer: JsonObject): void;
}

/** All that differs between the two APIs. */
export interface Provider {
  readonly format: 'openai' | 'anthropic';
  /** Its name in the log and the metrics. */
  readonly operation: string;
  readonly route: string;
  readonly variable: string;
  /** The path that its SDK would call under this base path. */
  upstreamPath(base: string): string;
  /** The fields beside `messages`, `system` and `tools` that the model reads. */
  readonly promptFields: readonly string[];
  readerFor(fields: JsonObject, prefill: string | undefined): ReplyReader;
  errorBody(failure: Failure): JsonObject;
  /** The lines that open an error event. */
  readonly errorEvent: string;
}
