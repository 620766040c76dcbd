import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { errorTable, TurnlogError } from '#contracts';
import type { CallOrigin, CallRecord, CallRecorder, Outcome } from '#service';
import { describeError, Log } from './log.js';
import { Metrics } from './metrics.js';
import { Tracing } from './tracing.js';

/** The caller's own `X-Request-Id`, if it is plainly an id and so safe to log. */
export function requestIdOf(given: unknown): string {
  return typeof given === 'string' && /^[\w.:-]{1,128}$/.test(given) ? given : randomUUID();
}

/** One log line, one sample and one span for each call. None holds a field of the request, not even an id. */
@Injectable()
export class CallMonitor implements CallRecorder {
  constructor(
    private readonly log: Log,
    private readonly metrics: Metrics,
    private readonly tracing: Tracing,
  ) {}

  begin(operation: string, { transport, requestId = randomUUID(), traceparent }: CallOrigin): CallRecord {
    const span = this.tracing.startSpan(operation, traceparent);
    this.metrics.callsInFlight += 1;
    const startedAt = performance.now();
    let hasEnded = false;

    const end = (code: Outcome = 'ok', error?: object): void => {
      if (hasEnded) return;
      hasEnded = true;
      const { caller } = record;
      const elapsedMs = performance.now() - startedAt;
      this.metrics.callsInFlight -= 1;
      this.metrics.observeCall(transport, operation, code, elapsedMs);
      const facts = { requestId, transport, operation, code, tenant: caller?.tenant, actor: caller?.actor };
      span?.end(facts, error !== undefined);
      const durationMs = Math.round(elapsedMs * 100) / 100;
      // A spread with more members after it takes V8's slow path, and this runs for every call.
      const line = Object.assign(facts, { durationMs, traceId: span?.traceId, error });
      this.log[error ? 'error' : 'info'](line, 'call');
    };

    const fail = (error: unknown, signal?: AbortSignal): TurnlogError => {
      const known =
        error instanceof TurnlogError
          ? error
          : new TurnlogError('internal', `Turnlog failed. Its log has the cause, under ${requestId}.`);
      const isOurFault = errorTable[known.code].http >= 500;
      if (signal?.aborted && known !== error) end('cancelled');
      else end(known.code, isOurFault ? describeError(error) : undefined);
      return known;
    };

    const record: CallRecord = { caller: undefined, end, fail };
    return record;
  }
}
