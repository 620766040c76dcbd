import { propagation, ROOT_CONTEXT, SpanKind, SpanStatusCode } from '@opentelemetry/api';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import type { Tracing } from './tracing.js';

export function otlpTracing({ url, serviceName }: { url: string; serviceName: string }): Tracing {
  const provider = new NodeTracerProvider({
    resource: resourceFromAttributes({ 'service.name': serviceName }).merge(
      detectResources({ detectors: [envDetector] }),
    ),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter({ url }))],
  });
  // Only the propagator is wanted: a context manager would slow every promise in the process.
  provider.register({ contextManager: null });
  const tracer = provider.getTracer('turnlog');

  return {
    startSpan(operation, traceparent) {
      const parent = propagation.extract(ROOT_CONTEXT, { traceparent });
      const span = tracer.startSpan(`turnlog.${operation}`, { kind: SpanKind.SERVER }, parent);
      return {
        traceId: span.spanContext().traceId,
        end(facts, hasFailed) {
          for (const [name, value] of Object.entries(facts)) {
            if (value !== undefined) span.setAttribute(`turnlog.${name}`, value);
          }
          if (hasFailed) span.setStatus({ code: SpanStatusCode.ERROR });
          span.end();
        },
      };
    },
    // A collector that is down is no reason to fail a shutdown.
    close: () => provider.shutdown().catch(() => {}),
  };
}
