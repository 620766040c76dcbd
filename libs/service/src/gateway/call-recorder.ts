import type { ErrorCode, TurnlogError } from '#contracts';
import type { Caller } from '#memory';

export interface CallOrigin {
  readonly transport: 'rest' | 'grpc' | 'mcp' | 'proxy' | 'embedded';
  /** The id that the transport sends back to the caller, if it sends one. */
  readonly requestId?: string | undefined;
  /** The caller's W3C trace context. */
  readonly traceparent?: string | undefined;
}

export type Outcome = ErrorCode | 'ok' | 'cancelled' | 'upstream_error';

/** One call, from its arrival to its end. Only the first `end` or `fail` counts. */
export interface CallRecord {
  caller?: Caller | undefined;
  end(outcome?: Outcome): void;
  /** Ends the record, and returns the error that the caller may see. */
  fail(error: unknown, signal?: AbortSignal): TurnlogError;
}

/** Is told of every call that passes the gateway. A class, so that it can be injected. */
export abstract class CallRecorder {
  abstract begin(operation: string, origin: CallOrigin): CallRecord;
}
