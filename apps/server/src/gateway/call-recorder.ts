import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { type ErrorCode, errorTable, TurnlogError } from '#contracts';
import type { Caller } from '#memory';
import { describeError, Log } from '../monitoring/log.js';
import { Metrics } from '../monitoring/metrics.js';
import { type CallSpan, Tracing } from '../monitoring/tracing.js';

export interface CallOrigin {
  readonly transport: 'rest' | 'grpc' | 'mcp' | 'proxy';
  /** From `requestIdOf`, if the transport sends it back to the caller. */
  readonly requestId?: string | undefined;
  /** The caller's W3C trace context. */
  readonly traceparent?: string | undefined;
}

export interface CallRecord {
  readonly operation: string;
  readonly transport: string;
  readonly requestId: string;
  readonly startedAt: number;
  readonly span: CallSpan | undefined;
  caller: Caller | undefined;
  hasEnded: boolean;
}

export type Outcome = ErrorCode | 'ok' | 'cancelled' | 'upstream_error';

/** The caller's own `X-Request-Id`, if it is plainly an id and so safe to log. */
export function requestIdOf(given: unknown): string {
  return typeof given === 'string' && /^[\w.:-]{1,128}$/.test(given) ? given : randomUUID();
}

/** One log line, one sample and one span for each call. None holds a field of the request, not even an id. */
@Injectable()
export class CallRecorder {
  constructor(
    private readonly log: Log,
    private readonly metrics: Metrics,
    private readonly tracing: Tracing,
  ) {}

  begin(operation: string, { transport, requestId = randomUUID(), traceparent }: CallOrigin): CallRecord {
    const span = this.tracing.startSpan(operation, traceparent);
    this.metrics.callsInFlight += 1;
    const startedAt = performance.now();
    return { operation, transport, requestId, startedAt, span, caller: undefined, hasEnded: false };
  }

  /** Ends the record, and returns the error that the caller may see. */
  fail(record: CallRecord, error: unknown, signal?: AbortSignal): TurnlogError {
    const known =
      error instanceof TurnlogError
        ? error
        : new TurnlogError('internal', `Turnlog failed. Its log has the cause, under ${record.requestId}.`);
    const isOurFault = errorTable[known.code].http >= 500;
    if (signal?.aborted && known !== error) this.end(record, 'cancelled');
    else this.end(record, known.code, isOurFault ? describeError(error) : undefined);
    return known;
  }

  end(record: CallRecord, code: Outcome = 'ok', error?: object): void {
    if (record.hasEnded) return;
    record.hasEnded = true;
    const { operation, transport, requestId, caller, span } = record;
    const elapsedMs = performance.now() - record.startedAt;
    this.metrics.callsInFlight -= 1;
    this.metrics.observeCall(transport, operation, code, elapsedMs);
    const facts = { requestId, transport, operation, code, tenant: caller?.tenant, actor: caller?.actor };
    span?.end(facts, error !== undefined);
    const durationMs = Math.round(elapsedMs * 100) / 100;
    // A spread with more members after it takes V8's slow path, and this runs for every call.
    const line = Object.assign(facts, { durationMs, traceId: span?.traceId, error });
    this.log[error ? 'error' : 'info'](line, 'call');
  }
}
