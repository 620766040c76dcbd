import { z } from 'zod';
import { hourMs, httpUrl, oneOf, serviceVariables, text, wholeNumber, yesOrNo } from '#service';
import type { Upstream } from '../providers/provider.js';
import { upstreams } from '../providers/providers.js';

const hostNames = z
  .string()
  .transform((list): string[] => list.toLowerCase().match(/[^\s,]+/g) ?? [])
  .pipe(z.array(z.string().regex(/^[\w.-]+$/, 'expected host names with no scheme or port')));

/** Every variable that the server reads. docs/reference/configuration.md describes each. */
export const variablesSchema = z.object({
  TURNLOG_HOST: z.string().min(1, 'expected an address').default('127.0.0.1'),
  TURNLOG_PORT: wholeNumber(0, 65_535).default(4780),
  TURNLOG_GRPC_PORT: wholeNumber(0, 65_535).optional(),
  TURNLOG_TLS_CERT: text.optional(),
  TURNLOG_TLS_KEY: text.optional(),

  ...serviceVariables.shape,
  ...Object.fromEntries(upstreams.map(({ variable }) => [variable, httpUrl.optional()])),

  TURNLOG_ALLOW_KEYLESS: yesOrNo.default(false),
  TURNLOG_ALLOWED_HOSTS: hostNames.default([]),
  TURNLOG_REQUESTS_PER_MINUTE: wholeNumber(0, 1_000_000_000).default(0),

  TURNLOG_LOG_LEVEL: oneOf('debug', 'info', 'warn', 'error', 'silent').default('info'),
  TURNLOG_HEARTBEAT_MS: wholeNumber(10, hourMs).default(15_000),
  TURNLOG_DRAIN_DELAY_MS: wholeNumber(0, hourMs).default(0),
  TURNLOG_DRAIN_TIMEOUT_MS: wholeNumber(0, hourMs).default(20_000),

  OTEL_EXPORTER_OTLP_ENDPOINT: httpUrl.optional(),
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: httpUrl.optional(),
  OTEL_SERVICE_NAME: text.default('turnlog'),
  OTEL_SDK_DISABLED: yesOrNo.default(false),
});

export type Variables = z.output<typeof variablesSchema> & Partial<Record<Upstream['variable'], string>>;
