import type { IncomingHttpHeaders } from 'node:http';
import type { Finish, Format, JsonObject, Problem } from '#contracts';
import type { Message } from '#messages';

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
  /** The provider's id for the reply, where a later request can continue from that. */
  readonly id?: string | undefined;
  /** From the reply's usage, where the reasoning may stay with the provider. */
  readonly reasoningTokens?: number | undefined;
  /** In the shape that a later request accepts. Empty while the reply has no content. */
  readonly messages: readonly JsonObject[];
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

/** A server that the proxy calls. */
export interface Upstream {
  /** Its calls are under `/proxy/NAME/v1`. */
  readonly name: string;
  /** Tells a caller who asked for an unknown route under /proxy where its APIs are. */
  readonly routeHint: string;
  /** The environment variable that holds its base URL. */
  readonly variable: `TURNLOG_PROXY_${string}_URL`;
  /** The path that its SDK would put before that of a call, given the path of the base URL. */
  basePathOf(base: string): string;
  /** The calls that are passed on unrecorded, each a method and a path that may end with `{id}` or `{model}`. */
  readonly passedThrough: readonly string[];
}

/** The history that a request expects the provider's server to have. */
export interface ServerState {
  readonly previousResponseId: string | undefined;
  readonly conversationId: string | undefined;
}

/** What sets an API apart whose messages are items that its server keeps. */
export interface ItemRules {
  /** The fields that name a history on the server. They never go upstream. */
  readonly stateFields: readonly string[];
  /** Throws for a request whose reply would stay on the server. */
  serverStateOf(fields: JsonObject): ServerState;
  /** The id of the item that this JSON text refers to, if it is a reference. */
  referenceIn(json: string): string | undefined;
  /** A `setting` counts as a system message. A `command` does too, but is never part of the history. */
  kindOf(message: Message): 'setting' | 'command' | 'compaction' | undefined;
}

/** Everything that the proxy needs to know about one provider's API. */
export interface Provider {
  readonly format: Format;
  /** Its name in the log and the metrics. */
  readonly operation: string;
  readonly upstream: Upstream;
  /** Under the upstream's base URL. */
  readonly path: string;
  /** The request's field that lists the messages. */
  readonly messagesField: string;
  /** The field for a system prompt outside the messages. */
  readonly systemField?: string;
  /** Other fields that the model reads, apart from `tools`. They count against the budget. */
  readonly promptFields: readonly string[];
  /** The fields that may cap the reply's tokens. The first that is set counts. */
  readonly outputCapFields: readonly string[];
  /** Whether an assistant message at the end of a request is a prefill: the start of the reply, to be continued. */
  readonly allowsPrefill: boolean;
  /** Whether a system message after the opening ones is always history, since it holds from its place on. */
  readonly keepsSystemMessages?: boolean;
  readonly items?: ItemRules;
  /** Makes the last changes that this API needs, given the `providerOptions` of the prompt. */
  adjustRequest?(request: OutgoingRequest, providerOptions: JsonObject): OutgoingRequest;
  readerFor(fields: JsonObject, prefill: string | undefined): ReplyReader;
  errorBody(failure: Failure): JsonObject;
  /** The event that ends a stream with this error body. */
  errorEvent(body: JsonObject): { readonly name?: string; readonly data: JsonObject };
}
