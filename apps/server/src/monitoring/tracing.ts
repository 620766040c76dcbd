import type { Config } from '../config/config.js';

export interface CallSpan {
  readonly traceId: string;
  end(facts: Record<string, string | undefined>, hasFailed: boolean): void;
}

/** Traces nothing. `startTracing` returns one that does, if a collector is configured. */
export class Tracing {
  startSpan(_operation: string, _traceparent: string | undefined): CallSpan | undefined {
    return undefined;
  }

  async close(): Promise<void> {}
}

/** The SDK is loaded only by those who use it. */
export async function startTracing(traces: Config['traces']): Promise<Tracing> {
  return traces ? (await import('./otlp-tracing.js')).otlpTracing(traces) : new Tracing();
}
