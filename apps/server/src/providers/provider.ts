import type { IncomingHttpHeaders } from 'node:http';
import type { Finish, Format, JsonObject, Problem } from '#contracts';

/** What the app is told when a call fails in Turnlog, or between Turnlog and the upstream. */
export type Failure = Pick<Problem, 'status' | 'detail' | 'path' | 'requiredTokens' | 'retryAfterMs'> & {
  readonly code: Problem['code'] | 'upstream_error';
};

/** Builds the reply from the upstream's answer, as that arrives. */
export interface ReplyReader {
  /** `finished` once the model has stopped. Only usage may follow, and then the stream is `closed`. */
  readonly progress: 'open' | 'finished' | 'closed' | 'failed';
  /** How the reply ended, by the provider's word for it. */
  readonly finish: Exclude<Finish, 'error'>;
  readonly model: string | undefined;
  /** In the shape that a later request accepts. Undefined while it has no content. */
  readonly message: JsonObject | undefined;
  /** The data of one server-sent event. */
  readEvent(data: string): void;
  /** An answer that is not streamed. */
  readWhole(answer: JsonObject): void;
}

/** A request on its way to the upstream. */
export interface OutgoingRequest {
  /** The body as the app sent it, parsed. */
  readonly sentFields: JsonObject;
  /** The body to send, with each untouched field as `JsonText`. `messages` replaces its `messagesField`. */
  readonly fields: JsonObject;
  /** Each as JSON text. */
  readonly messages: readonly string[];
  readonly headers: IncomingHttpHeaders;
}

/** Everything that the proxy needs to know about one provider's API. */
export interface Provider {
  readonly format: Format;
  /** Its name in the log and the metrics. */
  readonly operation: string;
  readonly route: string;
  /** Tells a caller who asked for an unknown route under /proxy where this API is. */
  readonly routeHint: string;
  /** The environment variable that holds the upstream's base URL. */
  readonly variable: `TURNLOG_PROXY_${string}_URL`;
  /** The path that its SDK would call under this base path. */
  upstreamPath(base: string): string;
  /** The request's field that lists the messages. */
  readonly messagesField: string;
  /** The field for the system prompt, if this format keeps that outside the messages. */
  readonly systemField?: string;
  /** Other fields that the model reads, apart from `tools`. They count against the budget. */
  readonly promptFields: readonly string[];
  /** The fields that may cap the reply's tokens. The first that is set counts. */
  readonly outputCapFields: readonly string[];
  /** Whether an assistant message at the end of a request is a prefill: the start of the reply, to be continued. */
  readonly allowsPrefill: boolean;
  /** Makes the last changes that this API needs, given the `providerOptions` of the prompt. */
  adjustRequest?(request: OutgoingRequest, providerOptions: JsonObject): OutgoingRequest;
  readerFor(fields: JsonObject, prefill: string | undefined): ReplyReader;
  errorBody(failure: Failure): JsonObject;
  /** The lines that open an error event. */
  readonly errorEvent: string;
}
