import type { EncodedRequest } from './encode-request.js';

/**
 * Carries one attempt at a call to Turnlog: over HTTP, or within this process. Either way, a caller never holds an
 * object that Turnlog holds too. Timeouts and retries belong to `Sender`.
 */
export interface Transport {
  /** Names Turnlog in error messages. */
  readonly url: string;
  /** Equal in two transports that Turnlog takes for the same caller. It may hold an API key. */
  readonly caller: string;
  /** Rejects once `attempt` aborts. */
  text(request: EncodedRequest, attempt: AbortController): Promise<string>;
  /** What parsing `text` would give, from a transport that has a faster way to it. */
  value?(request: EncodedRequest, attempt: AbortController): Promise<unknown>;
  /** Resolves once the stream has started, with a text for each item. Aborting `attempt` ends it early. */
  stream(request: EncodedRequest, attempt: AbortController): Promise<AsyncIterable<string>>;
}
